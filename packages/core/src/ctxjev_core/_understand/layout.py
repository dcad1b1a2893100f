"""A text's regions, laid over its lines: what each line needs, and where blocks should end."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import groupby

from ctxjev_core._understand.units.region import Region, Span

# A chain of needs this long comes from text that only looks like nested structure.
_MOST_NEEDS = 60


class Layout:
    """All its spans are of lines. `starts` has the offset of each line, and then of the end."""

    def __init__(self, regions: Iterable[Region], starts: list[int], continued: set[int]) -> None:
        size = len(starts) - 1
        self._starts = starts
        self._needs: list[tuple[Span, ...]] = [()] * size
        self._wholes: list[Span | None] = [None] * size
        self.noise = bytearray(size)
        self.notable: list[Span] = []
        edges = set()
        wholes: list[Span] = []
        for region in regions:
            start, end = span = self._lines(region.start, region.end)
            edges.add(start)
            if region.end <= region.start:
                continue
            if region.needs:
                self._add_needs(span, tuple(self._lines(*need) for need in region.needs))
            if region.whole and end - start > 1:
                wholes.append(span)
            if region.counts == "rows" and continued:
                self._add_rows(span, continued)
            if region.notable:
                self.notable.append(span)
            if region.noise:
                self.noise[start:end] = b"\1" * (end - start)
        for start, end in sorted(wholes, key=lambda span: span[1] - span[0]):
            self._wholes[start:end] = [(start, end)] * (end - start)
        self.edges = sorted(edges)

    def _lines(self, start: int, end: int) -> Span:
        last = len(self._starts) - 1
        first = bisect_right(self._starts, start, 0, last) - 1
        return first, bisect_left(self._starts, end, first + 1, last)

    def _add_needs(self, span: Span, needs: tuple[Span, ...]) -> None:
        held = self._needs[span[0] : span[1]]
        grown = {own: (*own[-_MOST_NEEDS:], *needs) for own in set(held)}
        self._needs[span[0] : span[1]] = map(grown.__getitem__, held)

    def _add_rows(self, span: Span, continued: set[int]) -> None:
        """The pieces of a long row come with its first, which names it."""
        start, end = span
        for line in range(start, end):
            if line in continued:
                self._needs[line] += ((start, start + 1),)
            else:
                start = line

    def end_of_whole(self, end: int) -> int:
        """`end`, or else the end of what a block would split by ending there."""
        whole = self._wholes[end - 1]
        return max(whole[1], end) if whole else end

    def closure(self, start: int, end: int) -> list[Span]:
        """These lines, widened to whole units, and then all that they need."""
        if not (self._wholes[start] or self._wholes[end - 1] or any(self._needs[start:end])):
            return [(start, end)]
        spans, waiting = [], [(start, end)]
        seen = set(waiting)
        while waiting:
            start, end = waiting.pop()
            first, last = self._wholes[start], self._wholes[end - 1]
            start, end = first[0] if first else start, last[1] if last else end
            spans.append((start, end))
            for needs, _ in groupby(self._needs[start:end]):
                for need in needs:
                    if need not in seen and not start <= need[0] < need[1] <= end:
                        seen.add(need)
                        waiting.append(need)
        return spans
