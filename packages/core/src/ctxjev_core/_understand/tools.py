"""What a tool is for, going by its name, in any agent's vocabulary."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "read", "edit", "write", "search", "check", "shell", "plan", "task", "skill", "other"
]

PATH_KEYS = (
    "file_path", "notebook_path", "path", "filePath", "filename", "target_file", "file",
    "absolute_path",
)  # fmt: skip
COMMAND_KEYS = ("command", "cmd", "commands", "input", "patch", "script")
OLD_KEYS = ("old_string", "old_str", "oldString", "old_text", "oldText")
NEW_KEYS = ("new_string", "new_str", "newString", "new_text", "newText", "new_source")
CONTENT_KEYS = ("content", "file_text", "contents", "text")
DIFF_KEY = "diff"

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+")
_KINDS: list[tuple[Kind, re.Pattern[str]]] = [
    (
        "plan",
        re.compile(
            r"todo_?write|(?:write|set|manage)_todo|update_(?:plan|todos|todo_list)$|task_tracker"
            r"|^(?:todos?|todo_list|task_list_write|checklist)$"
        ),
    ),
    ("task", re.compile(r"^task_(?:create|update)$")),
    ("skill", re.compile(r"^(?:(?:load|use|activate|read|get|view)_)?skill(?:_view)?$")),
    ("edit", re.compile(r"edit|replace|patch|insert")),
    ("write", re.compile(r"write|create|save")),
    ("search", re.compile(r"grep|glob|search|find|list|^ls$")),
    ("read", re.compile(r"read|view|open|cat|get_file")),
]
_READING_WORDS = frozenset(
    """
    get list read view search find fetch query lookup describe show grep glob ls cat retrieve count
    inspect snapshot screenshot calculate think recall wait output logs websearch webfetch todoread
    """.split()  # noqa: SIM905
)
_ACTING_WORDS = frozenset(
    """
    send post create update delete cancel refund book modify exchange return write edit move upload
    submit set add remove replace apply run execute pay charge transfer mark save clear reset close
    approve merge push publish deploy restart kill stop start insert drop archive and or
    """.split()  # noqa: SIM905
)
_ASKS_USER = re.compile(
    r"(?:^|_)ask_?(?:the_)?(?:user|human|follow_?up|clarif)|exit_?plan_?mode"
    r"|^(?:(?:request|await|wait_for|get)_)?(?:user|human)_(?:input|approval)$"
    r"|^(?:(?:request_(?:user|human)|human)_feedback|ask|ask_questions?|question|human|elicit\w*)$"
)
_RUNS_COMMANDS = re.compile(r"bash|shell|exec|command|terminal|stdin")


class Tool(NamedTuple):
    kind: Kind
    """What it does if it is given a file, or keeps a plan."""
    only_reads: bool
    asks_user: bool
    runs_commands: bool
    proposes_plan: bool


@lru_cache(maxsize=1024)
def tool_named(name: str) -> Tool:
    words = _HUMP.sub("_", name.rpartition("__")[2]).lower().strip("_")
    verbs = set(words.split("_"))
    return Tool(
        kind=next((kind for kind, pattern in _KINDS if pattern.search(words)), "other"),
        only_reads=bool(verbs & _READING_WORDS) and not verbs & _ACTING_WORDS,
        asks_user=bool(_ASKS_USER.search(words)),
        runs_commands=bool(_RUNS_COMMANDS.search(words)),
        proposes_plan=words.replace("_", "") == "exitplanmode",
    )


def first_string(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None
