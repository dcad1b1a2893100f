"""The splitters. All of them look at every text, since one output can hold several kinds."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units import (
    code,
    diffs,
    documents,
    fences,
    headers,
    hits,
    html_tables,
    logs,
    markup,
    outlines,
    pages,
    records,
    rows,
    settings,
)
from ctxjev_core._understand.units.colours import Uncoloured, has_colours
from ctxjev_core._understand.units.region import Region, Source

_OF_LINES = (
    diffs.split,
    documents.split,
    fences.split,
    headers.split,
    hits.split,
    logs.split,
    outlines.split,
    pages.split,
    rows.split,
    settings.split,
)
SPLITTERS = (code.split, html_tables.split, markup.split, records.split, *_OF_LINES)

_STRING_VALUE = re.compile(r'": ?"([^"\\]*(?:\\.[^"\\]*)*)')
_LEAST_STRING_CHARS = 600


def regions_of(source: Source) -> list[Region]:
    if not has_colours(source.text):
        return _regions_of(source)
    plain = Uncoloured(source.text)
    regions = _regions_of(source._replace(text=plain.text, padded=f"\n{plain.text}"))
    return list(map(plain.restored, regions))


def _regions_of(source: Source) -> list[Region]:
    regions = [region for split in SPLITTERS for region in split(source)]
    if source.origin in ("shell", "other") and "\\" in source.text and "\\n" in source.text:
        for found in _STRING_VALUE.finditer(source.text):
            was_long = len(found[1]) >= _LEAST_STRING_CHARS or "\n[…" in found[1]
            if was_long and "\\n" in found[1]:
                regions += _within_string(source, *found.span(1))
    return regions


def _within_string(source: Source, start: int, end: int) -> Iterator[Region]:
    """A document, a diff or a table that a JSON string holds, with its line ends escaped."""
    text = source.text[start:end].replace("\\\\", "\1\1")
    text = text.replace("\\n\n", " \r\n").replace("\\n", "\r\n")

    def placed(first: int, last: int) -> tuple[int, int]:
        """A line takes its escape with it."""
        return start + first, start + last + text.startswith("\n", last)

    inner = Source(text, f"\n{text}", source.origin)
    for region in (region for split in _OF_LINES for region in split(inner)):
        first, last = placed(region.start, region.end)
        needs = tuple(placed(*need) for need in region.needs)
        yield region._replace(start=first, end=last, needs=needs, counts="")
