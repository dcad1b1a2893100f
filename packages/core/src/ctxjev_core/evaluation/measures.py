"""The three measures of retention, which only count together, and their intervals."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

from ctxjev_core._history.steps import Call, History
from ctxjev_core.evaluation.cases import Case, shown_in

_ENDING = re.compile(r"\b(?:ok|pass(?:ed)?|fail(?:ed)?|errors?|built|code -?[0-9]+)\b", re.I)
_ENDING_LINES = 3
_RESAMPLES = 1000
_ENOUGH_FOLDERS = 5

T = TypeVar("T")


class Kept(NamedTuple):
    """Shares from 0 to 1; `None` where a case has nothing of the kind to keep."""

    facts: float | None
    edits: float | None
    verdicts: float | None


@dataclass(frozen=True)
class Estimate:
    """A mean over cases, with its 95% interval."""

    mean: float
    low: float
    high: float
    cases: int


def kept(case: Case, checks: list[Call], after: History) -> Kept:
    shown = shown_in(after)
    facts, edits = share_in(shown, case.facts), share_in(shown, case.edits)
    return Kept(facts, edits, _verdict_kept(checks, after))


def share_in(shown: str, needed: Collection[str]) -> float | None:
    return fmean(text in shown for text in needed) if needed else None


def _verdict_kept(checks: list[Call], after: History) -> bool | None:
    """Whether the closing lines of the newest test or build are still in that call's output."""
    for call in reversed(checks):
        if lines := [line.strip() for line in call.output.split("\n") if _ENDING.search(line)]:
            output = next((c.output for c in after.calls if c.call_id == call.call_id), "")
            return all(line in output for line in lines[-_ENDING_LINES:])
    return None


def grouped(results: Sequence[tuple[Path, T]]) -> list[list[T]]:
    """By the folder of each one's log, or by the log itself where there are few folders."""
    by_folder = len({log.parent for log, _ in results}) >= _ENOUGH_FOLDERS
    groups: dict[Path, list[T]] = defaultdict(list)
    for log, result in results:
        groups[log.parent if by_folder else log].append(result)
    return list(groups.values())


def estimate(groups: Iterable[Iterable[float | None]]) -> Estimate | None:
    """The interval resamples whole groups, since the cases of one project are alike."""
    present = ([value for value in group if value is not None] for group in groups)
    sums = [(sum(values), len(values)) for values in present if values]
    if not sums:
        return None

    def mean(sample: list[tuple[float, int]]) -> float:
        return sum(total for total, _ in sample) / sum(count for _, count in sample)

    draw = random.Random(0).choices
    means = sorted(mean(draw(sums, k=len(sums))) for _ in range(_RESAMPLES))
    # One group says nothing about how groups vary.
    low, high = (means[_RESAMPLES // 40], means[-_RESAMPLES // 40]) if len(sums) > 1 else (0.0, 1.0)
    return Estimate(mean(sums), low, high, sum(count for _, count in sums))
