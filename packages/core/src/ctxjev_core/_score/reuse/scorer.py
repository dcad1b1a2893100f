"""Values passages by how likely the agent is to use them again.

Blocks carry the code that is being worked on; single lines keep other likely names in sight.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, repeat
from math import exp, expm1, sqrt

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._history.steps import Call, Step, Text
from ctxjev_core._score.reuse.features import BLOCK_FEATURES, Block, Features
from ctxjev_core._score.reuse.model import Weights, block_shares, name_shares, shipped_weights
from ctxjev_core._score.reuse.words import words_in
from ctxjev_core._score.scorer import (
    Scorer,
    ScoreRequest,
    Scores,
    Valuation,
    ValuedLines,
    percentiles,
)
from ctxjev_core._understand.speech import default_goal

# What each kind of need counts for. The scale lets a name's weight be a whole number, so that a
# sum over a set, whose order varies, comes out the same every time.
_LINES = 1e12
_NAMES = 1e12
_EDITS = 1e12
_INFORMING = 5e10
_DISCUSSED = 1e11
_STEERING = 5e11
_SMOOTHING = 0.25
_SHARPENING = 1.5
_INDEXED_NAMES = 250
_ASKED, _SAID, _COPY = map(BLOCK_FEATURES.index, ("asked", "said", "copy"))
_OPENING_CHARS = 1500
_FEW_INFORMING = 4.0
_NAMES_IN_CONTEXT = 80
_CALL_TOKENS = 30
_DECLARATION = re.compile(
    r"\s{0,4}(?:(?:export|pub|public|async|default) )*"
    r"(?:def|func|function|fn|class|interface|type|struct|enum|trait)\b|(?:export )?const |#{1,3} "
)


class Reuse(Scorer):
    name, needs_goal = "reuse", False

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights

    def score(self, task: ScoreRequest) -> Scores:
        weights, features = self._weights or shipped_weights(), Features(task)
        lines = block_shares(features, weights["lines"])
        edits = _smoothed(features.blocks, block_shares(features, weights["edits"]))
        needs = zip(features.blocks, lines, edits, _informing(features), _discussed(features))
        values = [
            1.0
            if block.row[_COPY]
            else 1 + _LINES * line + _EDITS * edit + _INFORMING * informing + _DISCUSSED * discussed
            for block, line, edit, informing, discussed in needs
        ]
        if steering := task.goal.replace(default_goal(task.history), "").strip():
            values = [v + _STEERING * s for v, s in zip(values, _steered(features, steering))]
        names = {
            name: int(_NAMES * share) for name, share in name_shares(features, weights).items()
        }
        valuation = Valuation(defaultdict(list), {}, names)
        for block, value in zip(features.blocks, values):
            source = features.sources[block.source]
            passage = ValuedLines(
                source.part,
                block.start,
                block.end,
                value,
                tuple(filter(names.__contains__, block.names)),
            )
            if source.part.name:
                valuation.passages[source.call].append(passage)
            else:
                valuation.stubs[source.call] = passage
        relevance = _relevance(task, valuation)
        for call, passage in _index(features, names, values):
            valuation.passages[call].append(passage)
        return Scores(relevance, valuation=valuation)


def _smoothed(blocks: list[Block], shares: list[float]) -> list[float]:
    """An edit needs its text unbroken, so a likely block lifts its neighbours, and a few good
    places count for more than many doubtful ones."""
    smoothed = list(shares)
    for index, (one, other) in enumerate(zip(blocks, blocks[1:])):
        if one.source == other.source and one.end == other.start:
            flow = (shares[index + 1] - shares[index]) * _SMOOTHING
            smoothed[index] += flow
            smoothed[index + 1] -= flow
    peaks = [share**_SHARPENING for share in smoothed]
    scale = sum(smoothed) / (sum(peaks) or 1.0)
    return [peak * scale for peak in peaks]


def _shared_out(shares: list[float]) -> list[float]:
    """Scaled to sum to 1 at most, so that a few weak claims do not get the whole."""
    total = max(sum(shares), _FEW_INFORMING)
    return [share / total for share in shares]


def _informing(features: Features) -> list[float]:
    """Errors, reports and replies inform the agent without being retyped, so no fit sees their use.

    Each is worth most while it is fresh, and at its start; an error also at its end.
    """
    shares = []
    for block in features.blocks:
        source = features.sources[block.source]
        share = 0.0
        if source.part.name == OUTPUT and (source.kind == "other" or source.row.failed):
            at_end = source.row.failed and block.end == len(source.part.lines)
            depth = 0 if at_end else source.part.offsets[block.start]
            share = exp(-source.row.age / 2 - source.row.turns) / (1 + depth / _OPENING_CHARS)
        shares.append(share)
    return _shared_out(shares)


def _discussed(features: Features) -> list[float]:
    """The record in a reply or a page that the conversation is now about, however old it is."""
    shares = [
        expm1(block.row[_ASKED] + block.row[_SAID] / 2) ** 2
        if features.sources[block.source].kind == "other"
        else 0.0
        for block in features.blocks
    ]
    return _shared_out(shares)


def _steered(features: Features, goal: str) -> list[float]:
    """Each block's share of a goal that the caller gave, which no fit on past runs can weigh."""
    from ctxjev_core._score.terms import terms

    wanted = sorted(terms(goal), key=lambda term: (-len(term), term))[:40]
    sources = features.sources
    texts = (sources[b.source].part.join(b.start, b.end).lower() for b in features.blocks)
    found = [[term for term in wanted if term in text] for text in texts]
    spread = Counter(chain.from_iterable(found))
    matches = [sum(spread[term] ** -0.5 for term in held) ** 2 for held in found]
    total = sum(matches) or 1.0
    return [match / total for match in matches]


