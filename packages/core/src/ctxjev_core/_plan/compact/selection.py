"""The plan under construction: choices are made one at a time, and the latest can be undone."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ctxjev_core._history.steps import Constraint
from ctxjev_core._plan.compact.candidate import Candidate, State
from ctxjev_core._understand.parts import Part


class _Choice(NamedTuple):
    candidate: Candidate
    state: State
    cost: float
    part: Part | None = None
    start: int = 0
    kept: bytes = b""


class Selection:
    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.room = 0.0
        """The tokens left to spend, by estimate."""
        self.touched: set[Candidate] = set(candidates)
        """The candidates that changed since they were last rendered."""
        self._choices: list[_Choice] = []
        self._bound: dict[int, list[Candidate]] = defaultdict(list)
        for candidate in candidates:
            if candidate.call.constraint is Constraint.WITH_ROUND:
                self._bound[candidate.call.round].append(candidate)

    def _opened_with(self, candidate: Candidate) -> list[Candidate]:
        return (
            self._bound[candidate.call.round]
            if candidate.call.constraint is Constraint.WITH_ROUND
            else [candidate]
        )

    def opening_cost(self, candidate: Candidate) -> float:
        """What it costs to keep a call at all, along with any that are bound to it."""
        if candidate.state != "dropped":
            return 0.0
        return sum(map(_least_cost, self._opened_with(candidate)))

    def open(self, candidate: Candidate) -> None:
        if candidate.state == "dropped":
            for member in self._opened_with(candidate):
                self._record(_Choice(member, member.state, _least_cost(member)))
                member.state = "shortened"

    def take(self, candidate: Candidate, part: Part, start: int, end: int, cost: float) -> None:
        kept = bytes(candidate.kept[part][start:end])
        self._record(_Choice(candidate, candidate.state, cost, part, start, kept))
        candidate.keep(part, start, end)

    def whole_cost(self, candidate: Candidate) -> float:
        opening = self.opening_cost(candidate)
        spent = _least_cost(candidate) if opening else candidate.spent
        return opening + max(candidate.whole_cost - spent, 0.0)

    def take_whole(self, candidate: Candidate) -> None:
        self.open(candidate)
        self._record(_Choice(candidate, candidate.state, self.whole_cost(candidate)))
        candidate.state = "whole"

    def _record(self, choice: _Choice) -> None:
        self._choices.append(choice)
        self.touched.add(choice.candidate)
        choice.candidate.spent += choice.cost
        self.room -= choice.cost

    def settle(self) -> None:
        """Makes the choices so far final."""
        self._choices.clear()

    def give_back(self, tokens: float) -> bool:
        """Undoes the latest choices until about that many tokens are free, if any are left."""
        undid = bool(self._choices)
        while self._choices and (tokens > 0 or self._splits_bound_calls()):
            candidate, state, cost, part, start, kept = self._choices.pop()
            candidate.state = state
            if part:
                candidate.kept[part][start : start + len(kept)] = kept
            self.touched.add(candidate)
            candidate.spent -= cost
            tokens -= cost
        return undid

    def _splits_bound_calls(self) -> bool:
        latest = self._choices[-1].candidate
        return any(member.state == "dropped" for member in self._opened_with(latest))


def _least_cost(candidate: Candidate) -> float:
    return (
        candidate.stub_cost
        if candidate.facts.stale
        else min(candidate.stub_cost, candidate.whole_cost)
    )
