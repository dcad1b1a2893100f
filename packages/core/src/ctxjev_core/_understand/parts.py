"""A result or a bulky argument as lines to choose from, and the excerpt that a choice makes."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from operator import add

from ctxjev_core._history.notes import GAP, PREFIX, gap
from ctxjev_core._understand.gaps import Counted, counted_gap, counted_in
from ctxjev_core._understand.gutters import gutter_in
from ctxjev_core._understand.layout import Layout
from ctxjev_core._understand.numbering import numbers_from, numbers_in_excerpt, without_gutter
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.units.region import Origin, Region, Source, Span
from ctxjev_core._understand.units.table import regions_of

_LONG_LINE_CHARS = 500
_PIECE = re.compile(
    r".{80,400}(?:[.!?] |[。！？]|\\n)|.{120,240}[,;}>、，] ?|.{120,240} |.{1,240}", re.DOTALL
)
_KEPT_RUN = re.compile(rb"\x01+")
_GUTTER_TOKENS = 3
_GAP_TOKENS = 4
_NUMBERED_GAP_TOKENS = 7
_SLIGHT_GAP_CHARS = 40
_MIN_BLOCK_CHARS = 340
_MAX_BLOCK_CHARS = 880


class Part:
    """Lines, each of which can be kept or cut. A very long line is held as several pieces.

    `first_line` is the number in its file of the first line of a text that shows no numbers.
    `as_stored` says that no tool numbered its lines, so that any numbers are part of them.
    `excerpt` says that the text is an earlier pass's, so that its gap marks are ctxjev's own.
    """

    def __init__(
        self,
        name: str,
        text: str,
        tokens: int,
        *,
        origin: Origin = "other",
        path: str = "",
        first_line: int | None = None,
        as_stored: bool = False,
        excerpt: bool = False,
    ) -> None:
        self.name, self.origin, self._path = name, origin, path
        self.original = text
        self.text = text
        """The text without its line numbers, which an excerpt gives once for each passage."""
        self.numbers: list[int] = []
        """The line number of each line, or 0; empty if the text has none."""
        self.continued: set[int] = set()
        """The pieces that carry on the line before them."""
        self.barred: set[int] = set()
        """The lines that no excerpt may hold."""
        if origin == "file" and not (excerpt or as_stored):
            self.text, self.numbers, numbered = without_gutter(text, path)
            tokens = max(tokens - _GUTTER_TOKENS * numbered, tokens // 3)
        self.lines = self.text.split("\n")
        if excerpt:
            self.numbers, self.barred = numbers_in_excerpt(self.lines)
        elif first_line is not None and not self.numbers and not gutter_in(f"\n{text}"):
            # Recall would go by a column that counts, so such a text gets no other numbers.
            self.numbers = numbers_from(first_line, self.text)
        self._is_excerpt = excerpt
        sizes = list(map(len, self.lines))
        if name and max(sizes) > _LONG_LINE_CHARS:
            self._split_long_lines()
            sizes = list(map(len, self.lines))
        if PREFIX in text:  # quoted, it would read as one of our own notes
            self.barred.update(i for i, line in enumerate(self.lines) if PREFIX in line)
        if not excerpt and ("[…" in text or "[line " in text):
            self.barred.update(i for i, line in enumerate(self.lines) if GAP.fullmatch(line))
        self.offsets = [0, *accumulate(sizes)]
        """The characters before each line, newlines not counted."""
        self._rate = tokens / (len(self.text) + 1)

    @cached_property
    def _regions(self) -> list[Region]:
        return regions_of(Source(self.text, f"\n{self.text}", self.origin, self._path))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self._regions, self.starts, self.continued)

    @cached_property
    def declarations(self) -> list[int]:
        """The lines that open a definition."""
        regions = self._regions if self.name else ()
        return [bisect_left(self.starts, region.start) for region in regions if region.declares]

    def _split_long_lines(self) -> None:
        """At the edges of their units, and what is still long at punctuation."""
        pieces: list[str] = []
        origins: list[int] = []
        spans = (span for r in self._regions for span in ((r.start, r.end), *r.needs))
        edges, start = sorted({edge for span in spans for edge in span}), 0
        for index, line in enumerate(self.lines):
            split, end = [line], start + len(line)
            if len(line) > _LONG_LINE_CHARS:
                inner = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
                split = [p for a, b in zip(inner, inner[1:]) for p in _pieces(self.text[a:b])]
            start = end + 1
            self.continued.update(range(len(pieces) + 1, len(pieces) + len(split)))
            pieces += split
            origins += [index] * len(split)
        self.lines = pieces
        self.barred = {i for i, origin in enumerate(origins) if origin in self.barred}
        self.numbers = [self.numbers[origin] for origin in origins] if self.numbers else []

    def bar_from(self, offset: int) -> None:
        """Bars the lines that start at this place in the text or later."""
        self.barred.update(range(bisect_left(self.starts, offset), len(self.lines)))

    def tokens(self, start: int, end: int) -> float:
        """An estimate for the lines from `start` up to `end`."""
        return (self.offsets[end] - self.offsets[start] + end - start) * self._rate

    def cost_of(self, kept: bytearray, spans: list[Span]) -> float:
        """Roughly the tokens that these lines would add to an excerpt, with their gap marks."""
        cost = 0.0
        for start, end in spans:
            if missing := kept.count(0, start, end):
                cost += self.tokens(start, end) * missing / (end - start)
                if kept.find(1, max(start - 1, 0), end + 1) < 0:
                    cost += _NUMBERED_GAP_TOKENS if self.numbers else _GAP_TOKENS
        return cost

    def join(self, start: int, end: int) -> str:
        if self.continued.isdisjoint(range(start + 1, end)):
            return "\n".join(self.lines[start:end])
        return self.lines[start] + "".join(
            self.lines[i] if i in self.continued else "\n" + self.lines[i]
            for i in range(start + 1, end)
        )

    @cached_property
    def starts(self) -> list[int]:
        """Where each line starts in `text`."""
        newlines = [0] + [1] * len(self.lines)
        for piece in self.continued:
            newlines[piece] = 0
        return list(map(add, self.offsets, accumulate(newlines)))

    def pieces_around(self, piece: int) -> range:
        """All the pieces of the line that this one belongs to."""
        start, end = piece, piece + 1
        while start in self.continued:
            start -= 1
        while end in self.continued:
            end += 1
        return range(start, end)

    def spans(self) -> Iterator[Span]:
        """The stretches of lines that an excerpt may hold."""
        return self._allowed(0, len(self.lines))

    def blocks(self) -> Iterator[Span]:
        """Runs of lines of about one size, ending at a blank line or a unit's edge nearby."""
        offsets, lines, layout = self.offsets, self.lines, self.layout
        header = bisect_left(self.starts, frame_of(self.text))  # its note says all that it does
        for start, stop in self.spans():
            start = max(start, header)
            while start < stop:
                limit = bisect_left(offsets, offsets[start] + _MAX_BLOCK_CHARS, start + 1, stop)
                end = bisect_left(offsets, offsets[start] + _MIN_BLOCK_CHARS, start + 1, limit)
                edge = bisect_left(layout.edges, end)
                if "" in lines[end - 1 : limit]:
                    end = lines.index("", end - 1) + 1
                elif edge < len(layout.edges) and layout.edges[edge] <= limit:
                    end = layout.edges[edge]
                else:
                    end = (end + limit) // 2 if limit < stop else stop
                end = min(layout.end_of_whole(end), stop)
                if (turn := layout.noise.find(1 - layout.noise[start], start, end)) > 0:
                    end = turn  # noise never shares a block
                yield start, end
                start = end

    def closure(self, start: int, end: int) -> list[Span]:
        """The lines that have to be shown for these to be true. Empty if they cannot be shown."""
        spans = self.layout.closure(start, end)
        if not self.barred:
            return spans
        # A definition whose first line was edited is still current below it.
        needs = (need for need in spans[1:] if need[0] not in self.declarations)
        if any(self.barred.issuperset(range(*need)) for need in needs):
            return []
        return [allowed for span in spans for allowed in self._allowed(*span)]

    def _allowed(self, start: int, end: int) -> Iterator[Span]:
        barred = sorted(self.barred.intersection(range(start, end))) if self.barred else ()
        for stop in (*barred, end):
            if stop > start:
                yield start, stop
            start = stop + 1

    def excerpt(self, kept: bytearray) -> str:
        """The kept lines in order, with each gap marked."""
        rows, end = [], 0
        for start, stop in self.runs(kept):
            number = self.numbers[start] if self.numbers else 0
            if number == 1 and start not in self.continued:
                rows.append("[line 1]")
            elif number or start > end:
                rows.append(gap(line=number) if number else self._gap(end, start))
            rows.append(self.join(start, stop))
            end = stop
        if rows and end < len(self.lines):
            rows.append(self._gap(end, len(self.lines)))
        return "\n".join(rows)

    def _gap(self, start: int, end: int) -> str:
        span = self.starts[start], self.starts[end]
        return counted_gap(self.text, span, self._counted, self._is_excerpt)

    @cached_property
    def _counted(self) -> Counted:
        return counted_in(self.text, self._regions)

    def runs(self, kept: bytearray) -> Iterator[Span]:
        """The passages that the kept lines make."""
        runs: list[Span] = []
        for run in _KEPT_RUN.finditer(kept):
            start, stop = run.span()
            if runs and self._is_slight(runs[-1][1], start):
                start = runs.pop()[0]
            runs.append((start, stop))
        for start, stop in runs:
            numbers = self.numbers[start:stop]
            if numbers and (not numbers[0] or numbers[-1] - numbers[0] != stop - start - 1):
                for line, (above, own) in enumerate(zip(numbers, numbers[1:]), start + 1):
                    if own and (not above or own - above != (line not in self.continued)):
                        yield start, line  # each range of a file gets its own number
                        start = line
            yield start, stop

    def _is_slight(self, start: int, end: int) -> bool:
        """Whether a gap would cost about as much to mark as to fill."""
        size = self.offsets[end] - self.offsets[start] + end - start
        return size <= _SLIGHT_GAP_CHARS and self.barred.isdisjoint(range(start, end))


def keep_lines(kept: bytearray, spans: Iterable[Span]) -> None:
    for start, end in spans:
        kept[start:end] = b"\1" * (end - start)


def _pieces(text: str) -> list[str]:
    return _PIECE.findall(text) if len(text) > _LONG_LINE_CHARS else [text]
