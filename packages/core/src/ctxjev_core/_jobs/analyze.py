"""`analyze_history`: read and score, and change nothing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.entry_list import EntryList, entry_to_json
from ctxjev_core._formats.reading import format_of
from ctxjev_core._history.steps import Entry, History
from ctxjev_core._plan.prune.verdicts import (
    DEFAULT_POLICY,
    PruneDecision,
    PruningPolicy,
    Savings,
    decide,
    savings_of,
)
from ctxjev_core._score.entries import conversation, entry_of, size_of, timestamp_of
from ctxjev_core._score.scorer import ScoreRequest, Scores, Usage
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._support.waiting import Work, awaitable, blocking, wait
from ctxjev_core._understand.speech import default_goal
from ctxjev_core.errors import FormatError, OptionError


@dataclass(frozen=True)
class Analysis:
    decisions: tuple[PruneDecision, ...] = field(repr=False)
    sizes: tuple[int, ...] = field(repr=False)
    """The tokens of each entry, at full size."""
    savings: Savings
    goal: str
    format: str
    scorer: str
    usage: Usage
    notices: tuple[str, ...]
    _task: ScoreRequest = field(repr=False, compare=False)
    _scores: Scores = field(repr=False, compare=False)

    @property
    def entries(self) -> list[Entry]:
        """Made on first use, since masking and excerpting take longer than some scorers do."""
        return self._task.entries


def analyzed(
    history: History, goal: str | None, scorer: ScorerChoice, policy: PruningPolicy
) -> Work[Analysis]:
    if goal is not None and not isinstance(goal, str):
        raise OptionError(f"goal must be text, not {type(goal).__name__}")
    if not isinstance(policy, PruningPolicy):
        raise OptionError(f"policy must be a PruningPolicy, not {type(policy).__name__}")
    chosen, steps = scorer_for(scorer), conversation(history)
    task = ScoreRequest(history, (goal or "").strip() or default_goal(history), steps, "prune")
    if steps and not task.goal and chosen.needs_goal:
        raise OptionError(f"the {chosen.name} scorer needs a goal, and no user text gives one")
    scores = (yield from wait(chosen.score(task))) if steps else Scores(())
    timestamps = [timestamp_of(history, step) for step in steps]
    decisions = decide([step.id for step in steps], timestamps, scores, policy)
    sizes = tuple(size_of(history, step) for step in steps)
    return Analysis(
        decisions=decisions,
        sizes=sizes,
        savings=savings_of(sizes, [decision.action for decision in decisions]),
        goal=task.goal,
        format=history.format,
        scorer=chosen.name,
        usage=scores.usage,
        notices=scores.notices,
        _task=task,
        _scores=scores,
    )


def analyzing(
    messages: Messages,
    goal: str | None = None,
    *,
    scorer: ScorerChoice = "recency",
    policy: PruningPolicy = DEFAULT_POLICY,
    count_tokens: Callable[[str], int] | None = None,
) -> Work[Analysis]:
    """Give a verdict on every entry of a history in any format, with totals and Jev's usage."""
    history = _formats.read(_as_json(messages), count_tokens=count_tokens)
    return (yield from analyzed(history, goal, scorer, policy))


analyze_history = blocking(analyzing, "analyze_history")
aanalyze_history = awaitable(analyzing, "aanalyze_history")


def messages_to_entries(messages: Messages) -> list[Entry]:
    """One masked excerpt for each text, and one for each tool call with its result."""
    history = _formats.read(messages)
    return [entry_of(history, step) for step in conversation(history)]


def is_entry_list(messages: Messages) -> bool:
    """Whether this is ctxjev's own format, and not a provider's messages."""
    given = _as_json(messages)
    plain = list(map(_formats.plain, _formats.message_list(given)))
    return isinstance(format_of(given, plain), EntryList)


def read_entries(entries: Sequence[Any]) -> History:
    if not isinstance(entries, (list, tuple)):
        raise FormatError(f"entries must be a list, not {type(entries).__name__}")
    return _formats.read({"entries": _as_json(entries)})


def _as_json(messages: Messages) -> Messages:
    if not isinstance(messages, (list, tuple)):
        return messages
    return [entry_to_json(item) if isinstance(item, Entry) else item for item in messages]
