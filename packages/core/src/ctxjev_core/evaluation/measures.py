"""The three measures of retention, which only count together, and their intervals."""

from __future__ import annotations

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ctxjev_core._history.steps import Call, History
from ctxjev_core._understand.activity import activity_of
from ctxjev_core.evaluation.cases import Case, shown_in

_ENDING = re.compile(r"\b(?:ok|pass(?:ed)?|fail(?:ed)?|errors?|built|code -?[0-9]+)\b", re.I)
_ENDING_LINES = 3
_RESAMPLES = 1000


class Kept(NamedTuple):
    """Shares from 0 to 1; `None` where a case has nothing of the kind to keep."""

    facts: float
    edits: float | None
    verdicts: float | None


@dataclass(frozen=True)
class Estimate:
    """A mean over cases, with its 95% interval."""

    mean: float
    low: float
    high: float
    cases: int


def kept(case: Case, older: list[Call], after: History) -> Kept:
    shown = shown_in(after)
    return Kept(
        fmean(fact in shown for fact in case.facts),
        fmean(old in shown for old in case.edits) if case.edits else None,
        _verdict_kept(older, after),
    )


def _verdict_kept(older: list[Call], after: History) -> bool | None:
    """Whether the closing lines of the newest test or build are still in that call's output."""
    for call in reversed(older):
        if activity_of(call.name, call.arguments).kind == "check":
            lines = [line.strip() for line in call.output.split("\n") if _ENDING.search(line)]
            if lines:
                output = next((c.output for c in after.calls if c.call_id == call.call_id), "")
                return all(line in output for line in lines[-_ENDING_LINES:])
    return None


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
