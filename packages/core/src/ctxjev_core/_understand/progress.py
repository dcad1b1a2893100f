"""Where the work stands: the latest checks, the open tasks, and the lines that tell an outcome."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice

from ctxjev_core._history.steps import Call
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.outcomes import failure_in
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.shell import NAMES_RUNNER

_VERDICT = re.compile(
    r"\b(?:ok|pass(?:e[ds]|ing)?|fail(?:ed|ing|ures?)?|errors?|built|succe(?:ss|eded)"
    r"|exit(?:ed with)? code)\b",
    re.IGNORECASE,
)
_FAILURE = re.compile(
    r"^E  |FAIL|(?<!is)[Ee]rror\b(?!: \(none)|denied|panic:|assert|[Ee]xpected|✗|✕|×"
)
_TROUBLE = re.compile(
    r"\b(?:fail|fatal|unknown|invalid|cannot|can't|could not|unable|not found|no such|refused"
    r"|missing|timed? ?out|exception|rejected|declined|unavailable|abort|conflict|usage:)"
    r'|"(?:errors|success|ok|status(?:_?code)?)": ?(?:\[|false|[45][0-9][0-9])',
    re.IGNORECASE,
)
_FRAME_LINE = re.compile(
    r"Exit code|Process exited|Script |Wall time|Chunk ID|Original token|Output:"
)
_COUNTED = re.compile(r"\b[0-9]+ (?:tests? )?(?:pass|fail)|^(?:OK|PASS|FAILED)\b")
_COMMITTED = re.compile(r"^\[\S+ (?:\(root-commit\) )?[0-9a-f]{7,40}\] ")
_TASK_NUMBER = re.compile(r"#([0-9]+)")
_RUNNERS = 3
_SUMMARY_LINES = 15
_VERDICT_LINES = 5
_FAILURE_LINES = 4
_OUTCOME_CHARS = 8000
_FINISHED_TASKS = 12


def _filled_lines(part: Part) -> list[int]:
    return [i for i, line in enumerate(part.lines) if line.strip() and i not in part.barred]


def _matching(part: Part, pattern: re.Pattern[str], lines: Iterable[int], limit: int) -> list[int]:
    return list(islice((i for i in lines if pattern.search(part.lines[i])), limit))


def telling_lines(facts: CallFacts) -> list[int]:
    """What a result has to show if it stays at all: why it failed, or the handle of its job."""
    if facts.handle:
        handle = re.compile(rf"(?i:id)\W{{1,4}}{re.escape(facts.handle)}\b")
        return _matching(facts.part(), handle, _filled_lines(facts.part()), 1)
    if facts.outcome != "failed":
        if not facts.hides_failure:
            return []
        at = failure_in(facts.part().text, facts.activity)
        return [bisect_right(facts.part().starts, at or 0) - 1]
    part = facts.part()
    lines = [i for i in _filled_lines(part) if not _FRAME_LINE.match(part.lines[i])]
    # A trace ends in its error, while a tool states its complaint before it tidies up.
    errors = _matching(part, _FAILURE, reversed(lines), 1) + _matching(part, _TROUBLE, lines, 1)
    return errors or [*lines[:1], *lines[-1:]]


def closing_lines(facts: CallFacts) -> list[int]:
    """What any excerpt has to show: a check's counts, or the commit that a command made."""
    command, part = facts.activity.command, facts.part()
    if facts.activity.kind == "check":
        last = range(len(part.lines) - 1, max(len(part.lines) - _SUMMARY_LINES, 0) - 1, -1)
        return _matching(part, _COUNTED, last, 2)
    is_commit = command and "commit" in command.text
    return _matching(part, _COMMITTED, range(len(part.lines)), 1) if is_commit else []


def outcome_lines(facts: CallFacts) -> set[int]:
    """The lines that say how a test or a build ended."""
    part = facts.part()
    filled = _filled_lines(part)
    lines = {*filled[-1:], *_matching(part, _VERDICT, reversed(filled), _VERDICT_LINES)}
    lines.update(_matching(part, _COUNTED, reversed(filled), 1))  # a script can go on after it
    if facts.outcome == "failed":
        lines.update(_matching(part, _FAILURE, filled, _FAILURE_LINES))
    # Half a line of an outcome can mislead, so long ones stay whole unless they are a dump.
    whole = {piece for line in lines for piece in part.pieces_around(line)}
    return whole if sum(len(part.lines[i]) for i in whole) <= _OUTCOME_CHARS else lines


def latest_checks(calls: list[CallFacts]) -> Iterator[Call]:
    """The last run of each recent runner, so that a lint does not hide a failing test."""
    runners: set[str] = set()
    has_verdict = has_doubtful = False
    for facts in reversed(calls):
        if not (command := facts.activity.command):
            continue
        if facts.activity.kind != "check":
            # What merely names a runner may be a report on it, and displaces no real run.
            named = not (has_verdict or has_doubtful) and NAMES_RUNNER.search(command.text)
            if named and _VERDICT.search(facts.output_text):
                has_doubtful = True
                yield facts.call
            continue
        is_new = command.runner not in runners and len(runners) < _RUNNERS
        gives_verdict = not has_verdict and bool(_VERDICT.search(facts.output_text))
        if is_new or gives_verdict:
            runners.add(command.runner)
            has_verdict = has_verdict or gives_verdict
            yield facts.call
            if facts.started_by:
                yield facts.started_by.call
        elif has_verdict and len(runners) >= _RUNNERS:
            return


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
        elif "taskId" not in call.arguments and (number := _TASK_NUMBER.search(facts.output_text)):
            created[number[1]] = call
            status.pop(number[1], None)
    done = [t for t, call in status.items() if call.arguments["status"] in ("completed", "deleted")]
    for task in done:
        created.pop(task, None)
    for task in done[:-_FINISHED_TASKS]:
        del status[task]
    yield from (*created.values(), *status.values())
