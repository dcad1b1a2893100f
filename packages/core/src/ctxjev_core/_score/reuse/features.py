"""The history as blocks of lines and the names in them, each with its features."""

from __future__ import annotations

import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from math import log, log1p
from typing import NamedTuple

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._score.matching import matches
from ctxjev_core._score.reuse.focus import HALF_LIVES, Focus, Phase
from ctxjev_core._score.reuse.places import NOWHERE, PLACE_FEATURES, Places
from ctxjev_core._score.reuse.sources import Source
from ctxjev_core._score.reuse.words import Sieve, words_in
from ctxjev_core._understand.ledger import file_name
from ctxjev_core._understand.parts import Part

BLOCK_FEATURES = (
    *("chars", "count", "novelty", "copy", "first", "last", "depth", "place"),
    *("names", "variety", "names_squared", "echoes", "matches", "remarked", "briefed"),
    *(*PLACE_FEATURES, *HALF_LIVES),
)
NONE_FEATURES = ("none", "blocks", *Phase._fields)
"""Of the history as a whole, for the chance that no block holds the need."""
NAME_FEATURES = (
    *("mass", "spread", "typed", "typed_age", "ever_typed", "length", "digits", "dashed"),
    *(
        "snake",
        "capital",
        "dotted",
        "topical",
        "file",
        "declared",
        "sources",
        "hashlike",
        "humps",
        *(f"name_{channel}" for channel in HALF_LIVES),
    ),
)

_COPY_CHARS = 20
_PLAIN_WORD_PULL = 0.3
# A word's pull in all channels is packed into one integer, so that one sum adds them all up.
_CHANNELS = struct.Struct(f"<{len(HALF_LIVES)}I")
_PULL_STEPS = 300
_NO_PULL = (0.0,) * len(HALF_LIVES)
_SYLLABLE = re.compile(rb"[A-Za-z][a-z]{3,}")
_HASH = re.compile(rb"[0-9a-f-]+")
_DIGIT = re.compile(rb"[0-9]")


class Block(NamedTuple):
    source: int
    start: int
    end: int
    names: tuple[bytes, ...]
    """Its distinctive names that no lasting text holds."""
    row: tuple[float, ...]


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
    for start, end in part.blocks() if part.name else [(0, len(part.lines))]:
        lines = part.lines[start:end]
        fresh = sum(map(len, set(lines) - seen))
        is_telling = not part.name or (fresh and not part.layout.noise[start])
        words = words_in("\n".join(lines)) if is_telling else set()
        readings.append(_Reading(start, end, fresh, len(words), sieve(words)))
    seen.update(part.lines)
    return readings


class Features:
    """The blocks of these sources, newest source first, each with a row of `BLOCK_FEATURES`."""

    def __init__(self, sources: list[Source], focus: Focus) -> None:
        self._focus, self.sources = focus, sources
        self.parts = [s.facts.part(s.name) if s.name else Part("", s.text, 0) for s in sources]
        lasting = "\n".join(focus.lasting)
        sieve = Sieve(chain.from_iterable(focus.heat.values()))
        seen = set(lasting.split("\n"))
        readings = [_read(part, sieve, seen) for part in self.parts]
        telling = (reading.words for own in readings for reading in own)
        self._spread = Counter(chain.from_iterable(telling))
        self._names = sieve.names - words_in(lasting)
        self._file_names = words_in(" ".join(focus.files))
        recent = (
            w for c in ("asked", "said", "sought") for w, h in focus.heat[c].items() if h > 0.5
        )
        self._topics = set(map(bytes.lower, _SYLLABLE.findall(b" ".join(recent))))
        declarations = (part.lines[line] for part in self.parts for line in part.declarations)
        self._declared = words_in(" ".join(line.partition("(")[0] for line in declarations))
        held = ({word for reading in own for word in reading.words} for own in readings)
        self._sources = Counter(chain.from_iterable(held))
        uses = Counter(chain.from_iterable(part.lines for part in self.parts))
        repeated = ((line, n - 1) for line, n in uses.items() if n > 1)
        self._echoes = {line: n for line, n in repeated if len(line.strip()) >= _COPY_CHARS}
        self._typed: Counter[bytes] = Counter()
        self._typed_age: dict[bytes, int] = {}
        self._pulls = self._pulls_of(sieve.names, sum(map(len, readings)))
        self._briefings: dict[str, dict[bytes, int]] = {}
        self.blocks: list[Block] = []
        kinds = ("other",) if focus.has_edited else ("other", "read", "search")
        # The request points to a service's answers, and until the first edit to code.
        matched = zip(
            self._matches(readings, focus.request, lambda source: source.kind in kinds),
            self._matches(readings, focus.briefing.latest_remarks, lambda source: source.file_row),
        )
        for index, own in enumerate(readings):
            self._add_blocks(index, own, matched)

    def _matches(
        self, readings: list[list[_Reading]], request: str, applies: Callable[[Source], object]
    ) -> list[float]:
        texts = (
            part.join(reading.start, reading.end) if applies(source) else ""
            for source, part, own in zip(self.sources, self.parts, readings)
            for reading in own
        )
        return [match**0.5 for match in matches(texts, request)]

    def _briefed(self, source: Source) -> dict[bytes, int]:
        """The words that the briefing ties to the source's file, weighted by how rare each is."""
        name = file_name(source.facts.activity.paths[0]) if source.file_row else ""
        if name not in self._briefings:
            words = self._focus.briefing.words_near(name) & self._pulls.keys()
            self._briefings[name] = {
                word: int(_PULL_STEPS / self._spread[word] ** 0.5) for word in words
            }
        return self._briefings[name]

    def _pulls_of(self, names: set[bytes], blocks: int) -> dict[bytes, int]:
        """What each word that came up lately adds to a block that holds it: more if it is rare."""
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

    def _add_blocks(
        self,
        index: int,
        readings: list[_Reading],
        matched: Iterator[tuple[float, float]],
    ) -> None:
        source, part = self.sources[index], self.parts[index]
        lines, offsets = part.lines, part.offsets
        is_typed = part.name != OUTPUT
        places = Places(source, part, self._focus) if source.file_row else None
        briefed, total = self._briefed(source), len(readings)
        for place, (start, end, fresh, variety, words) in enumerate(readings):
            chars = offsets[end] - offsets[start]
            names = tuple(filter(self._names.__contains__, words))
            pull = sum(filter(None, map(self._pulls.get, words)))
            nearness = sum(filter(None, map(briefed.get, words))) if briefed else 0
            echoes = sum(filter(None, map(self._echoes.get, lines[start:end])))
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
                log1p(len(names)) ** 2,
                log1p(echoes),
                *next(matched),
                log1p(nearness / _PULL_STEPS),
                *(places.row(start, end) if places else NOWHERE),
                *(_strengths(pull) if pull else _NO_PULL),
            )
            self.blocks.append(Block(index, start, end, names, row))
            if is_typed and names:
                self._typed.update(names)
                for name in names:
                    self._typed_age.setdefault(name, self._focus.age[source.facts.call])

    @property
    def none_row(self) -> tuple[float, ...]:
        return 1.0, log1p(len(self.blocks)), *self._focus.phase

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
            name in self._declared,
            log(self._sources[name]),
            _HASH.fullmatch(name) is not None,
            log1p(len(_SYLLABLE.findall(name))),
            *[heat.get(name, 0.0) for heat in self._focus.heat.values()],
        )


def _strengths(pull: int) -> list[float]:
    steps = _CHANNELS.unpack(pull.to_bytes(_CHANNELS.size, "little"))
    return [log1p(step / 100) for step in steps]