def _index(
    features: Features, names: dict[bytes, int], values: list[float]
) -> Iterator[tuple[Call, ValuedLines]]:
    """For each likely name, one place that shows it, from the best block that has one.

    A row of a listing or a declaration makes sense alone. Any other line needs its neighbours,
    which only the likeliest names are worth.
    """
    ranked = sorted(names, key=names.__getitem__, reverse=True)
    wanted = set(ranked[: max(_INDEXED_NAMES, len(names) // 4)])
    likeliest = set(ranked[:_NAMES_IN_CONTEXT])
    listings = [
        kind in ("search", "shell") and not part.continued and "\n@@ " not in part.text
        for _, part, kind, *_ in features.sources
    ]
    for index in sorted(range(len(values)), key=values.__getitem__, reverse=True):
        block = features.blocks[index]
        source, found = features.sources[block.source], wanted.intersection(block.names)
        part = source.part
        if not found or not part.name or block.end - block.start == 1:
            continue
        is_listing = listings[block.source]
        urgent = [name.decode() for name in found & likeliest]
        spelled = [name.decode() for name in found]
        rows = part.lines[block.start : block.end]
        showing = {
            line for name in spelled for line, row in enumerate(rows, block.start) if name in row
        }
        for line in sorted(showing):
            text = part.lines[line]
            if is_listing or _DECLARATION.match(text):
                start, end = line, line + 1
            elif urgent and any(name in text for name in urgent):
                start, end = max(line - 1, block.start), min(line + 2, block.end)
            else:
                continue
            words = words_in(part.join(start, end))
            if not wanted.isdisjoint(words):
                wanted -= words
                yield source.call, ValuedLines(part, start, end, 0, names.keys() & words)


def _relevance(task: ScoreRequest, valuation: Valuation) -> list[float]:
    """Calls rank by value per token. Of texts, the user's always matter and the others fade."""

    def density(call: Call) -> float:
        stub = [valuation.stubs[call]] if call in valuation.stubs else []
        passages = [*valuation.passages[call], *stub]
        held = set().union(*(passage.terms for passage in passages))
        value = sum(p.value for p in passages) + sum(map(valuation.weights.get, held, repeat(0)))
        return value / sqrt(call.tokens + _CALL_TOKENS)

    calls = [step for step in task.steps if isinstance(step, Call)]
    ranks: dict[Step, float] = dict(zip(calls, percentiles([density(call) for call in calls])))
    places = percentiles(range(len(task.steps)))
    return [
        (place if step.role == "assistant" else 1.0) if isinstance(step, Text) else ranks[step]
        for step, place in zip(task.steps, places)
    ]
