"""What a call did, worked out from its name and its arguments."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ctxjev_core._support.text import to_json
from ctxjev_core._understand import code_mode
from ctxjev_core._understand.services import service_acts
from ctxjev_core._understand.shell import Command
from ctxjev_core._understand.tools import (
    COMMAND_KEYS,
    DIFF_KEY,
    OLD_KEYS,
    PATH_KEYS,
    Kind,
    Tool,
    first_string,
    tool_named,
)

PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)

_SUBJECT_KEYS = ("command", "cmd", *PATH_KEYS, "url", "query", "description", "prompt", "subject")
_DIFF_HEADER = re.compile(
    r"^--- (?:a/)?([^\t\r\n]+).*\n\+\+\+ (?:/dev/null|(?:b/)?([^\t\r\n]+)).*", re.MULTILINE
)
_STEPS_KEYS = ("steps", "plan")
_PROGRESS_KEYS = ("status", "state", "done", "completed")
_SCRIPT_KEYS = ("input", "script")
_JOB_KEYS = ("session_id", "bash_id", "task_id", "shell_id", "cell_id", "job_id", "agent_id")
# Of the calls in one script, the first of these kinds gives the script its own.
_TELLING_KINDS = ("check", "edit", "shell", "read", "search", "other", "plan")


class Activity(NamedTuple):
    kind: Kind
    acts: bool
    """False only where the call is known to do nothing but read."""
    command: Command | None = None
    patch: str = ""
    paths: tuple[str, ...] = ()
    """The files whose text the call shows or changes."""
    changed: tuple[str, ...] = ()
    folder: str = ""
    """Where its relative paths start, if it says."""
    jobs: tuple[str, ...] = ()
    """The handles of the jobs that it polls or stops."""
    sets_plan: bool = False
    services: tuple[tuple[str, dict[str, Any]], ...] = ()
    """For a script, its calls that act on something other than a shell or a patch."""


def activity_of(name: str, arguments: dict[str, Any]) -> Activity:
    tool = tool_named(name)
    if tool.kind == "plan" or _holds_plan(tool, arguments):
        # Some of these tools show the list when they are given none.
        is_shown = not arguments or arguments.get("command") in ("view", "get", "list")
        return Activity("other", False) if is_shown else Activity("plan", True, sets_plan=True)
    if tool.kind in ("task", "skill"):
        return Activity(tool.kind, tool.kind == "task")
    text, path = _command_text(arguments), first_string(arguments, PATH_KEYS)
    folder = first_string(arguments, ("workdir", "cwd", "working_directory")) or ""
    if inner := _inner_calls(arguments):
        return _script_activity(inner)
    patch = text if "*** Begin Patch" in text else ""
    if not (patch or path) and tool.kind == "edit":
        patch = _as_patch(arguments, text)
    if patch:
        patched = tuple(PATCHED_FILE.findall(patch))
        return Activity("edit", True, None, patch, patched, patched, folder)
    if text and not path and not tool.only_reads:
        shell = _shell_activity(Command(text), folder)
        # Another tool's text may only look like a command, so it is not known to read.
        return shell if shell.acts or tool.runs_commands else Activity("other", True)
    if text.isidentifier():  # an editor tool with several verbs takes the verb as its command
        tool = tool_named(text)
    if path and isinstance(repository := arguments.get("repo"), str):
        path = f"{repository}/{path}"
    if path and tool.kind in ("edit", "write") and not is_rehearsal(arguments):
        appends = arguments.get("mode") == "append" or arguments.get("append") is True
        is_partial = appends or not arguments.keys().isdisjoint(OLD_KEYS)
        return Activity("edit" if is_partial else tool.kind, True, paths=(path,), changed=(path,))
    if tool.kind in ("read", "search") and (path or "pattern" in arguments):
        acts = not (tool.only_reads or name in ("open", "open_file"))
        return Activity(tool.kind, acts, paths=(path,) if path else ())
    # With no file in sight, `list_orders` or `create_ticket` is some other service's tool.
    jobs = tuple(str(arguments[key]) for key in _JOB_KEYS if key in arguments)
    only_polls = name == "write_stdin" and not arguments.get("chars")
    return Activity("other", not only_polls and service_acts(tool, arguments), jobs=jobs)


def is_rehearsal(arguments: dict[str, Any]) -> bool:
    return arguments.get("dry_run") is True or arguments.get("dryRun") is True


def _holds_plan(tool: Tool, arguments: dict[str, Any]) -> bool:
    """Whatever its name, it is given `todos`; or it names a plan, and is given steps."""
    if isinstance(arguments.get("todos"), list):
        return True
    if not tool.names_plan or tool.only_reads or tool.kind == "task":
        return False
    return any(
        key in _STEPS_KEYS or _has_progress(steps[0])
        for key, steps in arguments.items()
        if isinstance(steps, list) and steps
    )


def _has_progress(step: Any) -> bool:
    return isinstance(step, dict) and not step.keys().isdisjoint(_PROGRESS_KEYS)


def _as_patch(arguments: dict[str, Any], text: str) -> str:
    """A unified diff with each file's header as `apply_patch` has it, or else nothing."""
    diff = text or first_string(arguments, (DIFF_KEY,)) or ""
    patch, files = _DIFF_HEADER.subn(lambda f: f"*** Update File: {f[2] or f[1]}", diff)
    return patch if files else ""


