"""What a call did, worked out from its name and its arguments."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ctxjev_core._support.text import to_json
from ctxjev_core._understand import code_mode
from ctxjev_core._understand.shell import Command
from ctxjev_core._understand.tools import COMMAND_KEYS, PATH_KEYS, Kind, first_string, tool_named

PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)

_SUBJECT_KEYS = ("command", "cmd", *PATH_KEYS, "url", "query", "description", "prompt", "subject")
_JOB_KEYS = ("session_id", "bash_id", "task_id", "shell_id", "cell_id", "job_id", "agent_id")
_SQL_KEYS = ("query", "sql", "statement")
_SQL_READS = re.compile(r"\s*(?:select|with|show|explain|describe)\b", re.IGNORECASE)
_SQL_WRITES = re.compile(
    r"\b(?:insert into|update \S+ set|delete from|(?:drop|alter|create|truncate) table)\b"
    r"|^\s*mutation\b",
    re.IGNORECASE,
)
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
    inner_tool: str = ""
    """For a script, the first service that it calls."""


def activity_of(name: str, arguments: dict[str, Any]) -> Activity:
    tool = tool_named(name)
    if tool.kind == "plan" or isinstance(arguments.get("todos"), list):
        return Activity("plan", True, sets_plan=True)
    if tool.kind in ("task", "skill"):
        return Activity(tool.kind, tool.kind == "task")
    text, path = _command_text(arguments), first_string(arguments, PATH_KEYS)
    folder = first_string(arguments, ("workdir", "cwd", "working_directory")) or ""
    if inner := code_mode.calls_in(text):
        return _script_activity(inner)
    if "*** Begin Patch" in text:
        patched = tuple(PATCHED_FILE.findall(text))
        return Activity("edit", True, None, text, patched, patched, folder)
    if text and not path and not tool.only_reads:
        return _shell_activity(Command(text), folder)
    if text.isidentifier():  # an editor tool with several verbs takes the verb as its command
        tool = tool_named(text)
    if path and tool.kind in ("edit", "write"):
        return Activity(tool.kind, True, paths=(path,), changed=(path,))
    if tool.kind in ("read", "search") and (path or "pattern" in arguments):
        acts = not (tool.only_reads or name.startswith("open"))
        return Activity(tool.kind, acts, paths=(path,) if path else ())
    # With no file in sight, `list_orders` or `create_ticket` is some other service's tool.
    jobs = tuple(str(arguments[key]) for key in _JOB_KEYS if key in arguments)
    only_polls = name == "write_stdin" and not arguments.get("chars")
    return Activity(
        "other", not only_polls and _service_acts(tool.only_reads, arguments), jobs=jobs
    )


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
    services = (name for (name, _), each in zip(calls, inner) if each.kind == "other" and each.acts)
    if len(commands) > 1:
        commands = [Command("\n".join(command.text for command in commands))]
    return Activity(
        next((kind for kind in _TELLING_KINDS if kind in kinds), "other"),
        acts=any(each.acts for each in inner),
        command=commands[0] if commands else None,
        patch=next((each.patch for each in inner if each.patch), ""),
        paths=tuple(dict.fromkeys(path for each in inner for path in each.paths)),
        changed=tuple(dict.fromkeys(path for each in inner for path in each.changed)),
        folder=next((each.folder for each in inner if each.folder), ""),
        jobs=tuple(job for each in inner for job in each.jobs),
        sets_plan="plan" in kinds,
        inner_tool=next(services, ""),
    )


def _service_acts(sounds_like_reading: bool, arguments: dict[str, Any]) -> bool:
    """A query or an HTTP method knows better than the tool's name."""
    query = first_string(arguments, _SQL_KEYS) or ""
    method = str(arguments.get("method", "")).upper()
    if method in ("POST", "PUT", "PATCH", "DELETE") or _SQL_WRITES.search(query):
        return True
    return not (sounds_like_reading or method == "GET" or _SQL_READS.match(query))


def subject_of(arguments: dict[str, Any]) -> str:
    """The argument that says best what a call was about, or else all of them with their names."""
    text = _command_text(arguments)
    if inner := code_mode.calls_in(text):
        return subject_of(inner[0][1]) if inner[0][1] else inner[0][0]
    if "*** Begin Patch" in text and (patched := PATCHED_FILE.findall(text)):
        return " ".join(patched)
    keys: tuple[str, ...] = _SUBJECT_KEYS
    if first_string(arguments, PATH_KEYS) and text.isidentifier():
        keys = PATH_KEYS
    elif "pattern" in arguments:
        keys = ("pattern",)
    return first_string(arguments, keys) or text or to_json(arguments)
