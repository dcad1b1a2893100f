"""Spending the room that the rules leave: by the value of passages, by rank, or in equal shares."""

from __future__ import annotations

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import count, repeat
from math import inf
from typing import Optional

from ctxjev_core._history.steps import Action
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._score.matching import by_interest
from ctxjev_core._score.scorer import Valuation, ValuedLines
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.units.region import Span

_BRIEF_TOKENS = 100
_HEAD_SHARE = 0.6
_MAX_MISFITS = 40
# In tokens. Each passage also costs the reader some attention, which keeps scraps out.
_PASSAGE_TOLL = 3
# An offer is worked out again when its turn comes, and taken if it has not lost more than this.
_STILL_GOOD = 0.9

_Offer = tuple[float, int, Candidate, Optional[ValuedLines]]
"""The negated value per token, a tie-breaker, and a passage or else the call as a bundle."""


class ByValue:
    """Takes what adds most value per token. A name adds its value only the first time."""

    def __init__(self, selection: Selection, valuation: Valuation) -> None:
        self._selection = selection
        self._weights = dict(valuation.weights)
        self._order = count()
        self._passages: dict[Candidate, list[ValuedLines]] = {}
        self._given: dict[Candidate, list[ValuedLines]] = {}
        """What comes with keeping each call at all."""
        self._offers: list[_Offer] = []
        for candidate in selection.candidates:
            valued, stub = (
                valuation.passages.get(candidate.call, ()),
                valuation.stubs.get(candidate.call),
            )
            self._passages[candidate] = [p for p in valued if candidate.can_quote(p.part)]
            given = [p for p in valued if not candidate.can_quote(p.part)]
            self._given[candidate] = [*given, stub] if stub else given
            if candidate.state != "dropped":
                self._cover(self._given[candidate])
        for candidate in selection.candidates:
            if candidate.state == "dropped":
                self._offer(self._bundle_rate(candidate), candidate, None)
            elif candidate.state != "whole":
                self._offer_passages(candidate)

    def _offer(self, rate: float, candidate: Candidate, passage: ValuedLines | None) -> None:
        heapq.heappush(self._offers, (-rate, next(self._order), candidate, passage))

    def _cover(self, passages: Sequence[ValuedLines]) -> None:
        for passage in passages:
            for term in passage.terms:
                self._weights.pop(term, None)

    def _offer_passages(self, candidate: Candidate) -> None:
        for passage in self._passages[candidate]:
            cost = passage.part.tokens(passage.start, passage.end)
            self._offer(self._value(passage) / (cost + _PASSAGE_TOLL), candidate, passage)

    def _value(self, passage: ValuedLines) -> float:
        return passage.value + sum(map(self._weights.get, passage.terms, repeat(0)))

    def _bundle_rate(self, candidate: Candidate) -> float:
        """A call has to earn its own place: the best rate of its stub with its best passages."""
        offers = [
            (self._value(p), p.part.tokens(p.start, p.end) + _PASSAGE_TOLL)
            for p in self._passages[candidate]
        ]
        offers.sort(key=lambda offer: offer[1] / (offer[0] + 1e-12))
        value = sum(map(self._value, self._given[candidate]))
        cost = max(self._selection.opening_cost(candidate), 1.0)
        best = value / cost
        for gain, price in offers:
            value, cost = value + gain, cost + price
            if value / cost < best:
                break
            best = value / cost
        return best

    def __call__(self) -> None:
        selection, offers = self._selection, self._offers
        misfits: list[_Offer] = []
        while offers and len(misfits) < _MAX_MISFITS:
            offer = heapq.heappop(offers)
            promised, _, candidate, passage = offer
            cost, spans = selection.opening_cost(candidate), []
            if passage is None:
                rate = self._bundle_rate(candidate) if cost else -promised
            elif spans := passage.part.closure(passage.start, passage.end):
                cost += (price := self._price(candidate, passage.part, spans))
                rate = self._value(passage) / (cost + _PASSAGE_TOLL) if cost else -promised
            else:
                continue
            if rate < -promised * _STILL_GOOD:
                self._offer(rate, candidate, passage)
            elif cost > selection.room:
                misfits.append(offer)
            elif passage is None:
                selection.open(candidate)
                self._cover(self._given[candidate])
                self._offer_passages(candidate)
            else:
                selection.open(candidate)
                selection.take(candidate, passage.part, spans, price)
                self._cover([passage])
        if not offers:
            _restore_whole(selection)
        for offer in misfits:
            heapq.heappush(offers, offer)

    def _price(self, candidate: Candidate, part: Part, spans: list[Span]) -> float:
        """No more than the rest of the call, which then stays as it is."""
        cost = candidate.cost_of(part, spans)
        rest = candidate.whole_cost - candidate.stub_cost - candidate.spent
        return cost if candidate.facts.stale else min(cost, max(rest, 0.0))


