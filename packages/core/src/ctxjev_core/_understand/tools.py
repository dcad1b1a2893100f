"""What a tool is for, going by its name, in any agent's vocabulary."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ctxjev_core._history.cuts import is_recall_tool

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
            r"todo_?write|(?:write|set|manage)_todo|task_tracker"
            r"|(?:update|set)_(?:plan|todos?|(?:todo|task)_list)$|todos?_update$"
            r"|^(?:todos?|todo_list|task_list_write|checklist|planning)$"
        ),
    ),
    ("task", re.compile(r"^task_(?:create|update)$")),
    ("skill", re.compile(r"^(?:(?:load|use|activate|read|get|view)_)?skill(?:_view)?$")),
    ("edit", re.compile(r"(?<!cr)edit|replace|(?<!dis)patch|insert")),
    ("write", re.compile(r"write|create|save")),
    ("search", re.compile(r"grep|glob|search|find|list|^ls$")),
    ("read", re.compile(r"read|view|open|cat|get_file")),
]
# Whatever follows one of these at the start of a name is what it reads.
_OPENING_VERBS = frozenset({"get", "describe", "retrieve", "lookup", "show", "inspect"})
_READING_VERBS = _OPENING_VERBS | frozenset(
    """
    read search find fetch grep glob ls cat calculate think websearch webfetch todoread screenshot
    """.split()  # noqa: SIM905
)
# These may be what an unknown verb acts on, as in `purge_logs`.
_READING_NOUNS = frozenset({"list", "view", "query", "count", "snapshot", "wait", "output", "logs"})
_NAMESPACE = re.compile(r"browser|web|page|bash|task|shell|db|sql|database|graphql|take|\w+[^s]s")
_ACTING_WORDS = frozenset(
    """
    send post create update delete cancel refund book modify exchange return write edit move upload
    submit set add remove replace apply run execute pay charge transfer mark save clear reset close
    approve merge push publish deploy restart kill stop start insert drop archive and or then
    subscribe unsubscribe append rename share assign invite purge restore revoke grant reply sync
    import install enable disable toggle
    """.split()  # noqa: SIM905
)
_CONJUNCTIONS = frozenset({"and", "or", "then"})
_TAKES_QUERIES = re.compile(r"sql|query|(?:^|_)(?:db|database|statement|execute|run)(?:_|$)")
_ASKS_USER = re.compile(
    r"(?:^|_)ask_?(?:the_)?(?:user|human|follow_?up|clarif)|exit_?plan_?mode"
    r"|^(?:(?:request|await|wait_for|get)_)?(?:user|human)_(?:input|approval)$"
    r"|^(?:(?:request_(?:user|human)|human)_feedback|ask|ask_questions?|question|human|elicit\w*)$"
)
_RUNS_COMMANDS = re.compile(
    r"bash|shell|command|terminal|stdin|cmd|(?:^|_)(?:exec|z?sh|ssh|cli|pwsh)(?:_|$)|^(?:run|execute)$"
)


class Tool(NamedTuple):
    kind: Kind
    """What it does if it is given a file, or keeps a plan."""
    only_reads: bool
    names_action: bool
    """Whether its name holds a verb that is known to act."""
    takes_queries: bool
    asks_user: bool
    runs_commands: bool
    proposes_plan: bool


@lru_cache(maxsize=1024)
def tool_named(name: str) -> Tool:
    words = _HUMP.sub("_", name.rpartition("__")[2]).lower().strip("_")
    names_action = not _ACTING_WORDS.isdisjoint(words.split("_"))
    return Tool(
        kind=next((kind for kind, pattern in _KINDS if pattern.search(words)), "other"),
        only_reads=is_recall_tool(name) or _only_reads(words.split("_"), names_action),
        names_action=names_action,
        takes_queries=bool(_TAKES_QUERIES.search(words)),
        asks_user=bool(_ASKS_USER.search(words)),
        runs_commands=bool(_RUNS_COMMANDS.search(words)),
        proposes_plan=words.replace("_", "") == "exitplanmode",
    )


def _only_reads(words: list[str], names_action: bool) -> bool:
    if words[0] in _OPENING_VERBS:
        return _CONJUNCTIONS.isdisjoint(words)
    if names_action:
        return False
    # A noun serves as the verb if words follow it, or only a namespace comes before it.
    is_verb = len(words) == 1 or _NAMESPACE.fullmatch(words[-2])
    as_verbs = words if is_verb else words[:-1]
    return not (_READING_VERBS.isdisjoint(words) and _READING_NOUNS.isdisjoint(as_verbs))


def first_string(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None
