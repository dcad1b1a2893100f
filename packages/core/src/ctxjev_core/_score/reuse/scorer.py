"""Values passages by how likely the agent is to use them again.

Blocks carry the code that is being worked on; single lines keep other likely names in sight.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, repeat
from math import exp, expm1, sqrt

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._history.steps import Call, Step, Text
from ctxjev_core._score.matching import matches
from ctxjev_core._score.reuse.features import BLOCK_FEATURES, Block, Features
from ctxjev_core._score.reuse.focus import Focus
from ctxjev_core._score.reuse.model import (
    Weights,
    block_shares,
    for_phase,
    name_shares,
    shipped_weights,
    shortlist,
)
from ctxjev_core._score.reuse.sources import Source, sources_of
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
from ctxjev_core._understand.units.code import DECLARATION

# What each kind of need counts for. The scale lets a name's weight be a whole number, so that a
# sum over a set, whose order varies, comes out the same every time.
_LINES = 1e12
_NAMES = 1.6e12
_EDITS = 4.5e12
_INFORMING = 2e11
_DISCUSSED = 5e11
_MOST_TRUST, _CODING_TRUST, _LEAST_TRUST = 0.95, 0.85, 0.3
_STEERING = 5e11
_SMOOTHING = 0.2
_SHARPENING = 1.2
_INDEXED_NAMES = 400
# A few lines get less than their share of a block's value, since an edit needs more of it.
_PART_OF_A_BLOCK = 0.5
_STANDS_ALONE = re.compile(
    rf"{DECLARATION.pattern}|(?:import|from|use|using|export|require|include|#{{1,4}}|\|) "
    r"|\s{0,8}(?:public|private|protected|internal|pub) .*[({]"
    r"| {0,3}(?:[-*]|[0-9]+\.) .*[.:`)]$|\s*(?:it|test|describe)\("
)
_ASKED, _SAID, _COPY, _MATCHES = map(BLOCK_FEATURES.index, ("asked", "said", "copy", "matches"))
_MATCH = 8.0
_NOTABLE = 1e12
_SHELL_NOTABLE = 0.1
_OPENING_CHARS = 1500
_FEW_INFORMING = 4.0
_NAMES_IN_CONTEXT = 200
_CALL_TOKENS = 30
# How much text is looked at closely: in rooms, and at least in tokens. More gains next to nothing.
_SURVEY_ROOMS, _LEAST_SURVEY = 1.5, 40_000


class Reuse(Scorer):
    name, needs_goal = "reuse", False

    def __init__(self, weights: Weights | None = None) -> None:
        self._weights = weights

    def score(self, request: ScoreRequest) -> Scores:
        focus = Focus(request)
        weights = for_phase(self._weights or shipped_weights(), focus.phase)
        steering = request.goal.replace(default_goal(request.history), "").strip()
        sources = list(sources_of(request, focus))
        fitted = _trust_in_the_fit(sources)
        if not steering:  # a goal of the caller's can point anywhere
            survey = max(request.room * _SURVEY_ROOMS, _LEAST_SURVEY)
            sources = shortlist(sources, weights, survey, with_services=fitted < _CODING_TRUST)
        features = Features(sources, focus)
        values = _values(features, weights, steering, fitted)
        shares = name_shares(features, weights).items()
        names = {name: int(_NAMES * share) for name, share in shares}
        valuation = Valuation(defaultdict(list), {}, names)
        for block, value in zip(features.blocks, values):
            call, part = sources[block.source].facts.call, features.parts[block.source]
            terms = tuple(filter(names.__contains__, block.names))
            passage = ValuedLines(part, block.start, block.end, value, terms)
            if part.name:
                valuation.passages[call].append(passage)
            else:
                valuation.stubs[call] = passage
        relevance = _relevance(request, valuation)
        for call, passage in chain(_index(features, names, values), _notable(features, 1 - fitted)):
            valuation.passages[call].append(passage)
        return Scores(relevance, valuation=valuation)


def _trust_in_the_fit(sources: list[Source]) -> float:
    """The fit is mostly on coding, so it counts for less among the replies of services."""
    services = sum(len(s.text) for s in sources if s.kind == "other" and s.name == OUTPUT)
    share = services / (sum(len(source.text) for source in sources) or 1)
    return _MOST_TRUST - (_MOST_TRUST - _LEAST_TRUST) * share**2


def _values(features: Features, weights: Weights, steering: str, fitted: float) -> list[float]:
    """Each block's worth: the sum of its shares of each kind of need."""
    blocks, parts = features.blocks, features.parts
    needs = zip(
        block_shares(features, weights, "lines"),
        _smoothed(blocks, block_shares(features, weights, "edits")),
        _informing(features),
        _discussed(features),
    )
    values = [
        fitted * (_LINES * line + _EDITS * edit)
        + (1 - fitted) * (_INFORMING * informing + _DISCUSSED * discussed)
        for line, edit, informing, discussed in needs
    ]
    if steering:  # no fit on past runs can weigh it
        matched = matches((parts[b.source].join(b.start, b.end) for b in blocks), steering)
        total = sum(match**2 for match in matched) or 1.0
        values = [value + _STEERING * match**2 / total for value, match in zip(values, matched)]

    def is_idle(block: Block) -> bool:
        part = parts[block.source]
        return bool(block.row[_COPY] or (part.name and part.layout.noise[block.start]))

    return [1.0 if is_idle(block) else 1 + value for block, value in zip(blocks, values)]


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
    The receipt for a service's action, such as a booking, stays fresh.
    """
    shares = []
    for block in features.blocks:
        source, part = features.sources[block.source], features.parts[block.source]
        share = 0.0
        if part.name == OUTPUT and (source.kind == "other" or source.row.failed):
            at_end = source.row.failed and block.end == len(part.lines)
            depth = 0 if at_end else part.offsets[block.start]
            is_receipt = source.facts.activity.acts and not source.row.failed
            fresh = 1.0 if is_receipt else exp(-source.row.age / 2 - source.row.turns)
            share = fresh / (1 + depth / _OPENING_CHARS)
        shares.append(share)
    return _shared_out(shares)


def _discussed(features: Features) -> list[float]:
    """The record in a reply or a page that the conversation is now about, however old it is."""
    shares = [
        expm1(block.row[_ASKED] + block.row[_SAID] / 2) ** 2 + _MATCH * block.row[_MATCHES] ** 4
        if features.sources[block.source].kind == "other"
        else 0.0
        for block in features.blocks
    ]
    return _shared_out(shares)


def _notable(features: Features, weight: float) -> Iterator[tuple[Call, ValuedLines]]:
    """The lines that stand out, such as a log's errors, fade more slowly than the rest."""
    for source, part in zip(features.sources, features.parts):
        if source.name == OUTPUT and source.kind in ("other", "shell"):
            worth = (
                _NOTABLE
                * weight
                * (1 if source.kind == "other" else _SHELL_NOTABLE)
                * exp(-source.row.age - source.row.turns)
            )
            for place, (start, end) in enumerate(part.layout.notable, 1):
                yield source.facts.call, ValuedLines(part, start, end, worth / place)


