"""Spending the room that the rules leave: on valued passages, or on calls in order of rank."""

from __future__ import annotations

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import count, repeat
from typing import Optional

from ctxjev_core._history.steps import Action
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._score.scorer import Valuation, ValuedLines
from ctxjev_core._understand.parts import Part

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
    """Takes what adds most value per token, so that what was read five times is paid for once."""

    def __init__(self, selection: Selection, valuation: Valuation) -> None:
        self._selection = selection
        self._weights = dict(valuation.weights)
        self._stubs = valuation.stubs
        self._order = count()
        self._passages = {
            candidate: [
                p for p in valuation.passages.get(candidate.call, ()) if p.part in candidate.kept
            ]
            for candidate in selection.candidates
            if candidate.state != "whole"
        }
        self._offers: list[_Offer] = []
        for candidate in selection.candidates:
            if candidate.state != "dropped":
                self._cover(self._stubs.get(candidate.call))
        for candidate in self._passages:
            if candidate.state != "dropped":
                self._offer_passages(candidate)
            else:
                self._offer(self._bundle_rate(candidate), candidate, None)

    def _offer(self, rate: float, candidate: Candidate, passage: ValuedLines | None) -> None:
        heapq.heappush(self._offers, (-rate, next(self._order), candidate, passage))

    def _cover(self, passage: ValuedLines | None) -> None:
        for term in passage.terms if passage else ():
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
        stub, cost = self._stubs.get(candidate.call), self._selection.opening_cost(candidate)
        value = self._value(stub) if stub else 0.0
        best = value / cost
        ceiling = float("inf") if candidate.facts.stale else self._selection.whole_cost(candidate)
        for gain, price in offers:
            value, cost = value + gain, cost + price
            rate = value / min(cost, ceiling)
            if rate < best:
                break
            best = rate
        return best

    def __call__(self) -> None:
        selection, offers = self._selection, self._offers
        misfits: list[_Offer] = []
        while offers and len(misfits) < _MAX_MISFITS:
            offer = heapq.heappop(offers)
            promised, _, candidate, passage = offer
            if passage is None:
                cost = selection.opening_cost(candidate)
                rate = self._bundle_rate(candidate) if cost else -promised
            else:
                cost = self._cost(candidate, passage)
                rate = self._value(passage) / (cost + _PASSAGE_TOLL) if cost else -promised
            if rate < -promised * _STILL_GOOD:
                self._offer(rate, candidate, passage)
            elif cost > selection.room:
                misfits.append(offer)
            elif passage is None:
                selection.open(candidate)
                self._cover(self._stubs.get(candidate.call))
                self._offer_passages(candidate)
            else:
                selection.open(candidate)
                selection.take(candidate, passage.part, passage.start, passage.end, cost)
                self._cover(passage)
        if not offers:
            _restore_whole(selection)
        for offer in misfits:
            heapq.heappush(offers, offer)

    def _cost(self, candidate: Candidate, passage: ValuedLines) -> float:
        cost = candidate.cost_of(passage.part, passage.start, passage.end)
        if candidate.state == "dropped":  # its opening was undone
            return cost + self._selection.opening_cost(candidate)
        return cost if candidate.facts.stale else min(cost, self._selection.whole_cost(candidate))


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
                self._take_ends(
                    candidate, candidate.spent - candidate.stub_cost + self._selection.room
                )

    def _take_most(self, candidate: Candidate) -> None:
        if self._selection.whole_cost(candidate) > self._selection.room:
            self._take_ends(candidate, _BRIEF_TOKENS)
        elif candidate.facts.stale:
            self._take_ends(candidate, 2 * candidate.whole_cost)
        elif candidate.state != "whole":
            self._selection.take_whole(candidate)

    def _take_ends(self, candidate: Candidate, tokens: float) -> None:
        selection = self._selection
        if candidate.state == "whole" or selection.opening_cost(candidate) >= selection.room:
            return
        selection.open(candidate)
        total = sum(part.tokens(0, len(part.lines)) for part in candidate.parts) + 1
        for part in candidate.parts:
            for start, end in _ends(part, tokens / total):
                cost = candidate.cost_of(part, start, end)
                if 0 < cost <= selection.room:
                    selection.take(candidate, part, start, end, cost)


def _ends(part: Part, share: float) -> list[tuple[int, int]]:
    """The head and the tail that together make up about that share of a part."""
    offsets, size = part.offsets, part.offsets[-1]
    share = min(max(share, 0.0), 2.0) * 0.95
    head = bisect_right(offsets, size * share * _HEAD_SHARE) - 1
    tail = max(head, bisect_left(offsets, size - size * share * (1 - _HEAD_SHARE)))
    spans = list(part.spans())
    ends = [(a, min(b, head)) for a, b in spans] + [(max(a, tail), b) for a, b in spans]
    return [(start, end) for start, end in ends if start < end]


def _restore_whole(selection: Selection) -> None:
    """With room to spare, calls come back as they were, newest first.

    Replaced code comes back only if all that follows it does, its replacement included.
    """
    unbroken = True
    for candidate in reversed(selection.candidates):
        if candidate.state != "whole":
            if selection.whole_cost(candidate) <= selection.room and (
                unbroken or not candidate.facts.stale
            ):
                selection.take_whole(candidate)
            else:
                unbroken = False
