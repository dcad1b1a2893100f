"""An action in a few words, for the line that stands where its call was."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import Any

from ctxjev_core._history.notes import Deed
from ctxjev_core._support.text import clip
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.shell import Command
from ctxjev_core._understand.tools import tool_named

_MILESTONE = re.compile(
    r"(?:git(?: -C \S+)?|gh \w+) "
    r"(?:commit|push|merge|checkout|switch|create|tag|stash|reset|rebase|revert)\b"
)
_PREPARATION = ("git add", "git fetch", "mkdir", "export", "source", "chmod")
_STEP_CHARS = 56
_STEPS = 3
_VALUE_CHARS = 48
_VALUES = 4
_DEPTH = 4
_FILES = 8


def deed_of(facts: CallFacts) -> Deed | None:
    """`None` for a call that is known only to read."""
    activity, command = facts.activity, facts.activity.command
    if not activity.acts:
        return None
    services = (" ".join([name, *_values(arguments)]) for name, arguments in activity.services)
    subjects = _first(list(dict.fromkeys(services)), _STEPS) + (_steps(command) if command else [])
    if activity.patch or not command:
        subjects += map(_short_path, activity.changed[:_FILES])
        if len(activity.changed) > _FILES:
            subjects.append(f"and {len(activity.changed) - _FILES} more")
    is_only_a_plan = activity.kind == "task" or (activity.sets_plan and facts.call.free_form)
    if not subjects and not is_only_a_plan:
        subjects = _values(facts.call.arguments, depth=0 if activity.sets_plan else _DEPTH)
    return Deed(facts.call.name, ", ".join(subjects), (facts.ended_by or facts).told_outcome)


def _steps(command: Command) -> list[str]:
    """The few that matter most, in the order in which they ran."""
    steps = [step for step in command.acting if not step.startswith(_PREPARATION)]
    runner = command.runner
    told = {
        runner if runner and runner in step else _short_step(step): None
        for step in steps or command.acting
    }
    chosen = sorted(told, key=lambda step: not _MILESTONE.match(step))[:_STEPS]
    return [step for step in told if step in chosen] + ["…"] * (len(told) > _STEPS)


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


def _short_step(step: str) -> str:
    return clip(" ".join(step[:400].split()), _STEP_CHARS)


def _short_path(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _scalars(value: Any, depth: int) -> Iterator[str]:
    """Those of the outer level come first."""
    items = list(value.values() if isinstance(value, dict) else value)
    scalars = (v for v in items if isinstance(v, (str, int, float)) and not isinstance(v, bool))
    yield from filter(None, (" ".join(str(scalar)[:400].split()) for scalar in scalars))
    for item in items if depth else ():
        if isinstance(item, (dict, list)):
            yield from _scalars(item, depth - 1)


def _values(arguments: dict[str, Any], depth: int = _DEPTH) -> list[str]:
    """The arguments that tell one call of a service from another, which are mostly the first."""
    texts = list(islice(_scalars(arguments, depth), 4 * _VALUES))
    short = [text for text in texts if len(text) <= _VALUE_CHARS]
    long = [clip(text, _VALUE_CHARS) for text in texts if len(text) > _VALUE_CHARS]
    return [*short, *(long[:1] if len(short) < 2 else ())][:_VALUES]
