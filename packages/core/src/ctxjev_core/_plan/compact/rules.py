"""What stays whatever the scores say: the rules that keep an agent honest and oriented."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ctxjev_core._history.steps import Call, Constraint, History, Text
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._understand import shell
from ctxjev_core._understand.activity import COMMAND_KEYS, files_changed_by
from ctxjev_core._understand.facts import CallFacts
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.progress import (
    FAILURE,
    current_tasks,
    filled_lines,
    latest_checks,
    milestones,
    outcome_lines,
)
from ctxjev_core._understand.speech import spoken


def require(
    selection: Selection,
    history: History,
    facts: dict[Call, CallFacts],
    worth: dict[Call, float],
) -> None:
    candidates = {candidate.call: candidate for candidate in selection.candidates}
    every = list(facts.values())

    def hold(calls: Iterable[Call], reason: str) -> list[Candidate]:
        held = [candidates[call] for call in calls if call in candidates]
        for candidate in held:
            selection.open(candidate)
            candidate.reason = candidate.reason or reason
        return held

    plans = [e.call for e in every if e.activity.kind == "plan" and e.outcome != "failed"]
    for candidate in hold(plans[-1:], "the current plan"):
        selection.take_whole(candidate)
        candidate.must_stay_whole = True
    # Of those that could be cut: a run in the latest round is best read beside the one before.
    checks = latest_checks([candidate.facts for candidate in selection.candidates])
    for candidate in hold(checks, "the latest test or build"):
        _keep_lines(selection, candidate, candidate.facts.output, outcome_lines(candidate.facts))
    for candidate in hold(current_tasks(every), "the current plan"):
        _keep_lines(selection, candidate, candidate.facts.output, [0])
    changes = {p: e.call for e in every if e.took_effect for p in e.activity.changed}
    hold(changes.values(), "the last change to a file")
    hold(milestones(every), "the latest commit, push or change of branch")
    fixed = {call.round for call in facts if call not in candidates}
    tied = (
        c
        for c in candidates
        if c.constraint is Constraint.STAYS or (c.constraint and c.round in fixed)
    )
    hold(tied, "the provider needs the call")
    for group in _narrated(history):
        if all(call in candidates and candidates[call].state == "dropped" for call in group):
            best = max(
                group, key=lambda c: (worth[c] + 0.1) / selection.opening_cost(candidates[c])
            )
            hold([best], "the assistant's text refers to it")
    if all(candidate.state != "shortened" for candidate in selection.candidates):
        dropped = [
            candidate.call for candidate in selection.candidates if candidate.state == "dropped"
        ]
        hold(dropped[-1:], "")  # one result has to carry the note on dropped calls
    for candidate in selection.candidates:
        _keep_identity(candidate)
    selection.settle()


def _keep_lines(
    selection: Selection, candidate: Candidate, part: Part, lines: Iterable[int]
) -> None:
    for line in lines:
        if line not in part.barred:
            selection.take(candidate, part, line, line + 1, candidate.cost_of(part, line, line + 1))


def _keep_identity(candidate: Candidate) -> None:
    """If it stays at all, a failed call still shows its error, and a command that is left out
    still shows how it began, what it changed and what it ran."""

    def keep(part: Part, lines: Iterable[int | None]) -> None:
        for line in {line for line in lines if line is not None}:
            cost = candidate.cost_of(part, line, line + 1)
            candidate.keep(part, line, line + 1)
            candidate.stub_cost += round(cost)
            candidate.spent += cost * (candidate.state != "dropped")

    activity, output = candidate.facts.activity, candidate.facts.output
    if candidate.facts.outcome == "failed":
        filled = filled_lines(output)
        errors = (i for i in reversed(filled) if FAILURE.search(output.lines[i]))
        keep(output, [next(errors, filled[-1] if filled else None)])
    for part in candidate.parts[1:]:
        if part.name in COMMAND_KEYS and activity.command:
            allowed = [(i, line) for i, line in enumerate(part.lines) if i not in part.barred]
            wanted = [next((i for i, line in allowed if line.strip()), None)]
            if activity.changed:
                first = {p: i for i, line in reversed(allowed) for p in files_changed_by(line)}
                wanted += map(first.get, activity.changed)
            if activity.kind == "check":
                wanted.append(next((i for i, line in allowed if shell.runner_of(line)), None))
            keep(part, wanted)


def _narrated(history: History) -> Iterator[list[Call]]:
    """The calls of each response, then of each turn, in which the assistant also says something.

    Words left with no call behind them teach a model to report work that it did not do.
    """
    calls: dict[tuple[int, int], list[Call]] = defaultdict(list)
    narrated: set[tuple[int, int]] = set()
    turn = 0
    for step in history.steps:
        scopes = (0, step.round), (1, turn)
        if not isinstance(step, Text):
            for scope in scopes:
                calls[scope].append(step)
        elif step.role == "assistant" and step.text.strip():
            narrated.update(scopes)
        elif step.role == "user" and spoken(step.text):
            turn += 1
    return (calls[scope] for scope in sorted(narrated) if scope in calls)
