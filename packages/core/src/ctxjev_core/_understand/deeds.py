"""An action in a few words, for the line that stands where its call was."""

from __future__ import annotations

import re
from typing import Any

from ctxjev_core._history.notes import Deed
from ctxjev_core._support.text import clip
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.tools import tool_named

_MILESTONE = re.compile(
    r"(?:git(?: -C \S+)?|gh \w+) (?:commit|push|merge|checkout|switch|create|tag)\b"
)
_PREPARATION = ("git add", "git fetch", "mkdir", "export", "source", "chmod")
_DOCUMENT = re.compile(r"""["']?\$\(cat <<.*?\n\s*(.*)(?s:.*)""")
_STEP_CHARS = 56
_STEPS = 3
_VALUE_CHARS = 48
_VALUES = 4
_FILES = 8


def deed_of(facts: CallFacts) -> Deed | None:
    """`None` for a call that is known only to read."""
    activity, command = facts.activity, facts.activity.command
    if not activity.acts:
        return None
    subjects = [_short_path(path) for path in activity.changed[:_FILES]]
    if len(activity.changed) > _FILES:
        subjects.append(f"and {len(activity.changed) - _FILES} more")
    if command:
        steps = [step for step in command.acting if not step.startswith(_PREPARATION)]
        steps = sorted(steps or command.acting, key=lambda step: not _MILESTONE.match(step))
        runner = command.runner
        told = [runner if runner and runner in step else _short_step(step) for step in steps]
        told = list(dict.fromkeys(told))
        subjects = told[:_STEPS] + ["…"] * (len(told) > _STEPS) + subjects * bool(activity.patch)
    elif activity.inner_tool:
        subjects.append(activity.inner_tool)
    elif (
        not subjects
        and activity.kind != "task"
        and not (activity.sets_plan and facts.call.free_form)
    ):
        subjects = _values(facts.call.arguments)
    return Deed(facts.call.name, ", ".join(subjects), facts.told_outcome)


def weight_of(deed: Deed) -> int:
    """How much it matters that the agent knows of it: what must not be done twice matters most."""
    tool = tool_named(deed.tool)
    if tool.kind in ("plan", "task") or tool.asks_user:
        return 0
    if tool.runs_commands:
        return 2 if _MILESTONE.match(deed.subject) else 0
    return 1 if tool.kind == "edit" or deed.tool.lower() in ("write", "write_file") else 3


def _short_step(step: str) -> str:
    return clip(" ".join(_DOCUMENT.sub(r"\1", step[:400]).split()), _STEP_CHARS)


def _short_path(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def _values(arguments: dict[str, Any]) -> list[str]:
    """The arguments that tell one call of a service from another, which are mostly the first."""
    scalars = [v for v in arguments.values() if isinstance(v, (str, int, float)) and v != ""]
    texts = [" ".join(str(value)[:400].split()) for value in scalars if not isinstance(value, bool)]
    short = [text for text in texts if len(text) <= _VALUE_CHARS]
    long = [clip(text, _VALUE_CHARS) for text in texts if len(text) > _VALUE_CHARS]
    return [*short, *long[: len(short) < 2]][:_VALUES]
