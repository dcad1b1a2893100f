"""One compaction of each run: the scorers beside the simple pruners, at the same budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ctxjev_core import _formats
from ctxjev_core._history.steps import Call, History
from ctxjev_core._jobs.compact import compact_messages
from ctxjev_core._plan.compact.brief import DEFAULT_KEEP, target_for_share
from ctxjev_core._score.table import ScorerChoice
from ctxjev_core._support.options import check_share, check_whole
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core._understand.facts import understand
from ctxjev_core.evaluation.baselines import BASELINES, Baseline
from ctxjev_core.evaluation.cases import MIN_HISTORY_TOKENS, Case, cases_of
from ctxjev_core.evaluation.measures import Estimate, Kept, estimate, grouped, kept
from ctxjev_core.evaluation.runs import distinct_runs

_CUTS = (0.5, 0.75)
_OFFLINE_SCORERS = {name: name for name in ("reuse", "recency", "local")}


@dataclass(frozen=True)
class Retention:
    name: str
    is_baseline: bool
    facts: Estimate | None
    edits: Estimate | None
    verdicts: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    keep: float
    cases: int
    logs: int
    """How many logs were long enough to give a case."""
    pruners: tuple[Retention, ...]
    skipped: Mapping[Path, str]
    """The files that could not be read, each with the cause."""


def evaluate(
    logs: Iterable[Path],
    *,
    keep: float = DEFAULT_KEEP,
    scorers: Callable[[Path], Mapping[str, ScorerChoice]] = lambda log: _OFFLINE_SCORERS,
    min_tokens: int = MIN_HISTORY_TOKENS,
) -> Evaluation:
    """Cuts each run at half and at three quarters, prunes it, and looks at what came next.

    scorers: gives the scorers to compare, by name, for each log.
    min_tokens: the least that a run must hold at a cut.
    """
    check_share(keep=keep)
    check_whole(min_tokens=min_tokens)
    skipped: dict[Path, str] = {}
    found: list[tuple[Path, dict[str, Kept]]] = []
    for log, run in distinct_runs(logs, skipped):
        for case in cases_of(run, _CUTS, min_tokens):
            found.append((log, dict(_replay(case, keep, scorers(log), run.count))))
    groups = grouped(found)
    pruners = tuple(
        Retention(
            name,
            name in BASELINES,
            *(
                estimate([results[name][measure] for results in own] for own in groups)
                for measure in range(len(Kept._fields))
            ),
        )
        for name in (found[0][1] if found else ())
    )
    return Evaluation(keep, len(found), len({log for log, _ in found}), pruners, skipped)


def _replay(
    case: Case, keep: float, scorers: Mapping[str, ScorerChoice], count: CountTokens
) -> Iterator[tuple[str, Kept]]:
    history = _formats.read(case.messages, count_tokens=count)
    older = _older_calls(history)
    known = understand(history).calls
    checks = [call for call in older if known[call].activity.kind == "check"]
    target = target_for_share(history, older, keep)
    for name, scorer in scorers.items():
        result = compact_messages(
            case.messages, target_tokens=target, scorer=scorer, count_tokens=count
        )
        after = _formats.reread(history, result.replacements)
        if result.over_budget:  # no pruner gains by running over
            after = _pruned(after, _older_calls(after), BASELINES["truncation"], target)
        yield name, kept(case, checks, after)
    for name, baseline in BASELINES.items():
        yield name, kept(case, checks, _pruned(history, older, baseline, target))


def _older_calls(history: History) -> list[Call]:
    return [c for c in history.calls if c.round < history.rounds and not c.fixed_because]


def _pruned(history: History, older: list[Call], baseline: Baseline, target: int) -> History:
    """Removed thinking and framing free room too, which a second try hands to the baseline."""

    def fitted(room: int) -> History:
        return _formats.reread(history, _formats.write(history, baseline(history, older, room)))

    room = max(target - history.tokens + sum(call.tokens for call in older), 0)
    first = fitted(room)
    second = fitted(room + int((target - first.tokens) * 0.98))
    return second if second.tokens <= target else first
