"""A match as the passage that an answer shows, under a line that says where it is from."""

from __future__ import annotations

from typing import NamedTuple

from ctxjev_core._history.cuts import first_line_of, is_recall_tool
from ctxjev_core._history.lists import Row, rows_in
from ctxjev_core._history.notes import LIST
from ctxjev_core._support.text import as_text, clip
from ctxjev_core.archive.lines import LONG_LINE_CHARS, line_numbers, piece_of, span_around
from ctxjev_core.archive.search.matches import Match

_LINES_AROUND = 2
_CALL_CHARS = 200
_ROW_BYTES = 2000
_NEAR_BYTES = 5000


class Passage(NamedTuple):
    match: Match
    start: int
    end: int
    """With `start`, the bytes of the source that it covers."""
    text: str
    call: Row

    def render(self) -> str | None:
        """`None` if its cut turns out to be damaged."""
        source = self.match.source
        if (first_line := first_line_of(source.id, source.data)) is None:
            return None
        numbers = line_numbers(_text(source.data).split("\n"), first_line)
        top = source.data.count(b"\n", 0, self.start)
        own = numbers[top : top + source.data.count(b"\n", self.start, self.end) + 1]
        place = f"{source.name} {source.id}"
        if shown := list(filter(None, own)):
            place += f", lines {min(shown)}:{max(shown)} of {max(numbers)}"
        call = f"{self.call.tool or 'calls'} {clip(self.call.arguments_json, _CALL_CHARS)}"
        state = self.call.note.partition(";")[0]
        heading = " · ".join(filter(None, [call.removesuffix(" {}"), state, place]))
        return f"## {heading}\n{self.text}"


def passage_for(match: Match) -> Passage | None:
    """`None` where the match is only in ctxjev's own words."""
    data = match.source.data
    start, end = _line_start(data, match.start), _line_end(data, max(match.end - 1, match.start))
    call = match.source.row
    if match.source.name == LIST:
        line = data[start : _line_end(data, start)]
        if row := next(rows_in(_text(line)), None):
            in_note = match.start - start > line.rfind(b" [ctxjev: ")
            if in_note or is_recall_tool(row.tool):
                return None
            # A search for a path may have put this call in doubt.
            call = call if call[:2] == row[:2] else row
            if match.end <= start + len(line) and len(line) <= _ROW_BYTES:
                return Passage(match, start, end, _spelt_out(row), call)
    if max(match.start - start, end - match.end) > LONG_LINE_CHARS:
        return _piece(match, start, end, call)
    for _ in range(_LINES_AROUND):
        if start and start - (above := _line_start(data, start - 1)) <= LONG_LINE_CHARS:
            start = above
        if end + 1 < len(data) and (below := _line_end(data, end + 1)) - end <= LONG_LINE_CHARS:
            end = below
    return Passage(match, start, end, _text(data[start:end]), call)


def _piece(match: Match, line_start: int, line_end: int, call: Row) -> Passage:
    data = match.source.data
    before = _text(data[max(line_start, match.start - _NEAR_BYTES) : match.start])
    inside = _text(data[match.start : match.end])
    near = before + inside + _text(data[match.end : min(line_end, match.end + _NEAR_BYTES)])
    left, right = span_around(near, len(before), len(before) + len(inside))
    start = match.start - len(before[left:].encode())
    end = match.end + len(near[len(before) + len(inside) : right].encode())
    return Passage(match, start, end, piece_of(near, left, right), call)


def _spelt_out(row: Row) -> str:
    """The arguments as they were written, not as JSON escapes them, and the call's cuts."""
    lines = [f"{name}: {as_text(value)}" for name, value in row.arguments.items()]
    return "\n".join([*lines, *(f"({name} {cut_id})" for name, cut_id in row.named)])


def _line_start(data: bytes, at: int) -> int:
    return data.rfind(b"\n", 0, at) + 1


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at)
    return len(data) if end < 0 else end


def _text(data: bytes) -> str:
    """A slice can start or end inside a character."""
    return data.decode("utf-8", "ignore")
