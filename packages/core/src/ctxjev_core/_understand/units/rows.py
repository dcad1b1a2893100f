"""Tables and lists: a row comes with the header, and with the rows that differ from the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Callable

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.outcomes import frame_of
from ctxjev_core._understand.units.logs import is_log
from ctxjev_core._understand.units.region import Region, Source, Span, lines_of
from ctxjev_core._understand.units.unusual import unusual_rows

_OR_GAP = r"\[(?:…|line ).*"
_RULE = re.compile(
    r"\n(?=[ \t:|+=─┼├┤-]{4,}\r?\n)(?=.*[|+┼]|.*[-─] +[-─])(?=.*(?:---|───))[^\r\n]*"
)
_PIPED_ROWS = re.compile(rf"(?:\n(?:.*\|.*|\+[-+]+|{_OR_GAP}))+")
_ANY_ROWS = re.compile(r"(?:\n.+)+")
_CAPITALS = re.compile(r"\n *[A-Z%][A-Z0-9()%/_.+ -]*?  +[A-Z%][A-Z0-9()%/_.+ -]*(?=\r?\n)")
_PARAGRAPH = re.compile(r"(?:\n.+){4,}")
_WIDE_GAP = re.compile(r"\t| {2,}|\|")
_QUOTED = re.compile(r'"[^"\n]*"')
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".out")
_LONGEST_NEEDED = 400


def split(source: Source) -> Iterator[Region]:
    text, padded = source.text, source.padded
    tables = list(_under_rules(source)) if "---" in text or "───" in text else []
    is_data = source.origin != "file" or source.path.endswith(_DATA_SUFFIXES)
    if source.origin == "search":
        yield Region(frame_of(text), len(text), counts="rows")
    elif is_data and not tables and not is_log(source):
        for found in _CAPITALS.finditer(padded):
            if body := _ANY_ROWS.match(padded, found.end()):
                rows = lines_of(text, body.start(), body.end() - 1)
                tables.append(((found.start(), found.end() - 1), rows, _WIDE_GAP.split))
                break
        for found in () if tables else _PARAGRAPH.finditer(padded, frame_of(text)):
            tables += _delimited(text, lines_of(text, found.start(), found.end() - 1))
    for header, rows, cells_of in tables:
        yield from _table(text, header, rows, cells_of)


_Table = tuple[Span, list[Span], Callable[[str], list[str]]]


def _under_rules(source: Source) -> Iterator[_Table]:
    """Markdown tables, and those that databases and shells draw."""
    text, padded, end = source.text, source.padded, 0
    for rule in _RULE.finditer(padded):
        start = text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1
        header = text[start : rule.start()]
        is_piped = "|" in header
        if not is_piped and (rule.start() < end or source.origin == "file" or "+" in rule[0]):
            continue
        body = (_PIPED_ROWS if is_piped else _ANY_ROWS).match(padded, rule.end())
        if body and header.strip() and (rule.start() >= end or "+" not in rule[0][:3]):
            following = _RULE.search(padded, body.start(), body.end())
            end = body.end() - 1
            if following and "+" not in following[0]:  # the line above it heads the next table
                end = max(text.rfind("\n", 0, following.start() - 1), body.start())
            yield (start, rule.end() - 1), lines_of(text, body.start(), end), _WIDE_GAP.split


def _delimited(text: str, lines: list[Span]) -> Iterator[_Table]:
    """Lines that all have as many fields. A few lines of introduction may come first."""
    rows = [_QUOTED.sub("q", text[start:end]) for start, end in lines[:200]]
    filled = [row for row in rows if not GAP.fullmatch(row)] or rows
    sample = filled[len(filled) // 2]
    if sample.lstrip().startswith(("{", "[", '"', "q:")):  # JSON has a splitter of its own
        return
    for delimiter in ("\t", ",", ";", "|", None):
        width = len(sample.split(delimiter))
        alike = [len(row.split(delimiter)) == width for row in filled]
        is_aligned = delimiter is not None or "  " in sample.strip()
        if width > 1 and is_aligned and sum(alike) >= max(0.8 * len(filled), 3):
            # A frame's index has no heading, so its header is one field short.
            widths = (width,) if delimiter else (width, width - 1)
            first = next(i for i, row in enumerate(rows) if len(row.split(delimiter)) in widths)
            yield lines[first], lines[first + 1 :], lambda row, by=delimiter: row.split(by)  # type: ignore[misc]
            return


def _table(
    text: str, header: Span, rows: list[Span], cells_of: Callable[[str], list[str]]
) -> Iterator[Region]:
    """In a list with no header, the first row stands in for one, and shows what is typical."""
    if not rows:
        return
    filled = [span for span in rows if not GAP.fullmatch(text, *span)]
    cells = [enumerate(map(str.strip, cells_of(text[start:end]))) for start, end in filled]
    unusual = [filled[index] for index in unusual_rows(cells)]
    needs = [span for span in unusual if span[1] - span[0] <= _LONGEST_NEEDED]
    yield Region(rows[0][0], rows[-1][1], (header, *needs), counts="rows")
    yield from (Region(*span, notable=True) for span in unusual)
