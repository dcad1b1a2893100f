"""From Jev's answers to scores and tiers. What Jev could not see is never judged expendable."""

from __future__ import annotations

from collections.abc import Sequence

from ctxjev_core._history.steps import Action
from ctxjev_core._score.local import Local
from ctxjev_core._score.scorer import ScoreRequest, Scores

_UNSURE = 0.5


def scores_from(
    request: ScoreRequest, answers: Sequence[list[float] | None], keep_threshold: float
) -> Scores:
    """`answers` has, for each step, `None` if the firewall refused it."""
    offline = Local().score(request).relevance if None in answers else ()
    relevance = [
        sum(given) / len(given) if given else _UNSURE + (1 - _UNSURE) * offline[index]
        for index, given in enumerate(answers)
    ]
    if request.planner == "prune":
        return Scores(relevance)
    return Scores(relevance, [_tier(given, keep_threshold) for given in answers])


def _tier(answers: list[float] | None, threshold: float) -> Action:
    if answers is None:
        return "summarize"
    call, result = answers
    return "keep" if result >= threshold else "summarize" if call >= threshold else "drop"
