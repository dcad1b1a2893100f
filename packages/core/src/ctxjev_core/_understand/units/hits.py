"""Lines that are grouped under a file's name, as `rg --heading`, linters and `ls -R` print them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.units.region import Region, Source

_PATH = r"(?=[^\s./\\]{0,200}[./\\]\w)(?:[A-Z]:)?[\w.@~+/\\-]{1,300}|\.[./][\w.@~+/-]{1,300}"
_GAP = r"(?:\[….*\n)?"
_HIT = r"(?:[0-9]{1,9}[:-](?![0-9]{2}[:-][0-9])| +Line [0-9])"
# A path above a path is one of a list, and no heading.
_NAME = (
    rf"(?:{_PATH})(?:: ?\r?(?=\n)| ?\r?(?=\n(?!{_GAP}(?:{_PATH}) ?\r?\n)[^\r\n]))"
    rf"|(?!{_HIT})[^\s\[].{{0,300}}(?=\n{_GAP}{_HIT})"
)
_HEADING = re.compile(rf"\n ?\r?\n(?:{_NAME})")
_FIRST_HEADING = re.compile(rf"(?:\nFound .*)?\n(?:{_NAME})")
_BLANK = re.compile(r"\n ?\r?\n")


def split(source: Source) -> Iterator[Region]:
    """A heading takes the blank line above it, by which a later pass knows it."""
    if source.origin == "file":
        return
    padded, top = source.padded, frame_of(source.text)
    first = _FIRST_HEADING.match(padded, top)
    headings = [(top, first.end() - 1)] if first else []
    headings += ((each.start(), each.end() - 1) for each in _HEADING.finditer(padded, top))
    for heading, end in zip(headings, [*(start for start, _ in headings[1:]), len(source.text)]):
        blank = None if source.origin == "search" else _BLANK.search(padded, heading[1], end + 1)
        yield Region(heading[0], blank.start() if blank else end, (heading,))
