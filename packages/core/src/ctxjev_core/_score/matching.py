"""How well texts match a request, by the rare words that they share with it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from ctxjev_core._score.terms import terms
from ctxjev_core._support.text import unescaped
from ctxjev_core._understand.parts import Part, keep_lines
from ctxjev_core._understand.units.region import Span

_MOST_TERMS = 40
_TAIL_WEIGHT = 0.6
_MATCH_WEIGHT = 3


def matches(texts: Iterable[str], request: str) -> list[float]:
    """From 0 to 1 for each text: its share of the weight of the request's words that occur."""
    wanted = sorted(terms(request), key=lambda term: (-len(term), term))[:_MOST_TERMS]
    found = [_held(wanted, unescaped(text).lower()) if text and wanted else [] for text in texts]
    weights = {term: uses**-0.5 for term, uses in Counter(chain.from_iterable(found)).items()}
    total = sum(weights.values()) or 1.0
    return [sum(map(weights.__getitem__, held)) / total for held in found]


def _held(wanted: list[str], text: str) -> list[str]:
    return list(filter(text.__contains__, wanted))


def by_interest(part: Part, request: str, sought: re.Pattern[str] | None = None) -> list[Span]:
    """A text's passages, best first, where no scorer has valued them.

    First come the lines that hold `sought`, and those that stand out. Then the blocks that match
    the request, and those nearest to either end.
    """
    blocks = [block for block in part.blocks() if not all(part.layout.noise[slice(*block)])]
    matched = matches((part.join(*block) for block in blocks), request)
    interest = {
        block: _MATCH_WEIGHT * match**2 + max(1 / (place + 1), _TAIL_WEIGHT / (len(blocks) - place))
        for place, (block, match) in enumerate(zip(blocks, matched))
    }
    lines = [(i, i + 1) for i, line in enumerate(part.lines) if sought and sought.search(line)]
    return [*lines, *part.layout.notable, *sorted(blocks, key=interest.__getitem__, reverse=True)]


def lines_within(part: Part, passages: Iterable[Span], tokens: float) -> bytearray:
    """Marks the lines of as many of the passages as fit, with all that they need."""
    kept = bytearray(len(part.lines))
    for passage in passages:
        spans = part.closure(*passage)
        if (cost := part.cost_of(kept, spans)) <= tokens:
            tokens -= cost
            keep_lines(kept, spans)
    return kept
