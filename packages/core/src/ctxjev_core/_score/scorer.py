"""What a scorer is given and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from ctxjev_core._history.steps import Action, Call, Entry, History, Step
from ctxjev_core._score.entries import conversation, entry_of, masked, timestamp_of
from ctxjev_core._support.text import clip
from ctxjev_core._understand.facts import Facts, understand
from ctxjev_core._understand.parts import Part

DROP_BELOW = 0.3
SUMMARIZE_BELOW = 0.6
RECENCY_WEIGHT = 0.1

_LATEST_ENTRIES = 8
_LATEST_CHARS = 200


@dataclass(eq=False)
class ScoreRequest:
    """What a scorer is asked."""

    history: History
    goal: str
    steps: Sequence[Step]
    """What to score, in order: the calls that `compact` may cut, or every entry for `prune`."""
    planner: Literal["compact", "prune"]
    room: float = inf
    """About how many tokens of these steps can stay. A scorer may skip what cannot win."""
    leaving: Collection[Step] = ()
    """The texts that are being folded away."""
    known: Facts | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry_of(self.history, step) for step in self.steps]

    @cached_property
    def latest(self) -> list[Entry]:
        """What the agent is doing now: the history's newest entries, masked and short."""
        history = self.history
        steps = sorted(conversation(history), key=lambda step: timestamp_of(history, step))
        entries = (masked(entry_of(history, step)) for step in steps[-_LATEST_ENTRIES:])
        return [replace(entry, content=clip(entry.content, _LATEST_CHARS)) for entry in entries]

    @cached_property
    def facts(self) -> Facts:
        return self.known or understand(self.history)


@dataclass(frozen=True)
class Usage:
    """What a remote scorer reported, summed over its requests."""

    input_tokens: int = 0
    output_tokens: int = 0
    requests: int = 0
    cost_usd: float = 0.0


class ValuedLines(NamedTuple):
    """Lines `start` up to `end` of a part. Passages may overlap."""

    part: Part
    start: int
    end: int
    value: float
    terms: Collection[bytes] = ()
    """Each adds its weight to the first kept passage that holds it, and nothing to the next."""


class Valuation(NamedTuple):
    passages: dict[Call, list[ValuedLines]]
    stubs: dict[Call, ValuedLines]
    """What comes with keeping a call at all: the arguments that are never left out."""
    weights: dict[bytes, int]


@dataclass(frozen=True)
class Scores:
    relevance: Sequence[float]
    """From 0 to 1, for each step of the request."""
    tiers: Sequence[Action] | None = None
    """The scorer's own verdicts for `compact`; otherwise thresholds on `relevance` give them."""
    valuation: Valuation | None = None
    usage: Usage = Usage()
    notices: tuple[str, ...] = ()
    """What the user should be told, a line each."""
    unranked: Sequence[float] | None = None
    """Where `relevance` is a rank, the measure from 0 to 1 that was ranked."""


class Scorer(ABC):
    name: str
    needs_goal = True
    judges = False
    """Whether its scores are verdicts on relevance, and not just an order."""
    decides_alone = False
    """Whether its tiers stand as they are when `compact` is given no budget."""

    @abstractmethod
    def score(self, request: ScoreRequest) -> Scores | Awaitable[Scores]: ...


def blend(relevance: float, recency: float, weight: float) -> float:
    return relevance * (1 - weight) + recency * weight


def action_for(
    score: float, drop_below: float = DROP_BELOW, summarize_below: float = SUMMARIZE_BELOW
) -> Action:
    return "drop" if score < drop_below else "summarize" if score < summarize_below else "keep"


def percentiles(values: Sequence[float]) -> list[float]:
    """Each value's rank from 0 to 1, ties sharing their mean rank."""
    if len(values) == 1:
        return [1.0]
    first: dict[float, int] = {}
    last: dict[float, int] = {}
    for rank, value in enumerate(sorted(values)):
        first.setdefault(value, rank)
        last[value] = rank
    return [(first[value] + last[value]) / 2 / (len(values) - 1) for value in values]