def _index(
    features: Features, names: dict[bytes, int], values: list[float]
) -> Iterator[tuple[Call, ValuedLines]]:
    """For each likely name, one place that shows it, from the best block that has one.

    A row of a listing, an import or a signature makes sense alone. Any other line needs its
    neighbours, which only the likeliest names are worth.
    """
    ranked = sorted(names, key=names.__getitem__, reverse=True)
    wanted = set(ranked[: max(_INDEXED_NAMES, len(names) // 4)])
    likeliest = set(ranked[:_NAMES_IN_CONTEXT])
    for index in sorted(range(len(values)), key=values.__getitem__, reverse=True):
        block = features.blocks[index]
        source, part = features.sources[block.source], features.parts[block.source]
        found = wanted.intersection(block.names)
        if not (found and part.name) or block.end - block.start == 1 or values[index] == 1:
            continue
        is_listing = source.kind in ("search", "shell") and not part.continued
        rows = list(enumerate(part.lines[block.start : block.end], block.start))
        for name in sorted(found):
            if name not in wanted:  # an earlier name's lines show it too
                continue
            spelled = name.decode()
            showing = [line for line, row in rows if spelled in row]
            alone = [
                line for line in showing if is_listing or _STANDS_ALONE.match(part.lines[line])
            ]
            if not (alone or (showing and name in likeliest)):
                continue
            if source.kind == "other" and "://" in part.lines[showing[0]]:
                continue  # an address says nothing without the text that it heads
            places = [(line, line + 1) for line in alone] or [
                (max(line - 1, block.start), min(line + 2, block.end)) for line in showing
            ]
            start, end = min(places, key=lambda place: part.tokens(*place))
            share = part.tokens(start, end) / (part.tokens(block.start, block.end) + 1)
            held = names.keys() & words_in(part.join(start, end))
            wanted -= held
            value = values[index] * share * _PART_OF_A_BLOCK
            yield source.facts.call, ValuedLines(part, start, end, value, held)


def _relevance(request: ScoreRequest, valuation: Valuation) -> list[float]:
    """Calls rank by value per token. Of texts, the user's always matter and the others fade."""

    def density(call: Call) -> float:
        stub = [valuation.stubs[call]] if call in valuation.stubs else []
        passages = [*valuation.passages[call], *stub]
        held = set().union(*(passage.terms for passage in passages))
        value = sum(p.value for p in passages) + sum(map(valuation.weights.get, held, repeat(0)))
        return value / sqrt(call.tokens + _CALL_TOKENS)

    calls = [step for step in request.steps if isinstance(step, Call)]
    ranks: dict[Step, float] = dict(zip(calls, percentiles([density(call) for call in calls])))
    places = percentiles(range(len(request.steps)))
    return [
        (place if step.role == "assistant" else 1.0) if isinstance(step, Text) else ranks[step]
        for step, place in zip(request.steps, places)
    ]
