"""The list of the steps that went from a history, which is itself a cut: a stored format.

Removed before these: list ID
Read {"file_path": "a.py"} [ctxjev: ok; cut output ID]
conversation {} [ctxjev: returned; cut text ID, thinking ID]
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ctxjev_core._history.cuts import CUT_ID
from ctxjev_core._history.notes import LIST, Note
from ctxjev_core._support.text import to_json

CONVERSATION = "conversation"

_LINK = "Removed before these:"
_ROW = re.compile(r'(?P<tool>[^{]*) (?P<arguments>\{.*\}) \[ctxjev: (?P<note>[^\]"]*)\]')
_NAMED = re.compile(rf"([\w.-]+) ({CUT_ID.pattern})")


class Row(NamedTuple):
    tool: str
    """Empty for a link to an earlier list."""
    arguments_json: str
    named: list[tuple[str, str]]
    """The name and id of each of its cuts."""
    note: str = ""

    @property
    def arguments(self) -> dict[str, Any]:
        try:
            arguments: dict[str, Any] = json.loads(self.arguments_json)
        except (RecursionError, ValueError):
            return {}  # release 0.1 put outputs in its lists, and one can pass for a row
        return arguments


def row(tool: str, arguments: dict[str, Any], note: Note) -> str:
    name = " ".join(tool.replace("{", "(").split())
    return f"{name} {to_json(arguments)} {note.render(recallable=False)}"


def link(listing: str) -> str:
    return f"{_LINK} {LIST} {listing}"


def rows_in(listing: str) -> Iterator[Row]:
    """Oldest first. An id in a call's arguments, which the model wrote, names no cut."""
    for line in listing.split("\n"):
        if line.startswith(_LINK):
            yield Row("", "{}", _NAMED.findall(line))
        elif found := _ROW.fullmatch(line):
            tool, arguments, note = found.groups()
            yield Row(tool, arguments, _NAMED.findall(note), note)
