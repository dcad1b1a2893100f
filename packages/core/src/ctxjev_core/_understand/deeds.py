"""An action in a few words, for the line that stands where its call was."""

from __future__ import annotations

import re
from enum import IntEnum

from ctxjev_core._history.notes import Deed
from ctxjev_core._support.text import clip
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.shell import Command
from ctxjev_core._understand.subjects import short_step, telling_values
from ctxjev_core._understand.tools import tool_named

_MILESTONE = re.compile(
    r"(?:git(?: -C \S+)?|gh \w+) "
    r"(?:commit|push|merge|checkout|switch|create|tag|stash|reset|rebase|revert)\b"
)
_PREPARATION = ("git add", "git fetch", "mkdir", "export", "source", "chmod")
_REDIRECTION = re.compile(r"[0-9&]?>.*")
_TARGET_CHARS = 24
_STEPS = 3
_FILES = 8
_DOUBT_CHARS = 36


def deed_of(facts: CallFacts) -> Deed | None:
    """`None` for a call that is known only to read."""
    activity, command = facts.activity, facts.activity.command
    if not activity.acts:
        return None
    services = (" ".join([name, *telling_values(given)]) for name, given in activity.services)
    subjects = _first(list(dict.fromkeys(services)), _STEPS) + (_steps(command) if command else [])
    if activity.patch or not command:
        subjects += map(_short_path, activity.changed[:_FILES])
        if len(activity.changed) > _FILES:
            subjects.append(f"and {len(activity.changed) - _FILES} more")
    kind = tool_named(facts.call.name).kind
    is_only_a_plan = activity.kind == "task" or (activity.sets_plan and facts.call.free_form)
    if not subjects and not is_only_a_plan:
        subjects = telling_values(facts.call.arguments, nested=kind != "plan")
    ending = facts.ended_by or facts
    has_ended = ending.outcome == "running" and ending.is_over
    outcome = "returned" if has_ended else ending.told_outcome
    return Deed(facts.call.name, ", ".join(subjects) + _doubt(ending), outcome)


def _doubt(facts: CallFacts) -> str:
    """The words of a reply that put its success in doubt, without which it would read as done."""
    if facts.told_outcome != "returned" or (at := facts.failure_at) is None:
        return ""
    line = facts.output_text[at : at + 2 * _DOUBT_CHARS].partition("\n")[0]
    return f" → {clip(' '.join(line.split()), _DOUBT_CHARS)}"


def _steps(command: Command) -> list[str]:
    """The few that matter most, in the order in which they ran."""
    steps = [step for step in command.acting if not step.startswith(_PREPARATION)]
    runner = command.runner
    told = {
        _run(runner, step) if runner and runner in step else short_step(step): None
        for step in steps or command.acting
    }
    chosen = sorted(told, key=lambda step: not _MILESTONE.match(step))[:_STEPS]
    return [step for step in told if step in chosen] + ["…"] * (len(told) > _STEPS)


def _run(runner: str, step: str) -> str:
    """With the end of what it was run on, or a part of the suite would pass for the whole."""
    given = _REDIRECTION.sub("", step.partition(runner)[2]).split()
    chosen = [word for word in given if word[0] != "-" and word not in ("run", ".", "./...")]
    if not chosen:
        return runner
    is_all = len(chosen) == 1 and len(chosen[0]) <= _TARGET_CHARS
    return f"{runner} {'' if is_all else '…'}{chosen[-1][-_TARGET_CHARS:]}"


def _first(items: list[str], most: int) -> list[str]:
    return items[:most] + ["…"] * (len(items) > most)


class Weight(IntEnum):
    """How much it matters that the agent knows of a deed: most, if it must not be done twice."""

    ROUTINE = 0
    EDIT = 1
    MILESTONE = 2
    SERVICE = 3


def weight_of(deed: Deed) -> Weight:
    tool = tool_named(deed.tool)
    if tool.kind in ("plan", "task") or tool.asks_user:
        return Weight.ROUTINE
    if tool.runs_commands:
        return Weight.MILESTONE if _MILESTONE.search(deed.subject) else Weight.ROUTINE
    edits = tool.kind == "edit" or deed.tool.lower() in ("write", "write_file")
    return Weight.EDIT if edits else Weight.SERVICE


def _short_path(path: str) -> str:
    *above, folder, name = ["", *path.split("/")]
    return f"…/{folder}/{name}" if any(above) else path
