"""From relevance to a verdict for each entry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ctxjev_core._history.steps import Action
from ctxjev_core._score.scorer import (
    DROP_BELOW,
    RECENCY_WEIGHT,
    SUMMARIZE_BELOW,
    Scores,
    action_for,
    blend,
    percentiles,
)
from ctxjev_core._support.options import check_share
from ctxjev_core.errors import OptionError


@dataclass(frozen=True)
class PruningPolicy:
    drop_below: float = DROP_BELOW
    summarize_below: float = SUMMARIZE_BELOW
    recency_weight: float = RECENCY_WEIGHT
    """The share of the combined score that comes from the timestamp."""

    def __post_init__(self) -> None:
        check_share(**vars(self))
        if None in vars(self).values():
            raise OptionError("a policy's values must be numbers from 0 to 1, not None")
        if self.drop_below > self.summarize_below:
            raise OptionError(
                f"the drop threshold ({self.drop_below}) may not exceed "
                f"the summarize threshold ({self.summarize_below})"
            )


DEFAULT_POLICY = PruningPolicy()


@dataclass(frozen=True)
class ScoredEntry:
    entry_id: str
    relevance: float
    recency: float
    """From 0 for the earliest timestamp to 1 for the latest."""
    combined_score: float


@dataclass(frozen=True)
class PruneDecision(ScoredEntry):
    action: Action
    """The verdict. An entry that is protected stays, whatever its verdict."""
    tied: bool = False
    """Whether every entry had the same relevance, so that its position decided."""


@dataclass(frozen=True)
class Savings:
    """A count of verdicts, before any protection."""

    total_entries: int
    kept_entries: int
    dropped_entries: int
    summarized_entries: int
    total_tokens: int
    dropped_tokens: int
    summarizable_tokens: int


def decide(
    ids: Sequence[str], timestamps: Sequence[Any], scores: Scores, policy: PruningPolicy
) -> tuple[PruneDecision, ...]:
    earliest = min(timestamps, default=0)
    span = max(timestamps, default=0) - earliest
    shown = ranked = scores.relevance
    tied = False
    if scores.unranked and len(set(scores.unranked)) == 1:
        # Equal ranks would put everything in the middle, and so drop nothing.
        shown, ranked, tied = scores.unranked, percentiles(range(len(ids))), True
    decisions = []
    for entry_id, timestamp, relevance, rank in zip(ids, timestamps, shown, ranked):
        recency = (timestamp - earliest) / span if span else 1.0
        score = blend(rank, recency, policy.recency_weight)
        action = action_for(score, policy.drop_below, policy.summarize_below)
        decisions.append(PruneDecision(entry_id, relevance, recency, score, action, tied))
    return tuple(decisions)


def savings_of(sizes: Sequence[int], actions: Sequence[Action]) -> Savings:
    def tokens(wanted: Action) -> int:
        return sum(size for size, action in zip(sizes, actions) if action == wanted)

    return Savings(
        total_entries=len(actions),
        kept_entries=actions.count("keep"),
        dropped_entries=actions.count("drop"),
        summarized_entries=actions.count("summarize"),
        total_tokens=sum(sizes),
        dropped_tokens=tokens("drop"),
        summarizable_tokens=tokens("summarize"),
    )
