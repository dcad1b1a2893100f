"""A terminal's colour codes, which would hide the structure of a text from every splitter."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right

from ctxjev_core._understand.units.region import Region, Span

_CODES = re.compile(r"(?:\x1b|\\u001b)\[[0-9;:]{0,40}[mK]")


def has_colours(text: str) -> bool:
    return "\x1b" in text or ("\\" in text and "\\u001b" in text)


class Uncoloured:
    """A text less its codes, and the way back to the text that has them."""

    def __init__(self, coloured: str) -> None:
        self.text = _CODES.sub("", coloured)
        self._places: list[int] = []
        self._removed = [0]
        for code in _CODES.finditer(coloured):
            self._places.append(code.start() - self._removed[-1])
            self._removed.append(self._removed[-1] + len(code[0]))

    def restored(self, region: Region) -> Region:
        start, end = self._span(region.start, region.end)
        needs = tuple(self._span(*need) for need in region.needs)
        return region._replace(start=start, end=end, needs=needs)

    def _span(self, start: int, end: int) -> Span:
        """Codes go with what follows them, except at the end of a line."""
        ends_line = end > start and self.text[end : end + 1] in "\r\n"
        before_end = (bisect_right if ends_line else bisect_left)(self._places, end)
        before_start = bisect_left(self._places, start)
        return start + self._removed[before_start], end + self._removed[before_end]
