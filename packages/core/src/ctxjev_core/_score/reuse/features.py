"""The history as blocks of lines and the names in them, each with its features."""

from __future__ import annotations

import re
import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from math import log, log1p
from typing import NamedTuple

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._score.reuse.focus import HALF_LIVES, NEVER, Focus
from ctxjev_core._score.reuse.sources import Source, sources_of
from ctxjev_core._score.reuse.words import Sieve, words_in
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._understand.parts import Part

BLOCK_FEATURES = (
    *("chars", "count", "novelty", "copy", "first", "last", "depth", "place"),
    *("names", "variety", "near_edit", *HALF_LIVES),
)
NAME_FEATURES = (
    *("mass", "spread", "typed", "typed_age", "ever_typed", "length", "digits", "dashed"),
    *(
        "snake",
        "capital",
        "dotted",
        "topical",
        "file",
        *(f"name_{channel}" for channel in HALF_LIVES),
    ),
)

_MIN_BLOCK_CHARS = 340
_MAX_BLOCK_CHARS = 880
_COPY_CHARS = 20
_NEAR_LINES = 15
_PLAIN_WORD_PULL = 0.3
# A word's pull in all channels is packed into one integer, so that one sum adds them all up.
_CHANNELS = struct.Struct(f"<{len(HALF_LIVES)}I")
_PULL_STEPS = 300
_NO_PULL = (0.0,) * len(HALF_LIVES)
_SYLLABLE = re.compile(rb"[A-Za-z][a-z]{3,}")
_DIGIT = re.compile(rb"[0-9]")


class Block(NamedTuple):
    source: int
    start: int
    end: int
    names: tuple[bytes, ...]
    """Its distinctive names that no lasting text holds."""
    row: tuple[float, ...]


def spans_of(part: Part) -> Iterator[tuple[int, int]]:
    """Runs of lines of about one size, ending at a blank line where one is near."""
    offsets, lines = part.offsets, part.lines
    for start, stop in part.spans():
        while start < stop:
            limit = bisect_left(offsets, offsets[start] + _MAX_BLOCK_CHARS, start + 1, stop)
            end = bisect_left(offsets, offsets[start] + _MIN_BLOCK_CHARS, start + 1, limit)
            if "" in lines[end - 1 : limit]:
                end = lines.index("", end - 1) + 1
            else:
                end = (end + limit) // 2 if limit < stop else stop
            yield start, end
            start = end


class _Reading(NamedTuple):
    start: int
    end: int
    fresh: int
    """The characters in lines that no newer text repeats."""
    variety: int
    words: tuple[bytes, ...]


def _read(part: Part, sieve: Sieve, seen: set[str]) -> list[_Reading]:
    """To be asked newest first. A block that a newer one repeats is left to that one."""
    readings = []
    for start, end in spans_of(part) if part.name else [(0, len(part.lines))]:
        lines = part.lines[start:end]
        fresh = sum(map(len, set(lines) - seen))
        words = words_in("\n".join(lines)) if fresh or not part.name else set()
        readings.append(_Reading(start, end, fresh, len(words), sieve(words)))
    seen.update(part.lines)
    return readings


class Features:
    def __init__(self, task: ScoreRequest) -> None:
        self._focus = focus = Focus(task)
        self.sources: list[Source] = list(sources_of(task, focus))
        lasting = "\n".join(focus.lasting)
        sieve = Sieve(chain.from_iterable(focus.heat.values()))
        seen = set(lasting.split("\n"))
        readings = [_read(source.part, sieve, seen) for source in self.sources]
        telling = (reading.words for own in readings for reading in own)
        self._spread = Counter(chain.from_iterable(telling))
        self._names = sieve.names - words_in(lasting)
        self._file_names = words_in(" ".join(focus.files))
        recent = (
            w for c in ("asked", "said", "sought") for w, h in focus.heat[c].items() if h > 0.5
        )
        self._topics = set(map(bytes.lower, _SYLLABLE.findall(b" ".join(recent))))
        self._typed: Counter[bytes] = Counter()
        self._typed_age: dict[bytes, int] = {}
        pulls = self._pulls(sieve.names, sum(map(len, readings)))
        self.blocks: list[Block] = []
        for index, own in enumerate(readings):
            self._add_blocks(index, own, pulls)

    def _pulls(self, names: set[bytes], blocks: int) -> dict[bytes, int]:
        """A word in play pulls on the blocks that hold it, the harder the rarer it is."""
        spread, common = self._spread, 10 + blocks / 20
        heats = self._focus.heat.values()
        heard = spread.keys() & chain.from_iterable(heats)
        rare = [word for word in heard if spread[word] < common]
        strengths = {
            word: _PULL_STEPS * (1 if word in names else _PLAIN_WORD_PULL) / spread[word] ** 0.5
            for word in rare
        }
        pulls = dict.fromkeys(rare, 0)
        for place, heat in enumerate(heats):
            for word in strengths.keys() & heat.keys():
                pulls[word] += int(heat[word] * strengths[word]) << 32 * place
        return pulls

    def _add_blocks(self, index: int, readings: list[_Reading], pulls: dict[bytes, int]) -> None:
        source = self.sources[index]
        lines, offsets = source.part.lines, source.part.offsets
        edited = [-NEVER, *sorted(source.part.barred), len(lines) + NEVER]
        is_typed = source.part.name != OUTPUT
        total = len(readings)
        for place, (start, end, fresh, variety, words) in enumerate(readings):
            chars = offsets[end] - offsets[start]
            names = tuple(filter(self._names.__contains__, words))
            pull = sum(filter(None, map(pulls.get, words)))
            after = bisect_left(edited, end)
            row = (
                log1p(chars),
                log(end - start),
                log((fresh + 5) / (chars + 5)),
                fresh < _COPY_CHARS,
                place == 0,
                place == total - 1,
                log1p(place),
                place / total,
                log1p(len(names)),
                log1p(variety),
                0.5 ** (min(abs(start - edited[after - 1]), edited[after] - end) / _NEAR_LINES),
                *(_strengths(pull) if pull else _NO_PULL),
            )
            self.blocks.append(Block(index, start, end, names, row))
            if is_typed and names:
                self._typed.update(names)
                for name in names:
                    self._typed_age.setdefault(name, self._focus.age[source.call])

    def name_row(self, name: bytes, mass: float) -> tuple[float, ...]:
        """`mass` is the chance, going by its blocks alone, that it is the next name needed."""
        typed = self._typed.get(name, 0)
        return (
            log(mass + 1e-12),
            log(self._spread[name]),
            log1p(typed),
            log1p(self._typed_age[name]) if typed else 0.0,
            typed > 0,
            log(len(name)),
            _DIGIT.search(name) is not None,
            b"-" in name,
            b"_" in name,
            name[:1].isupper(),
            b"." in name,
            len(self._topics.intersection(map(bytes.lower, _SYLLABLE.findall(name)))) ** 0.5,
            name in self._file_names,
            *[heat.get(name, 0.0) for heat in self._focus.heat.values()],
        )


def _strengths(pull: int) -> list[float]:
    steps = _CHANNELS.unpack(pull.to_bytes(_CHANNELS.size, "little"))
    return [log1p(step / 100) for step in steps]
