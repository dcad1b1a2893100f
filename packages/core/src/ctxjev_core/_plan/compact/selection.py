"""The plan under construction: choices are made one at a time, and the latest can be undone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ctxjev_core._plan.compact.candidate import Candidate, State
from ctxjev_core._understand.parts import Part, keep_lines
from ctxjev_core._understand.units.region import Span


class _Change(NamedTuple):
    """What a choice did to one candidate, with its state and lines from before."""

    candidate: Candidate
    state: State
    cost: float
    part: Part | None = None
    lines: tuple[tuple[int, bytes], ...] = ()


class Selection:
    """`round_costs` has what stays with a round's first call that does: narration and thinking."""

    def __init__(self, candidates: list[Candidate], round_costs: Mapping[int, int]) -> None:
        self.candidates = candidates
        self.by_call = {candidate.call: candidate for candidate in candidates}
        self.room = 0.0
        """The tokens left to spend, by estimate."""
        self.touched: set[Candidate] = set(candidates)
        """The candidates that changed since they were last rendered."""
        self.open_rounds: Counter[int] = Counter()
        self._round_costs = round_costs
        self._choices: list[list[_Change]] = []

    def _opened_with(self, candidate: Candidate) -> list[Candidate]:
        group = [candidate]
        for member in group:
            for other in map(self.by_call.__getitem__, member.companions):
                if other.state == "dropped" and other not in group:
                    group.append(other)
        return group

    def _round_cost(self, number: int) -> int:
        return 0 if self.open_rounds[number] else self._round_costs.get(number, 0)

    def opening_cost(self, candidate: Candidate) -> float:
        """What it adds to keep a call at all, with its companions, in place of their traces."""
        if candidate.state != "dropped":
            return 0.0
        if not candidate.companions:
            return self._round_cost(candidate.call.round) + candidate.cost_to_stay
        group = self._opened_with(candidate)
        rounds = sum(map(self._round_cost, {member.call.round for member in group}))
        return rounds + sum(member.cost_to_stay for member in group)

    def open(self, candidate: Candidate) -> None:
        if candidate.state != "dropped":
            return
        changes = []
        for member in self._opened_with(candidate):
            cost = member.cost_to_stay + self._round_cost(member.call.round)
            changes.append(_Change(member, "dropped", cost))
            self.open_rounds[member.call.round] += 1
            member.state = "shortened"
        self._record(changes)

    def take(self, candidate: Candidate, part: Part, spans: list[Span], cost: float) -> None:
        kept = candidate.lines_of(part)
        before = tuple((start, bytes(kept[start:end])) for start, end in spans)
        self._record([_Change(candidate, candidate.state, cost, part, before)])
        keep_lines(kept, spans)
        candidate.spent += cost

    def whole_cost(self, candidate: Candidate) -> float:
        """What it adds to keep a call as it is."""
        if candidate.state == "whole":
            return 0.0
        rest = candidate.whole_cost - candidate.stub_cost - candidate.spent
        return self.opening_cost(candidate) + max(rest, 0.0)

    def take_whole(self, candidate: Candidate) -> None:
        self.open(candidate)
        self._record([_Change(candidate, candidate.state, self.whole_cost(candidate))])
        candidate.state = "whole"

    def _record(self, changes: list[_Change]) -> None:
        if changes:
            self._choices.append(changes)
        for change in changes:
            self.touched.add(change.candidate)
            self.room -= change.cost

    def settle(self) -> None:
        """Makes the choices so far final."""
        self._choices.clear()

    def give_back(self, tokens: float) -> bool:
        """Undoes the latest choices until about that many tokens are free, if any are left."""
        undid = bool(self._choices)
        while self._choices and tokens > 0:
            for candidate, state, cost, part, lines in self._choices.pop():
                candidate.state = state
                self.open_rounds[candidate.call.round] -= state == "dropped"
                if part:
                    candidate.spent -= cost
                    for start, kept in lines:
                        candidate.kept[part][start : start + len(kept)] = kept
                self.touched.add(candidate)
                tokens -= cost
        return undid
