"""The calls that have to stay if another does."""

from __future__ import annotations

from collections import defaultdict

from ctxjev_core._history.notes import OUTPUT
from ctxjev_core._history.steps import Call, Constraint
from ctxjev_core._plan.compact.brief import Brief
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._understand.tools import tool_named

_EXAMPLE_TOKENS = 1000


def tie(candidates: list[Candidate], brief: Brief) -> None:
    """Gives each call its companions: its round, an example, a later plan, the start of its job."""
    rounds: dict[int, list[Call]] = defaultdict(list)
    tools: dict[str, list[Candidate]] = defaultdict(list)
    newest_pinned = {call.name: brief.facts.calls[call].index for call in brief.pinned}
    tied = [each for each in candidates if each.call.constraint is Constraint.WITH_ROUND]
    for candidate in tied:
        rounds[candidate.call.round].append(candidate.call)
    for candidate in tied:
        candidate.companions += rounds[candidate.call.round]
    for candidate in candidates:
        if candidate.facts.index > newest_pinned.get(candidate.call.name, -1):
            tools[candidate.call.name].append(candidate)
    for calls in tools.values():
        _keep_an_example(calls)
    _keep_the_latest_plan(candidates)
    _keep_what_polls_follow(candidates)


def _keep_an_example(calls: list[Candidate]) -> None:
    """A model copies its newest call of a tool, so that one has to have all its arguments.

    The newest small call is the example, and stays if an older one loses an argument. The calls
    after it keep their arguments or go.
    """
    intact: list[Candidate] = []
    for candidate in reversed(calls):
        if _lost_an_argument(candidate):
            break
        intact.append(candidate)
    if not intact:
        return
    small = (each for each in intact if each.call.argument_tokens <= _EXAMPLE_TOKENS)
    example = next(small, min(intact, key=lambda each: each.call.argument_tokens))
    for candidate in calls:
        if candidate.facts.index >= example.facts.index:
            candidate.bulky = []
        elif candidate.bulky or _lost_an_argument(candidate):
            candidate.companions.append(example.call)


def _lost_an_argument(candidate: Candidate) -> bool:
    return any(name != OUTPUT and not name.startswith("image") for name in candidate.facts.cuts)


def _keep_what_polls_follow(candidates: list[Candidate]) -> None:
    """Without the call that started its job, a poll would read as the answer to another."""
    calls = {candidate.call for candidate in candidates}
    for candidate in candidates:
        if (start := candidate.facts.started_by) and start.call in calls:
            candidate.companions.append(start.call)


def _keep_the_latest_plan(candidates: list[Candidate]) -> None:
    """An approved plan would pass for the current one without the plan that replaced it.

    A rejected plan needs no other, since its result says what became of it.
    """
    plans = (each for each in candidates if tool_named(each.call.name).proposes_plan)
    approved = [plan for plan in plans if plan.facts.took_effect]
    for plan in approved[:-1]:
        plan.companions.append(approved[-1].call)
