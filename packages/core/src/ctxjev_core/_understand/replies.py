"""The outer parts of a tool's reply: a harness's header, and a JSON object's own fields."""

from __future__ import annotations

import re

FRAME_CHARS = 400
REPLY_CHARS = 20_000

_FRAME = re.compile(r"(?:Chunk ID|Script |Exit code|Process |Wall time)(?:.*\n){1,6}?Output:\n")
_EMPTY = re.compile(r"\{\}|\[\]")
_NESTED = re.compile(r"\{[^{}\[\]]*\}|\[[^{}\[\]]*\]")


def frame_of(output: str) -> int:
    """The length of the header that a harness puts before what a command printed."""
    found = _FRAME.match(output)
    if not found:
        return 0
    return found.end() + (output[0] == "S" and output.startswith("\n", found.end()))


def top_level(output: str) -> str:
    """The fields of a reply that is one JSON object, less those of the records within it."""
    if not output.startswith("{"):
        return ""
    fields, count = _EMPTY.sub("0", output[1:REPLY_CHARS]), 1
    for _ in range(8):
        fields, count = _NESTED.subn("()", fields) if count else (fields, 0)
    return re.split(r"[\[}]", fields, maxsplit=1)[0]
