"""HTML tables: whole rows under their header, with the rows that differ from the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source, Span, head_of
from ctxjev_core._understand.units.unusual import rows_gone, unusual_rows

_SUFFIXES = (".html", ".htm", ".md", ".txt")
_TAG = re.compile(r"(?i)<(/?)(table|tr)\b[^<>]{0,600}>")
_CELL = re.compile(r"(?i)<t([dh])\b[^<>]{0,600}>((?:[^<]|<(?!/?t[dhr]\b)){0,200})")
_ROWSPAN = re.compile(r"""(?i)\A[^>]*\browspan=["']?([0-9]{1,3})""")
_WHOLE_CHARS = 600
_HEADER_CHARS = 2000
_HEADER_ROWS = 3
_MAX_DEPTH = 5


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if source.origin == "search" or source.is_file_other_than(_SUFFIXES):
        return
    if "<" not in text or not ("<tr" in text or "<TR" in text):
        return
    opened: list[tuple[Span, list[Span]]] = []
    is_in_row = False
    for tag in _TAG.finditer(text):
        closes, is_row = bool(tag[1]), len(tag[2]) == 2
        rows = opened[-1][1] if opened else []
        if rows and (is_in_row or (closes and is_row)):  # a row's closing tag may be left out
            rows[-1] = rows[-1][0], tag.end() if closes and is_row else tag.start()
        is_in_row = is_row and not closes
        if is_in_row:
            rows.append(tag.span())
        elif not (is_row or closes) and len(opened) < _MAX_DEPTH:
            opened.append((tag.span(), []))
        elif not is_row and closes and opened:
            opening, rows = opened.pop()
            yield Region(opening[0], tag.end(), (opening, tag.span()))
            yield from _rows(text, rows)
    for opening, rows in opened:  # the text was cut short
        yield Region(opening[0], rows[-1][1] if rows else opening[1], (opening,))
        yield from _rows(text, rows)


def _rows(text: str, rows: list[Span]) -> Iterator[Region]:
    """Where no row is all `th`, the first stands in for a header."""
    cells = [list(_CELL.finditer(text, *row)) for row in rows]
    plain = (i for i, row in enumerate(cells) if any(cell[1] in "dD" for cell in row))
    top = min(max(next(plain, 1), 1), _HEADER_ROWS)
    if len(rows) <= top:
        return
    start, end = rows[top][0], rows[-1][1]
    values = [enumerate(cell[2].strip() for cell in row) for row in cells[top:]]
    odd = (rows[top + i] for i in unusual_rows(values, rows_gone(text[rows[0][1] : end])))
    unusual = [row for row in odd if row[1] - row[0] <= _WHOLE_CHARS]
    header = [row for row in rows[:top] if row[1] - row[0] <= _HEADER_CHARS]
    yield Region(start, end, (*header, *unusual))
    yield from (Region(*row, notable=True) for row in unusual)
    for place, (row, own) in enumerate(zip(rows[top:], cells[top:]), top):
        for cell in own:  # one that spans rows belongs to each of them
            if spanned := _ROWSPAN.search(cell[0]):
                last = rows[min(place + max(int(spanned[1]), 1), len(rows)) - 1]
                yield Region(row[0], last[1], (cell.span(),))
        if row[1] - row[0] <= _WHOLE_CHARS and text.find("\n[…", *row) < 0:
            yield Region(*row, whole=True, counts="record")
        else:
            first = (row[0], own[0].end()) if own else head_of(row)
            yield Region(*row, (first,), counts="record")
