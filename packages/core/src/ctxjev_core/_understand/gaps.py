"""The mark for lines that went, which counts the rows or records among them."""

from __future__ import annotations

import re
from bisect import bisect_left

from ctxjev_core._history.notes import GAP, gap
from ctxjev_core._understand.units.region import Region, Span, lines_of

_WORD = re.compile(r"(?<!\\)\w")
_OTHER_LINES = 2

Counted = list[tuple[int, int, str]]
"""The start, the negated end and the name of each row and record, so the outer sort first."""


def counted_in(text: str, regions: list[Region]) -> Counted:
    units = [(each.start, -each.end, "record") for each in regions if each.counts == "record"]
    for region in (each for each in regions if each.counts == "rows"):
        rows = (row for row in lines_of(text, region.start, region.end) if row[1] > row[0])
        units += ((a, -b, "row") for a, b in rows if not GAP.fullmatch(text, a, b))
    return sorted(units)


def counted_gap(text: str, span: Span, units: Counted, is_excerpt: bool) -> str:
    """It gives a count where little else went.

    What an earlier pass left may be too little to know as a row. So a count that takes in earlier
    marks is only given where nothing else went.
    """
    (at, end), count, name, rest = span, 0, "row", []
    index = bisect_left(units, (at,))
    while index < len(units) and units[index][0] < end:
        start, negated_end, own_name = units[index]
        if -negated_end <= end:
            rest.append(text[at:start])
            count, at, name = count + 1, -negated_end, own_name
        index = bisect_left(units, (at,), index + 1)
    others, allowed = 0, _OTHER_LINES
    for line in "\n".join([*rest, text[at:end]]).split("\n"):
        if is_excerpt and (mark := GAP.fullmatch(line)):
            count, allowed = count + int(mark["rows"] or 0), 0 if mark["rows"] else -1
            name = "record" if "record" in line else name
        else:
            others += bool(_WORD.search(line))
        if others > allowed:
            return gap()
    return gap(rows=count, row_name=name)