def _inner_calls(arguments: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return code_mode.calls_in(first_string(arguments, _SCRIPT_KEYS) or "")


def _command_text(arguments: dict[str, Any]) -> str:
    words, several = arguments.get("command"), arguments.get("commands")
    if isinstance(words, list) and words:
        is_wrapped = len(words) == 3 and words[1] in ("-c", "-lc")
        return str(words[2]) if is_wrapped else " ".join(map(str, words))
    if isinstance(several, list):
        return "\n".join(map(str, several))
    return first_string(arguments, COMMAND_KEYS) or ""


def _shell_activity(command: Command, folder: str) -> Activity:
    acts, changed = bool(command.acting), command.files_written()
    kind: Kind = "shell"
    paths = changed
    if command.runner:
        kind = "check"
    elif not changed and (paths := command.files_shown()):
        kind = "read"
    elif not changed and command.searches:
        kind = "search"
    if moved := command.folder:
        folder = f"{folder}/{moved}" if folder and not moved.startswith("/") else moved
    return Activity(kind, acts, command, "", paths, changed, folder)


def _script_activity(calls: list[tuple[str, dict[str, Any]]]) -> Activity:
    inner = [activity_of(name, arguments) for name, arguments in calls]
    commands = [each.command for each in inner if each.command]
    kinds = {each.kind for each in inner}
    services = (
        call
        for call, each in zip(calls, inner)
        if each.acts and not (each.command or each.changed or each.sets_plan)
    )
    if len(commands) > 1:
        commands = [Command("\n".join(command.text for command in commands))]
    return Activity(
        next((kind for kind in _TELLING_KINDS if kind in kinds), "other"),
        acts=any(each.acts for each in inner),
        command=commands[0] if commands else None,
        patch="\n".join(each.patch for each in inner if each.patch),
        paths=tuple(dict.fromkeys(path for each in inner for path in each.paths)),
        changed=tuple(dict.fromkeys(path for each in inner for path in each.changed)),
        folder=next((each.folder for each in inner if each.folder), ""),
        jobs=tuple(job for each in inner for job in each.jobs),
        sets_plan="plan" in kinds,
        services=tuple(services),
    )


def subject_of(arguments: dict[str, Any]) -> str:
    """The argument that says best what a call was about, or else all of them with their names."""
    text = _command_text(arguments)
    if inner := _inner_calls(arguments):
        return subject_of(inner[0][1]) if inner[0][1] else inner[0][0]
    if "*** Begin Patch" in text and (patched := PATCHED_FILE.findall(text)):
        return " ".join(patched)
    keys: tuple[str, ...] = _SUBJECT_KEYS
    if first_string(arguments, PATH_KEYS) and text.isidentifier():
        keys = PATH_KEYS
    elif "pattern" in arguments:
        keys = ("pattern",)
    return first_string(arguments, keys) or text or to_json(arguments)
