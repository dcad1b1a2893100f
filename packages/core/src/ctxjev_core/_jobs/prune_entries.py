"""Scoring and pruning a plain list of entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Union

from ctxjev_core._history.steps import Action, Entry, History, Replacements, replace_messages
from ctxjev_core._jobs.analyze import analyzed, read_entries
from ctxjev_core._plan.prune.verdicts import (
    DEFAULT_POLICY,
    PruneDecision,
    PruningPolicy,
    Savings,
    ScoredEntry,
    savings_of,
)
from ctxjev_core._score.entries import size_of
from ctxjev_core._score.scorer import RECENCY_WEIGHT, blend
from ctxjev_core._score.table import ScorerChoice
from ctxjev_core._support.options import check_whole
from ctxjev_core._support.waiting import Work, awaitable, blocking
from ctxjev_core.errors import OptionError

Entries = Sequence[Union[Entry, Mapping[str, Any]]]
"""`Entry` objects, or their JSON form with its camelCase keys."""


@dataclass(frozen=True)
class KeptEntryDrops:
    """The ids of the entries that stay although their verdict is drop, by reason."""

    first_user_entry: tuple[str, ...]
    last_entries: tuple[str, ...]


@dataclass(frozen=True)
class PrunedEntries:
    entries: list[Any] = field(repr=False)
    """Those that stay, as the objects that came in."""
    removed: tuple[str, ...]
    kept_drops: KeptEntryDrops
    saved_tokens: int
    first_user_entry_removed: bool
    first_entry_removed_without_user_entry: bool
    """With no user entry to protect, the first entry went. It often states the task."""
    replacements: Replacements = field(repr=False)
    """`None` for the index of each removed entry."""


def _scoring(
    entries: Entries,
    goal: str | None = None,
    *,
    scorer: ScorerChoice = "recency",
    recency_weight: float = RECENCY_WEIGHT,
) -> Work[list[ScoredEntry]]:
    """Score each entry. With `local`, relevance is the share of the goal's terms, not its rank."""
    policy = PruningPolicy(recency_weight=recency_weight)
    analysis = yield from analyzed(read_entries(entries), goal, scorer, policy)
    measures = analysis._scores.unranked or analysis._scores.relevance
    return [
        ScoredEntry(d.entry_id, measure, d.recency, blend(measure, d.recency, recency_weight))
        for d, measure in zip(analysis.decisions, measures)
    ]


def _deciding(
    entries: Entries,
    goal: str | None = None,
    *,
    scorer: ScorerChoice = "recency",
    policy: PruningPolicy = DEFAULT_POLICY,
) -> Work[list[PruneDecision]]:
    """Give each entry a verdict: keep, summarize or drop. `prune_entries` applies them."""
    analysis = yield from analyzed(read_entries(entries), goal, scorer, policy)
    return list(analysis.decisions)


score_entries = blocking(_scoring, "score_entries")
ascore_entries = awaitable(_scoring, "ascore_entries")
prune_context = blocking(_deciding, "prune_context")
aprune_context = awaitable(_deciding, "aprune_context")


def summarize_savings(entries: Entries, decisions: Iterable[PruneDecision]) -> Savings:
    """Count the entries and tokens under each verdict."""
    history = read_entries(entries)
    sizes = [size_of(history, step) for step in history.steps]
    return savings_of(sizes, _actions(history, decisions))


def prune_entries(
    entries: Entries,
    decisions: Iterable[PruneDecision],
    *,
    protect_first_user_entry: bool = True,
    protect_last: int = 2,
) -> PrunedEntries:
    """Remove the entries whose verdict is drop, but for the first user entry and the last few."""
    check_whole(protect_last=protect_last)
    history = read_entries(entries)
    roles = [entry["role"] for entry in history.messages]
    first_user = roles.index("user") if "user" in roles else None
    first, last, removed = [], [], []
    for step, action in zip(history.steps, _actions(history, decisions)):
        if action != "drop":
            continue
        if protect_first_user_entry and step.message == first_user:
            first.append(step.id)
        elif step.message >= len(roles) - protect_last:
            last.append(step.id)
        else:
            removed.append(step)
    replacements: Replacements = dict.fromkeys(step.message for step in removed)
    return PrunedEntries(
        entries=replace_messages(entries, replacements),
        removed=tuple(step.id for step in removed),
        kept_drops=KeptEntryDrops(tuple(first), tuple(last)),
        saved_tokens=sum(size_of(history, step) for step in removed),
        first_user_entry_removed=first_user in replacements,
        first_entry_removed_without_user_entry=first_user is None and 0 in replacements,
        replacements=replacements,
    )


def _actions(history: History, decisions: Iterable[PruneDecision]) -> list[Action]:
    try:
        by_id = {decision.entry_id: decision.action for decision in decisions}
        return [by_id[step.id] for step in history.steps]
    except (AttributeError, TypeError):
        raise OptionError("decisions must be what prune_context returned") from None
    except KeyError as error:
        raise OptionError(f"there is no decision for the entry {error}") from None
