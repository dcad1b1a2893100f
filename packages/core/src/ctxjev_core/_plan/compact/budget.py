"""The planner of `compact`: what is off limits, the target, and the search that meets it."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from ctxjev_core._history.steps import Call, Constraint, Edits, History, Replacements
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.fill import ByRank, ByValue
from ctxjev_core._plan.compact.render import Rendered, Renderer
from ctxjev_core._plan.compact.rules import require
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._score.scorer import ScoreRequest, Scores, action_for
from ctxjev_core._understand.activity import is_user_speaking

RECENT = "in the latest rounds"

_REFINEMENTS = 4
_CLOSE_ENOUGH = 0.02
_AMPLE = 0.1
# Passages cost a little less than their estimates. Allowing for it often saves a second count.
_OVERESTIMATE = 1.02


class Plan(NamedTuple):
    outcome: Rendered
    candidates: dict[Call, Candidate]
    replacements: Replacements
    after: History


def pinned_calls(history: History, keep_rounds: int, pin: Collection[str]) -> dict[Call, str]:
    """The calls that never change, each with the reason."""
    pinned = {}
    for call in history.calls:
        if call.constraint is Constraint.FIXED:
            pinned[call] = call.fixed_because
        elif call.id in pin or call.call_id in pin or call.name in pin:
            pinned[call] = "pinned"
        elif is_user_speaking(call):
            pinned[call] = "holds the user's words"
        elif call.round > history.rounds - keep_rounds:
            pinned[call] = RECENT
    return pinned


def target_for_share(history: History, older: list[Call], keep: float) -> int:
    if not older or keep == 1:
        return history.tokens
    traffic = sum(call.tokens for call in older)
    # Thinking that has to go anyway is not room for more tool traffic.
    return history.tokens - _voided_thinking(history, older[0]) - traffic + int(traffic * keep)


def _voided_thinking(history: History, first_cut: Call) -> int:
    first = first_cut.result_message if history.strips_thinking else len(history.messages)
    return sum(size for index, size in history.thinking_tokens.items() if index > first)


def plan(
    task: ScoreRequest,
    scores: Scores,
    target: int | None,
    *,
    oversized: Collection[Call],
    recallable: bool,
    write: Callable[[Edits], tuple[Replacements, History]],
) -> Plan:
    """With no target, the scorer's tiers decide. `write` shows what a candidate would give."""
    calls = [step for step in task.steps if isinstance(step, Call)]
    candidates = [Candidate(task.facts[call], arguments_pinned=call in oversized) for call in calls]
    selection = Selection(candidates)
    for candidate in candidates:
        if candidate.call in oversized:
            selection.open(candidate)
            candidate.reason = "alone exceeds the budget"
    require(selection, task.history, task.facts, dict(zip(calls, scores.relevance)))
    renderer = Renderer(selection, task.history.count, recallable)
    by_call = dict(zip(calls, candidates))
    tiers = scores.tiers or [action_for(score) for score in scores.relevance]

    def current() -> Plan:
        outcome = renderer.outcome()
        return Plan(outcome, by_call, *write(outcome.edits))

    if target is None:
        selection.room = float("inf")
        ByRank(selection, scores.relevance, tiers).as_judged()
        return current()

    best = None
    freed = sum(d.whole_cost - d.spent for d in candidates) + _voided_thinking(
        task.history, calls[0]
    )
    spare = (target - task.history.tokens + freed) * _OVERESTIMATE
    if spare < target * _AMPLE:  # too close to go by the estimate
        best = current()
        spare = target - best.after.tokens
        if spare <= 0:
            return best
    fill = (
        ByValue(selection, scores.valuation)
        if scores.valuation
        else ByRank(selection, scores.relevance, tiers)
    )
    tolerance, refinements, margin = spare * _CLOSE_ENOUGH, 0, 1.0
    while spare < 0 or (spare > tolerance and refinements < _REFINEMENTS):
        if spare < 0:
            if not selection.give_back((tolerance / 2 - spare) * margin):
                break
            margin *= 2
        else:
            selection.room = spare - tolerance / 3
            fill()
            refinements += 1
            if not selection.touched:
                break
        latest = current()
        spare = target - latest.after.tokens
        if spare >= 0 and (best is None or latest.after.tokens >= best.after.tokens):
            best = latest
    return best or current()
