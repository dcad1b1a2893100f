"""Where the work stands: the latest checks, the milestones and the open tasks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ctxjev_core._history.steps import Call
from ctxjev_core._understand import shell
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.outcomes import RUNNING
from ctxjev_core._understand.parts import Part

_VERDICT = re.compile(
    r"\b(?:ok|pass(?:e[ds]|ing)?|fail(?:ed|ing|ures?)?|errors?|built|succe(?:ss|eded)"
    r"|exit(?:ed with)? code)\b",
    re.IGNORECASE,
)
FAILURE = re.compile(r"^E  |FAIL|[Ee]rror\b(?!: \(none)|denied|panic:|assert|[Ee]xpected|✗|✕|×")
_MILESTONE = re.compile(
    r"\b(?:git(?: -C \S+)?|gh pr) (commit|push|merge|checkout|switch|create)\b(?!-)"
)
_TASK_NUMBER = re.compile(r"#([0-9]+)")
_RUNNERS = 3
_VERDICT_LINES = 5
_FAILURE_LINES = 4
_OUTCOME_CHARS = 8000
_FINISHED_TASKS = 12


def filled_lines(part: Part) -> list[int]:
    return [i for i, line in enumerate(part.lines) if line.strip() and i not in part.barred]


def latest_checks(calls: list[CallFacts]) -> Iterator[Call]:
    """The last run of each recent runner, so that a lint does not hide a failing test."""
    runners: set[str] = set()
    has_verdict = has_doubtful = False
    for facts in reversed(calls):
        command = shell.ends_of(facts.activity.command)
        if facts.activity.kind != "check":
            # What merely names a runner may be a report on it, and displaces no real run.
            first_line = command.partition("\n")[0]  # the one that shortening is sure to keep
            named = not (has_verdict or has_doubtful) and shell.NAMES_RUNNER.search(first_line)
            if named and facts.activity.kind != "edit" and _VERDICT.search(facts.output.text):
                has_doubtful = True
                yield facts.call
            continue
        runner = shell.runner_of(command)
        is_new = runner not in runners and len(runners) < _RUNNERS
        gives_verdict = not has_verdict and bool(_VERDICT.search(facts.output.text))
        if is_new or gives_verdict:
            runners.add(runner)
            has_verdict = has_verdict or gives_verdict
            yield facts.call
            if facts.started_by:
                yield facts.started_by.call
        elif has_verdict and len(runners) >= _RUNNERS:
            return


def outcome_lines(facts: CallFacts) -> set[int]:
    part = facts.output
    filled = filled_lines(part)

    def matching(pattern: re.Pattern[str], lines: Iterable[int], limit: int) -> list[int]:
        found = (i for i in lines if pattern.search(part.lines[i]))
        return list(islice(found, limit))

    lines = {*filled[-1:], *matching(_VERDICT, reversed(filled), _VERDICT_LINES)}
    if facts.outcome == "failed":
        lines.update(matching(FAILURE, filled, _FAILURE_LINES))
    elif facts.outcome == "running":
        lines.update(matching(RUNNING, filled, 1))
    # Half a line of an outcome can mislead, so long ones stay whole unless they are a dump.
    whole = {piece for line in lines for piece in part.pieces_around(line)}
    return whole if sum(len(part.lines[i]) for i in whole) <= _OUTCOME_CHARS else lines


def milestones(calls: list[CallFacts]) -> Iterable[Call]:
    """What the agent must not do twice, or claim with no call to show for it."""
    done = (e for e in calls if e.activity.command and e.outcome != "failed")
    return {
        step: facts.call
        for facts in done
        for step in _MILESTONE.findall(facts.activity.command.partition("\n")[0][:200])
    }.values()


def current_tasks(calls: list[CallFacts]) -> Iterator[Call]:
    """For a plan kept as single tasks: each open one, and the word that recent ones are done."""
    created: dict[str, Call] = {}
    status: dict[str, Call] = {}
    for facts in calls:
        call = facts.call
        if facts.activity.kind != "task" or facts.outcome == "failed":
            continue
        if "status" in call.arguments:
            task = str(call.arguments.get("taskId"))
            status.pop(task, None)
            status[task] = call
        elif "taskId" not in call.arguments and (number := _TASK_NUMBER.search(call.output)):
            created[number[1]] = call
            status.pop(number[1], None)
    done = [t for t, call in status.items() if call.arguments["status"] in ("completed", "deleted")]
    for task in done:
        created.pop(task, None)
    for task in done[:-_FINISHED_TASKS]:
        del status[task]
    yield from (*created.values(), *status.values())
