"""A result or a bulky argument as lines to choose from, and the excerpt that a choice makes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate
from operator import add

from ctxjev_core._history.notes import PREFIX

GAP = "[…]"

_LONG_LINE_CHARS = 500
_PIECE = re.compile(r".{120,240}(?:[,;}>。、，]|\. |\\n)|.{120,240} |.{1,240}", re.DOTALL)
_GUTTER = re.compile(r"\n *[0-9]{1,9}[\t→]")
_GAP = re.compile(r"\[(?:…|(?:… )?line ([0-9]{1,9}))\]")
_KEPT_RUN = re.compile(rb"\x01+")
_GUTTER_TOKENS = 3
_SLIGHT_GAP_CHARS = 40


class Part:
    """Lines, each of which can be kept or cut. A very long line is held as several pieces."""

    def __init__(
        self, name: str, text: str, tokens: int, *, numbered: bool = False, excerpt: bool = False
    ) -> None:
        self.name = name
        self.original = text
        self.text = text
        """The text without its line numbers, which an excerpt gives once for each passage."""
        self.numbers: list[int] = []
        """The line number of each line, or 0; empty if the text has none."""
        self.continued: set[int] = set()
        """The pieces that carry on the line before them."""
        self.barred: set[int] = set()
        """The lines that no excerpt may hold."""
        if numbered and not excerpt:
            tokens = max(tokens - _GUTTER_TOKENS * self._remove_gutter(), tokens // 3)
        self.lines = self.text.split("\n")
        if excerpt:
            self._read_gaps()
        sizes = list(map(len, self.lines))
        if max(sizes) > _LONG_LINE_CHARS:
            self._split_long_lines()
            sizes = list(map(len, self.lines))
        if PREFIX in text:  # quoted, it would read as one of our own notes
            self.barred.update(i for i, line in enumerate(self.lines) if PREFIX in line)
        if not excerpt and ("[…" in text or "[line " in text):
            self.barred.update(i for i, line in enumerate(self.lines) if _GAP.fullmatch(line))
        self.offsets = [0, *accumulate(sizes)]
        """The characters before each line, newlines not counted."""
        self._rate = tokens / (len(self.text) + 1)

    def _remove_gutter(self) -> int:
        padded = "\n" + self.text
        first = _GUTTER.search(padded)
        if not first:
            return 0
        bare, count = _GUTTER.subn("\n", padded)
        number, before = int(first[0][:-1]), padded.count("\n", 0, first.start())
        after = padded.count("\n") - before - count
        last = _GUTTER.match("\n" + padded.rsplit("\n", after + 1)[1])
        if not last or int(last[0][:-1]) != number + count - 1:
            return 0  # several ranges, whose jumps only the numbers show
        self.text = bare[1:]
        self.numbers = [*[0] * before, *range(number, number + count), *[0] * after]
        return count

    def _read_gaps(self) -> None:
        number = 0
        for index, line in enumerate(self.lines):
            if line.startswith("[") and (gap := _GAP.fullmatch(line)):
                self.barred.add(index)
                self.numbers.append(0)
                number = int(gap[1] or 0)
            else:
                self.numbers.append(number)
                number += bool(number)

    def _split_long_lines(self) -> None:
        pieces: list[str] = []
        origins: list[int] = []
        for index, line in enumerate(self.lines):
            split = _PIECE.findall(line) if len(line) > _LONG_LINE_CHARS else [line]
            self.continued.update(range(len(pieces) + 1, len(pieces) + len(split)))
            pieces += split
            origins += [index] * len(split)
        self.lines = pieces
        self.barred = {i for i, origin in enumerate(origins) if origin in self.barred}
        self.numbers = [self.numbers[origin] for origin in origins] if self.numbers else []

    def tokens(self, start: int, end: int) -> float:
        """An estimate for the lines from `start` up to `end`."""
        return (self.offsets[end] - self.offsets[start] + end - start) * self._rate

    def join(self, start: int, end: int) -> str:
        if self.continued.isdisjoint(range(start + 1, end)):
            return "\n".join(self.lines[start:end])
        return self.lines[start] + "".join(
            self.lines[i] if i in self.continued else "\n" + self.lines[i]
            for i in range(start + 1, end)
        )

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

    def spans(self) -> Iterator[tuple[int, int]]:
        """The stretches of lines that an excerpt may hold."""
        start = 0
        for stop in (*sorted(self.barred), len(self.lines)):
            if stop > start:
                yield start, stop
            start = stop + 1

    def excerpt(self, kept: bytearray) -> str:
        """The kept lines in order, with each gap marked."""
        rows, end = [], 0
        for start, stop in self._runs(kept):
            number = self.numbers[start] if self.numbers else 0
            if number:
                from_top = number == 1 and start not in self.continued
                rows.append("[line 1]" if from_top else f"[… line {number}]")
            elif start > end:
                rows.append(GAP)
            rows.append(self.join(start, stop))
            end = stop
        if rows and end < len(self.lines):
            rows.append(GAP)
        return "\n".join(rows)

    def _runs(self, kept: bytearray) -> Iterator[tuple[int, int]]:
        runs: list[tuple[int, int]] = []
        for run in _KEPT_RUN.finditer(kept):
            start, stop = run.span()
            if runs and self._is_slight(runs[-1][1], start):
                start = runs.pop()[0]
            runs.append((start, stop))
        for start, stop in runs:
            if self.numbers and not self.numbers[start]:  # a heading above the numbered lines
                first = next((i for i in range(start, stop) if self.numbers[i]), start)
                if first > start:
                    yield start, first
                    start = first
            yield start, stop

    def _is_slight(self, start: int, end: int) -> bool:
        """Whether a gap would cost about as much to mark as to fill."""
        size = self.offsets[end] - self.offsets[start] + end - start
        return size <= _SLIGHT_GAP_CHARS and self.barred.isdisjoint(range(start, end))
