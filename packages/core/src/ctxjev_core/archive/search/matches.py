"""Where a query occurs, best first: as it was typed, or else word by word."""

from __future__ import annotations

import heapq
import json
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ctxjev_core._history.cuts import encoded
from ctxjev_core._score.terms import terms
from ctxjev_core.archive.search.sources import Source

_DEFINES = re.compile(rb"\b(?:def|class|func|function|fn|const|type|interface|struct|enum) $")
_NAME = re.compile(r"\w*[\d_]\w*")
# These bound the work on a query that matches everywhere.
_SOURCES = 300
_MATCHES_IN_A_SOURCE = 100
_WINDOWS = 1500
_WORDS = 6
_WINDOW_BYTES = 200
_ENOUGH = 30


class Match(NamedTuple):
    source: Source
    start: int
    end: int


class Matcher:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._lowered = [source.data.lower() for source in sources]

    def exact(self, phrase: str) -> list[Match]:
        """Whole words in the same case come first, then definitions, then the newest."""
        ranked: list[tuple[tuple[int, ...], Match]] = []
        as_typed = {encoded(phrase), _in_json(phrase)}
        for spelling in _spellings(phrase):
            good = 0
            for age in self._holding(spelling):
                source = self._sources[age]
                spans = _spans(self._lowered[age], spelling)
                if len(ranked) >= _SOURCES * 3:  # from here on, only a whole word could win
                    spans = _whole_word_spans(self._lowered[age], spelling)
                grades = sorted((_grade(source.data, *span, as_typed), span) for span in spans)
                for turn, (grade, span) in enumerate(grades[:3]):
                    ranked.append(((*grade, _is_replaced(source), turn, age), Match(source, *span)))
                good += bool(grades) and not grades[0][0][0]
                if good == _SOURCES:
                    break
        return [match for _, match in sorted(ranked, key=lambda pair: pair[0])]

    def loose(self, query: str) -> list[Match]:
        """The stretches that hold the most of the query's words, rare words counting more."""
        words = [_spellings(word) for word in _words(query)]
        present: dict[int, list[tuple[bytes, float]]] = {}
        for spellings in words:
            holders = {age: text for text in spellings for age in self._holding(text)}
            weight = 1 + math.log((len(self._sources) + 1) / (len(holders) + 1))
            for age, text in holders.items():
                present.setdefault(age, []).append((text, weight))
        # One part of a name, such as `item` of `order_item_7`, is no sign of that name.
        is_name = query.isascii() and len(query.split()) == 1
        fewest = len(terms(query)) if is_name else math.ceil(len(words) / 3)
        scored = sorted(self._windows(present, min(fewest, len(words))), key=lambda w: w[0])
        return [match for (score, *_), match in scored if score <= scored[0][0][0] / 2]

    def _windows(
        self, present: dict[int, list[tuple[bytes, float]]], fewest: int
    ) -> Iterator[tuple[tuple[float, int, int], Match]]:
        """Sources are tried from the most promising on, until none can beat what was found."""
        ceilings = sorted((-sum(w for _, w in held), age) for age, held in present.items())
        best: list[float] = []
        budget = _WINDOWS
        for ceiling, age in ceilings:
            if budget <= 0 or (len(best) == _ENOUGH and best[0] >= -ceiling):
                return
            lowered, held, found = self._lowered[age], present[age], {}
            rarest = sorted((text for text, _ in held), key=lowered.count)[:2]
            for start, end in (span for text in rarest for span in _spans(lowered, text)):
                budget -= 1
                left, right = max(start - _WINDOW_BYTES, 0), end + _WINDOW_BYTES
                near = [(_nearest(lowered, text, start, left, right), text, w) for text, w in held]
                if len(near := [word for word in near if word[0] >= 0]) >= fewest:
                    span = min(at for at, _, _ in near), max(at + len(t) for at, t, _ in near)
                    found[span] = sum(weight for _, _, weight in near)
            for span in heapq.nlargest(3, found, key=lambda s: (found[s], s[0] - s[1])):
                (heapq.heappush if len(best) < _ENOUGH else heapq.heappushpop)(best, found[span])
                lines = lowered.count(b"\n", *span)
                yield (-found[span], lines, age), Match(self._sources[age], *span)

    def _holding(self, text: bytes) -> Iterator[int]:
        return (age for age, lowered in enumerate(self._lowered) if text in lowered)


def _words(query: str) -> list[str]:
    """Stems, which match every form of a word, and names and numbers whole."""
    stems = {stem[:-1] if len(stem) > 4 and stem[-1] in "iy" else stem for stem in terms(query)}
    found = stems | {name.lower() for name in _NAME.findall(query) if len(name) > 1}
    return sorted(found, key=lambda word: (-len(word), word))[:_WORDS]


def _spellings(text: str) -> list[bytes]:
    """How it can stand in lowered bytes, where only ASCII has lost its case."""
    cases = {text, text.lower(), text.capitalize(), text.upper()}
    escaped = (json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1])
    return sorted({encoded(spelling).lower() for spelling in (*cases, *escaped)})


def _in_json(text: str) -> bytes:
    return encoded(json.dumps(text, ensure_ascii=False)[1:-1])


def _spans(lowered: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    start = -len(text)
    for _ in range(_MATCHES_IN_A_SOURCE):
        if (start := lowered.find(text, start + len(text))) < 0:
            return
        yield start, start + len(text)


def _whole_word_spans(lowered: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    literal = re.escape(text)
    found = re.finditer(rb"%b(?!\w)(?<!\w%b)" % (literal, literal), lowered)
    return (match.span() for match in islice(found, _MATCHES_IN_A_SOURCE))


def _nearest(lowered: bytes, text: bytes, at: int, left: int, right: int) -> int:
    before, after = lowered.rfind(text, left, at + len(text)), lowered.find(text, at, right)
    return after if before < 0 or 0 <= after - at < at - before else before


def _grade(data: bytes, start: int, end: int, as_typed: set[bytes]) -> tuple[bool, bool, bool]:
    """What is wrong with a match, gravest first."""
    opens = not start or data.endswith((b"\\n", b"\\t"), 0, start)  # JSON's line break too
    edges = (b"" if opens else data[start - 1 : start + 1], data[end - 1 : end + 1])
    in_a_word = any(len(edge) == 2 and edge.replace(b"_", b"a").isalnum() for edge in edges)
    defines = _DEFINES.search(data, max(start - 12, 0), start)
    return in_a_word, data[start:end] not in as_typed, not defines


def _is_replaced(source: Source) -> bool:
    return source.name.startswith("old")
