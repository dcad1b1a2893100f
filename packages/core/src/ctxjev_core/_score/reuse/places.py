"""What a block's place in its file says: who pointed at it, and what it lies within or near."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right

from ctxjev_core._score.reuse.focus import CITERS, NEVER, Focus
from ctxjev_core._score.reuse.sources import Source
from ctxjev_core._understand.ledger import file_name
from ctxjev_core._understand.parts import Part

PLACE_FEATURES = (
    *("near_edit", "below_edit", "declares", "defines", "prose_end"),
    *("within_asked", "within_said", *CITERS),
)
NOWHERE = (0.0,) * len(PLACE_FEATURES)
"""For a text that shows no file."""

_NEAR_LINES = 15
_BELOW_LINES = 80
_CITED_LINES = 4
_PLAIN_NAME_HEAT = 0.3
_UNCITED = (0.0,) * len(CITERS)
_DECLARED = re.compile(
    r"(?:func \(.*?\)|\b(?:def|func|function|fn|class|interface|type|struct|enum|const)) (\w+)"
    r"|(?<!\w)(\w+)\("
)
_COMPOUND = re.compile(rb"[a-z][A-Z_]")


class Places:
    """The places in one text that shows a file."""

    def __init__(self, source: Source, part: Part, focus: Focus) -> None:
        name = file_name(source.facts.activity.paths[0])
        self._part, self._heat = part, focus.heat
        self._edited = [-NEVER, *sorted(part.barred), len(part.lines) + NEVER]
        self._is_written = source.kind in ("new", "content")
        self._is_prose = bool(source.file_row and source.file_row.prose)
        self._citations = focus.citations.get(name, []) if part.numbers else []
        self._heats = [self._heat_of(part.lines[line]) for line in part.declarations]
        replaced = focus.files[name].last_replaced
        at = part.text.find(replaced) if replaced else -1
        self._last_edit = part.text.count("\n", 0, at) if at >= 0 else len(part.lines)

    def _heat_of(self, declaration: str) -> tuple[float, float]:
        """How lately its name came up: in a request or a plan, and in the agent's own work."""
        found = _DECLARED.search(declaration)
        name = (found[1] or found[2]).encode() if found else b""
        weight = 1.0 if _COMPOUND.search(name) else _PLAIN_NAME_HEAT
        asked, planned, said, sought = (
            self._heat[way].get(name, 0.0) for way in ("asked", "planned", "said", "sought")
        )
        return weight * max(asked, planned), weight * max(said, sought)

    def row(self, start: int, end: int) -> tuple[float, ...]:
        edited, declared = self._edited, self._part.declarations
        after = bisect_left(edited, end)
        last = bisect_left(declared, end)
        declares = bisect_left(declared, start) < last
        within = self._heats[max(bisect_right(declared, start) - 1, 0) : last]
        # Agents tend to work down a file.
        is_below = end > self._last_edit
        return (
            0.5 ** (min(abs(start - edited[after - 1]), edited[after] - end) / _NEAR_LINES),
            is_below and 0.5 ** (max(start - self._last_edit, 0) / _BELOW_LINES),
            self._is_written and declares,
            declares,
            self._is_prose and end == len(self._part.lines),
            *(map(max, zip(*within)) if within else (0.0, 0.0)),
            *(self._cited(start, end) if self._citations else _UNCITED),
        )

    def _cited(self, start: int, end: int) -> list[float]:
        """For each kind of citer, how lately it pointed at these lines or just beside them."""
        heats, numbers = list(_UNCITED), self._part.numbers
        first, last = numbers[start] - _CITED_LINES, numbers[end - 1] + _CITED_LINES
        for citation in self._citations:
            if citation.first <= last and first <= citation.last:
                heats[citation.citer] = max(heats[citation.citer], citation.heat)
        return heats