class ByRank:
    """For scores of whole calls: room goes by tier, and within a tier by rank."""

    def __init__(
        self, selection: Selection, scores: Sequence[float], tiers: Sequence[Action]
    ) -> None:
        self._selection = selection
        self._tiers: dict[Action, list[Candidate]] = {"keep": [], "summarize": [], "drop": []}
        for index in sorted(range(len(scores)), key=lambda i: (scores[i], i), reverse=True):
            self._tiers[tiers[index]].append(selection.candidates[index])

    def as_judged(self) -> None:
        for candidate in self._tiers["keep"]:
            self._take_most(candidate)
        for candidate in self._tiers["summarize"]:
            self._take_ends(candidate, _BRIEF_TOKENS)

    def __call__(self) -> None:
        self.as_judged()
        for candidate in (*self._tiers["summarize"], *self._tiers["drop"]):
            self._take_most(candidate)
        _restore_whole(self._selection)
        for candidates in self._tiers.values():
            for candidate in candidates:
                self._take_ends(candidate, candidate.spent + self._selection.room)

    def _take_most(self, candidate: Candidate) -> None:
        if self._selection.whole_cost(candidate) > self._selection.room:
            self._take_ends(candidate, _BRIEF_TOKENS)
        elif candidate.facts.stale:
            self._take_ends(candidate, inf)
        elif candidate.state != "whole":
            self._selection.take_whole(candidate)

    def _take_ends(self, candidate: Candidate, tokens: float) -> None:
        selection, facts = self._selection, candidate.facts
        if candidate.state == "whole" or selection.opening_cost(candidate) >= selection.room:
            return
        selection.open(candidate)
        parts = [part for part in map(facts.part, facts.texts) if candidate.can_quote(part)]
        total = sum(part.tokens(0, len(part.lines)) for part in parts) + 1
        for part in parts:
            for end in (*part.layout.notable[:1], *_ends(part, tokens / total)):
                spans = part.closure(*end)
                if 0 < (cost := candidate.cost_of(part, spans)) <= selection.room:
                    selection.take(candidate, part, spans, cost)


class InEqualShares:
    """For the newest results: the one that has least so far gets its next best passage."""

    def __init__(self, selection: Selection, newest: list[Candidate], goal: str) -> None:
        self._selection = selection
        self._waiting = {c: by_interest(c.facts.part(), goal)[::-1] for c in newest}

    def __call__(self) -> None:
        selection = self._selection
        waiting = {c: list(spans) for c, spans in self._waiting.items() if c.state != "whole"}
        for candidate in sorted(waiting, key=selection.whole_cost):
            if selection.whole_cost(candidate) <= selection.room / len(waiting):
                selection.take_whole(candidate)
                del waiting[candidate]
        queue = [(candidate.spent, candidate.facts.index, candidate) for candidate in waiting]
        heapq.heapify(queue)
        while queue:
            _, index, candidate = heapq.heappop(queue)
            if waiting[candidate]:
                part = candidate.facts.part()
                spans = part.closure(*waiting[candidate].pop())
                if 0 < (cost := candidate.cost_of(part, spans)) <= selection.room:
                    selection.take(candidate, part, spans, cost)
                heapq.heappush(queue, (candidate.spent, index, candidate))


def _ends(part: Part, share: float) -> list[Span]:
    """The head and the tail that together make up about that share of a part."""
    offsets, size = part.offsets, part.offsets[-1]
    share = min(max(share, 0.0), 2.0) * 0.95
    head = bisect_right(offsets, size * share * _HEAD_SHARE) - 1
    tail = max(head, bisect_left(offsets, size - size * share * (1 - _HEAD_SHARE)))
    # In blocks, so that units which do not fit leave room for those that do.
    blocks = list(part.blocks())
    ends = [(a, min(b, head)) for a, b in blocks] + [(max(a, tail), b) for a, b in blocks[::-1]]
    return [(start, end) for start, end in ends if start < end]


def _restore_whole(selection: Selection) -> None:
    """With room to spare, calls that are not out of date come back whole, newest first."""
    for candidate in reversed(selection.candidates):
        is_current = candidate.state != "whole" and not candidate.facts.stale
        if is_current and selection.whole_cost(candidate) <= selection.room:
            selection.take_whole(candidate)
