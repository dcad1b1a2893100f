"""Tables and lists: a row comes with the header, and with the rows that differ from the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from operator import methodcaller
from typing import NamedTuple

from ctxjev_core._history.notes import GAP, gap
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.units.logs import is_log
from ctxjev_core._understand.units.region import Region, Source, Span, lines_of
from ctxjev_core._understand.units.unusual import LEAST_ROWS, rows_gone, unusual_rows

_PARAGRAPH = re.compile(r"(?:\n[^\r\n].*){3,}")
_DRAWN = re.compile(r"[ \t\r:|+=─━═┼├┤┌┬┐└┴┘┡╇┩┏┳┓╭╮╰╯╞╪╡-]{4,}")
_COLUMNS = re.compile(r"[|+┼┬┴╇┳╪]|[-─] +[-─]")
_BAR = re.compile(r"[|│┃]")
_CAPITALS = re.compile(r"(?=.*\S  +\S) *[A-Z%][A-Z0-9()%/_.+ -]{3,400}\r?")
_LISTED = re.compile(r" *(?:[-*•]|[0-9]+[.)]) .*|\S+\r?")
_WIDE_GAP = re.compile(r"\t| {2,}|[|│┃]")
_QUOTED = re.compile(r'"[^"\n]*"')
_DIGIT = re.compile(r"[0-9]")
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".out")
_SAMPLE_LINES = 200
_ALIKE_SHARE = 0.8
_LEAST_LISTED = 8
_INTRODUCTION_LINES = 3
_MOST_PIECES = 20
_LONGEST_NEEDED = 400

_Cells = Callable[[str], list[str]]


class _Table(NamedTuple):
    """By the lines of its paragraph: the header runs from `start` to `body`, where rows begin."""

    start: int
    body: int
    end: int
    cells_of: _Cells = _WIDE_GAP.split


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if source.origin == "search":
        yield Region(frame_of(text), len(text), counts="rows")
        return
    is_data = not source.is_file_other_than(_DATA_SUFFIXES)
    if not (is_data or _has_rule(text)):
        return
    in_log = is_data and is_log(source)
    for found in _PARAGRAPH.finditer(source.padded, frame_of(text)):
        lines = found[0][1:].split("\n")
        tables = list(_under_rules(lines, is_data)) if _has_rule(found[0]) else []
        if is_data and not tables:
            tables = _under_capitals(lines) or _plain(lines)
            # The lines of a log are alike too, but its first is like the rest.
            tables = [t for t in tables if not (in_log and _DIGIT.search(lines[t.start]))]
        spans = lines_of(text, found.start(), found.end() - 1) if tables else []
        for table in tables:
            yield from _regions(text, table, lines, spans)


def _has_rule(text: str) -> bool:
    return "---" in text or "───" in text or "━━━" in text


def _under_rules(lines: list[str], is_data: bool) -> Iterator[_Table]:
    """Markdown tables, and those that databases and shells draw."""
    rules = [i for i, line in enumerate(lines) if _DRAWN.fullmatch(line) and _COLUMNS.search(line)]
    drawn, heads = set(rules), list[tuple[int, int]]()
    for rule in rules:
        if not rule or rule - 1 in drawn or not _has_rule(lines[rule]):
            continue
        is_boxed = lines[rule].lstrip()[0] in "+├┡╞└╰┌┏╭"
        # A box has one header, and after it a rule may follow any row.
        opens = not (is_boxed and heads) or (rule - 2 in drawn and rule - 3 in drawn)
        if opens and (_BAR.search(lines[rule - 1]) or (is_data and not is_boxed)):
            heads.append((rule - 1 - (is_boxed and rule - 2 in drawn), rule + 1))
    for (start, body), end in zip(heads, [*(start for start, _ in heads[1:]), len(lines)]):
        if _BAR.search(lines[body - 2]):
            others = (
                i for i in range(body, end) if not _is_barred_row(lines, i) and i not in drawn
            )
            end = next(others, end)
        yield _Table(start, body, end)


def _is_barred_row(lines: list[str], index: int) -> bool:
    """After a gap, a line may be the end of a row."""
    is_near_gap = GAP.fullmatch(lines[index]) or lines[index - 1] == gap()
    return bool(_BAR.search(lines[index]) or is_near_gap)


def _under_capitals(lines: list[str]) -> list[_Table]:
    heads = [i for i, line in enumerate(lines) if line.isupper() and _CAPITALS.fullmatch(line)]
    if not heads or 2 * len(heads) > len(lines):  # the rows are in capitals too
        return []
    return [_Table(start, start + 1, end) for start, end in zip(heads, [*heads[1:], len(lines)])]


def _plain(lines: list[str]) -> list[_Table]:
    """Lines that all have as many fields, or a list. A few lines of introduction may come first.

    Where there is no header, the first row stands in for one, and shows what is typical.
    """
    rows = [_QUOTED.sub("q", line) if '"' in line else line for line in lines[:_SAMPLE_LINES]]
    filled = [row for row in rows if row[0] != "[" or not GAP.fullmatch(row)] or rows
    sample = filled[len(filled) // 2]
    if sample.lstrip().startswith(("{", "[", '"', "q:")):  # JSON has a splitter of its own
        return []
    gaps = enumerate(rows) if len(filled) < len(rows) else ()
    marks = [i for i, row in gaps if row.startswith("[… ") and row.endswith("rows]")]
    least = max(_ALIKE_SHARE * len(filled), 3)
    for cells_of in _ways_to_split(sample):
        width, widths = len(cells_of(sample)), [len(cells_of(row)) for row in filled]
        if width > 1 and widths.count(width) >= least and len(lines) > 3:
            # A frame's index has no heading, so its header is one field short.
            fitting = (width, width - 1) if cells_of is str.split else (width,)
            first = next(i for i, row in enumerate(rows) if len(cells_of(row)) in fitting)
            return [_Table(first, first + 1, len(lines), cells_of)]
    is_long = len(filled) >= _LEAST_LISTED or marks
    if is_long and _LISTED.fullmatch(sample) and all(map(_LISTED.fullmatch, filled[1:])):
        return [_Table(0, int(not _LISTED.fullmatch(filled[0])), len(lines), str.split)]
    # An earlier pass left too few rows to tell their shape by.
    return [_Table(0, min(marks[0], _INTRODUCTION_LINES), len(lines))] if marks else []


def _ways_to_split(sample: str) -> Iterator[_Cells]:
    yield from (methodcaller("split", delimiter) for delimiter in "\t,;|" if delimiter in sample)
    if "  " in sample.strip():
        yield from (str.split, lambda row: _WIDE_GAP.split(row.strip()))


def _regions(text: str, table: _Table, lines: list[str], spans: list[Span]) -> Iterator[Region]:
    body = range(table.body, table.end)
    rows = [i for i in body if not (GAP.fullmatch(lines[i]) or _DRAWN.fullmatch(lines[i]))]
    if not rows:
        return
    start, end = spans[table.body][0], spans[table.end - 1][1]
    cells = [enumerate(map(str.strip, table.cells_of(lines[row]))) for row in rows]
    unusual = [spans[rows[index]] for index in unusual_rows(cells, rows_gone(text[start:end]))]
    # Among a few rows none is typical, so none can stand for the others.
    needed = [spans[row] for row in rows] if len(rows) < LEAST_ROWS else unusual
    needs = [span for span in needed if span[1] - span[0] <= _LONGEST_NEEDED]
    if table.body > table.start:
        # With the blank line above it, a later pass still tells this table from the one before.
        top = spans[table.start][0]
        needs.append((top - text.endswith("\n\n", 0, top), spans[table.body - 1][1]))
    yield Region(start, end, tuple(needs))
    yield from (Region(*span, notable=True) for span in unusual)
    yield from _counted(rows, lines, spans)


def _counted(rows: list[int], lines: list[str], spans: list[Span]) -> Iterator[Region]:
    """Each run of rows. A line after a gap with no count may be the end of the row before it."""
    first, pieces = rows[0], 0
    for above, row in zip(rows, [*rows[1:], 0]):
        if row != above + 1:
            yield Region(spans[first][0], spans[above][1], counts="rows")
            first = row
        pieces = (pieces + 1) % _MOST_PIECES if row and lines[row - 1] == gap() else 0
        if pieces:
            yield Region(*spans[row], ((spans[above][0], spans[above][0] + 1),))
