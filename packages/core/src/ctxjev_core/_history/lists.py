"""The list of the steps that went from a history, which is itself a cut: a stored format.

Removed before these: list ID
Bash {"command": "make"} [ctxjev: ok; cut output ID]
Read {"file_path": "a.py"} [ctxjev: ok; cut output ID; call 3f9a01 after 77c1aa pass e4b2c0.9.57]
conversation {} [ctxjev: returned; cut text ID, thinking ID]
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ctxjev_core._history.cuts import CUT_ID, encoded
from ctxjev_core._history.notes import LIST, Note
from ctxjev_core._support.text import to_json

CONVERSATION = "conversation"
READ_AGAIN = "read again later"
"""Like `CHANGED`, it says in a row that a later call was on the same file."""

_LINK = "Removed before these:"
_ROW = re.compile(r'(?P<tool>[^{]*) (?P<arguments>\{.*\}) \[ctxjev: (?P<note>[^\]"]*)\]')
_NAMED = re.compile(rf"([\w.-]+) ({CUT_ID.pattern})")
_ORDER = re.compile(
    r"; call (\w+)(?: after ([\w,]+))?(?: pass (\w+)\.([0-9]{1,9})\.([0-9]{1,9}))?$"
)


class Order(NamedTuple):
    """When a call on a file was made. Calls go into several lists, so their places do not tell."""

    call: str = ""
    """The `tag` of its id."""
    after: tuple[str, ...] = ()
    """For each of its files, the tag of the call before it, if that was still in the history."""
    history: str = ""
    """The tag of the first request. A host's summary starts another history."""
    clock: tuple[int, int] = (0, 0)
    """How many actions, and how many other calls, had gone from it before this call's pass."""

    def render(self) -> str:
        after = f" after {','.join(self.after)}" if self.after else ""
        when = f" pass {self.history}.{self.clock[0]}.{self.clock[1]}" if self.history else ""
        return f"; call {self.call}{after}{when}" if self.call else ""


def tag(text: str) -> str:
    return f"{zlib.crc32(encoded(text)) >> 8:06x}"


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

    @property
    def order(self) -> Order:
        """Empty in the lists of release 0.1."""
        if not (found := _ORDER.search(self.note)):
            return Order()
        after = tuple(found[2].split(",")) if found[2] else ()
        return Order(found[1], after, found[3] or "", (int(found[4] or 0), int(found[5] or 0)))


def row(tool: str, arguments: dict[str, Any], note: Note, order: Order | None = None) -> str:
    name = " ".join(tool.replace("{", "(").split())
    told = note.render(recallable=False)
    if order:
        told = f"{told[:-1]}{order.render()}]"
    return f"{name} {to_json(arguments)} {told}"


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
