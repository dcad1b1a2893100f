"""What a call did, worked out from its name, arguments and output in any agent's vocabulary."""

from __future__ import annotations

import re
from typing import Any, Literal, NamedTuple

from ctxjev_core._history.steps import Call
from ctxjev_core._support.text import to_json
from ctxjev_core._understand import shell

Kind = Literal["read", "edit", "write", "search", "check", "shell", "plan", "task", "other"]

PATH_KEYS = (
    "file_path",
    "notebook_path",
    "path",
    "filePath",
    "filename",
    "target_file",
    "file",
    "absolute_path",
)
COMMAND_KEYS = ("command", "cmd", "input", "patch", "script")
OLD_KEYS = ("old_string", "old_str", "oldString", "old_text", "oldText")
NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "newText", "new_source")
_SUBJECT_KEYS = ("command", "cmd", *PATH_KEYS, "url", "query", "description", "prompt", "subject")
CONTENT_KEYS = ("content", "file_text", "contents", "text")

PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)

_KEEPS_PLAN = re.compile(r"todo_?write|(?:write|update|manage)_?todo|update_plan|task_tracker")
_NAMED: list[tuple[Kind, re.Pattern[str]]] = [
    ("task", re.compile(r"^task(?:create|update)$")),
    ("edit", re.compile(r"edit|replace|patch|insert")),
    ("write", re.compile(r"write|create|save")),
    ("search", re.compile(r"grep|glob|search|find|list|^ls$")),
    ("read", re.compile(r"read|view|open|cat|get_file")),
]
_ASKS_USER = re.compile(
    r"ask_?(?:the_?)?(?:user|human|follow_?up|clarif)|(?:user|human)_?(?:input|feedback|approval)"
    r"|exit_?plan_?mode|^(?:ask|ask_?questions?|question|human|elicit\w*)$"
)
_USER_SPEAKS = re.compile(
    r"The user doesn't want to proceed|User has (?:answered your questions|approved your plan)"
    r"|The user denied this|(?s:.{0,300})<(?:feedback|user_message)>"
)
_TYPED_MID_TURN = "The user sent a new message while you were working"


class Activity(NamedTuple):
    kind: Kind
    command: str
    paths: tuple[str, ...]
    """The files whose text the call shows or changes."""
    changed: tuple[str, ...] = ()


def first_string(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None


def is_user_speaking(call: Call) -> bool:
    """Whether the result holds the user's words: an answer, an approval, a refusal, a message."""
    return bool(
        _ASKS_USER.search(call.name.lower())
        or _USER_SPEAKS.match(call.output)
        or _TYPED_MID_TURN in call.output
    )


def activity_of(name: str, arguments: dict[str, Any]) -> Activity:
    if _KEEPS_PLAN.search(name.lower()):
        return Activity("plan", "", ())
    words = arguments.get("command")
    command = " ".join(map(str, words)) if isinstance(words, list) else ""
    command = command or first_string(arguments, COMMAND_KEYS) or ""
    path = first_string(arguments, PATH_KEYS)
    if "*** Begin Patch" in command:
        patched = tuple(PATCHED_FILE.findall(command))
        return Activity("edit", command, patched, patched)
    if command and not path:
        return _shell_activity(command)
    # An editor tool with several verbs takes the verb as its command.
    verb = (command if command.isidentifier() else name.rpartition("__")[2]).lower()
    kinds = [kind for kind, pattern in _NAMED if pattern.search(verb)]
    kind: Kind = kinds[0] if kinds else "other"
    # With no file in sight, `list_orders` or `create_ticket` is some other service's tool.
    if kind != "task" and not path and not (kind == "search" and "pattern" in arguments):
        return Activity("other", "", ())
    paths = (path,) if path else ()
    return Activity(kind, "", paths, paths if kind in ("edit", "write") else ())


def _shell_activity(command: str) -> Activity:
    ends = shell.ends_of(command)
    changed = tuple(shell.files_written(ends))
    if shell.runner_of(ends):
        return Activity("check", command, changed, changed)
    if changed:
        return Activity("shell", command, changed, changed)
    if paths := shell.files_shown(ends):
        return Activity("read", command, paths)
    return Activity("search" if shell.searches(ends) else "shell", command, ())


def files_changed_by(line: str) -> list[str]:
    """The files that one line of a patch or of a shell command changes."""
    return PATCHED_FILE.findall(line) or shell.files_written(line)


def subject_of(arguments: dict[str, Any]) -> str:
    """The argument that says best what a call was about, or else all of them with their names."""
    keys: tuple[str, ...] = _SUBJECT_KEYS
    if first_string(arguments, PATH_KEYS) and str(arguments.get("command", "")).isidentifier():
        keys = PATH_KEYS
    elif "pattern" in arguments:
        keys = ("pattern",)
    return first_string(arguments, keys) or to_json(arguments)
