"""Whether retention lasts: each compaction of a long session, judged by what came after it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import fmean

from ctxjev_core._loop.compactor import DEFAULT_TRIGGER
from ctxjev_core._score.table import ScorerChoice
from ctxjev_core._support.options import check_whole
from ctxjev_core.evaluation.measures import Estimate, estimate, grouped
from ctxjev_core.evaluation.runs import distinct_runs
from ctxjev_core.evaluation.session import BASELINE, OURS, Request, Session

_PERIODS = ((1, 2), (3, 5), (6, 10), (11, 20), (21, None))


@dataclass(frozen=True)
class Period:
    """The compactions from number `first` to `last` of every session. `None` is no end."""

    first: int
    last: int | None
    compactions: int
    facts: Estimate | None
    edits: Estimate | None
    prompts: Estimate | None
    """The share of the user's short prompts, from the whole session so far, that stayed."""
    size_after: float | None
    """The mean, as a share of the trigger."""
    requests: int
    requests_over_trigger: int


@dataclass(frozen=True)
class LongRetention:
    name: str
    is_baseline: bool
    overall: Period
    periods: tuple[Period, ...]


@dataclass(frozen=True)
class LongSessions:
    trigger_tokens: int
    sessions: int
    """How many passed the trigger."""
    pruners: tuple[LongRetention, ...]
    """ctxjev and truncation; empty if no session passed the trigger."""
    facts_searched: int
    """How many of the facts that ctxjev missed were searched for, each as its own query."""
    facts_found: int
    skipped: Mapping[Path, str]
    """The files that could not be read, each with the cause."""


def evaluate_long_sessions(
    logs: Iterable[Path],
    *,
    trigger_tokens: int = DEFAULT_TRIGGER,
    scorer: Callable[[Path], ScorerChoice] = lambda folder: "reuse",
    searches: int = 10,
) -> LongSessions:
    """Plays runs back to back through a default `Compactor`, and through truncation beside it.

    logs: those that follow each other and share a folder make one session.
    scorer: gives the scorer for a folder's session.
    searches: the most missed facts to search for in each session.
    """
    check_whole(trigger_tokens=trigger_tokens, searches=searches)
    skipped: dict[Path, str] = {}
    requests: list[Request] = []
    found: list[bool] = []
    sessions = 0
    for session in _played(logs, trigger_tokens, scorer, skipped):
        sessions += bool(session.requests)
        requests += session.requests
        found += session.searched(searches)
    pruners = tuple(
        _retention(name, [request for request in requests if request.pruner == name])
        for name in ((OURS, BASELINE) if requests else ())
    )
    return LongSessions(trigger_tokens, sessions, pruners, len(found), sum(found), skipped)


def _played(
    logs: Iterable[Path],
    trigger_tokens: int,
    scorer: Callable[[Path], ScorerChoice],
    skipped: dict[Path, str],
) -> Iterator[Session]:
    for folder, in_folder in groupby(logs, lambda log: log.parent):
        session = Session(trigger_tokens, scorer(folder))
        # A session counts tokens for itself.
        for _, latest_first in groupby(distinct_runs(in_folder, skipped, len), itemgetter(0)):
            for log, run in reversed(list(latest_first)):
                session.play(log, run)
        yield session


def _retention(name: str, requests: Sequence[Request]) -> LongRetention:
    periods = (_period(requests, *numbers) for numbers in _PERIODS)
    reached = tuple(period for period in periods if period.requests)
    return LongRetention(name, name == BASELINE, _period(requests, 1, None), reached)


def _period(requests: Sequence[Request], first: int, last: int | None) -> Period:
    """A request that is over the trigger before any compaction counts towards the first."""
    later = (each for each in requests if max(each.compactions, 1) >= first)
    own = [each for each in later if last is None or each.compactions <= last]
    compacted = [(each.log, each.compacted) for each in own if each.compacted]
    groups = grouped(compacted)
    return Period(
        first,
        last,
        len(compacted),
        facts=estimate([each.facts for each in group] for group in groups),
        edits=estimate([each.edits for each in group] for group in groups),
        prompts=estimate([each.prompts for each in group] for group in groups),
        size_after=fmean(each.size for _, each in compacted) if compacted else None,
        requests=len(own),
        requests_over_trigger=sum(each.is_over_trigger for each in own),
    )
