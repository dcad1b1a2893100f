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
    "absolute_path", "filepath", "file_name", "fileName", "relative_path", "target_path",
    "TargetFile", "AbsolutePath",
)  # fmt: skip
COMMAND_KEYS = ("command", "cmd", "commands", "input", "patch", "patchText", "patch_text", "script")
_HALVES = ("_string", "_str", "String", "Str", "_text", "Text", "_code", "_content", "_source")
OLD_KEYS = tuple(f"old{ending}" for ending in _HALVES)
NEW_KEYS = tuple(f"new{ending}" for ending in _HALVES)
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
    (
        "write",
        re.compile(r"write|save|create(?:$|_.*(?:file|note|doc))|(?:update|put|set|modify)_file$"),
    ),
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
# These also describe a thing, as in `promote_read_replica`.
_READING_ADJECTIVES = _READING_NOUNS | {"read", "search", "fetch"}
_READABLE = re.compile(r"\w+s|file|page|url|web|text|code|content|directory|document|for|by|in")
_NAMESPACE = re.compile(r"browser|web|page|bash|task|shell|db|sql|database|graphql|take|\w+[^s]s")
_ACTING_WORDS = frozenset(
    """
    send post create update delete cancel refund book modify exchange return write edit move upload
    submit set add remove replace apply run execute pay charge transfer mark save clear reset close
    approve merge push publish deploy restart kill stop start insert drop archive and or then
    subscribe unsubscribe append rename share assign invite purge restore revoke grant reply sync
    import install enable disable toggle promote rebuild reindex refresh rotate flush destroy
    terminate register deactivate activate
    """.split()  # noqa: SIM905
)
_OFFERS = re.compile(r"list_\w*[^s_]_(?:for|on|as)_")
_STARTS_JOB = re.compile(
    r"(?:^|_)(?:start|launch|submit|trigger|enqueue|run|create_(?:batch|export))"
)
_NAMES_PLAN = re.compile(r"(?:^|_)(?:todo|plan|task|step|checklist)s?(?:_list|_manager|_tool)?$")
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
    starts_job: bool
    names_plan: bool
    """Whether it keeps a plan if it is given a list of steps."""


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
        starts_job=bool(_STARTS_JOB.search(words)),
        names_plan=bool(_NAMES_PLAN.search(words)),
    )


def _only_reads(words: list[str], names_action: bool) -> bool:
    if words[0] in _OPENING_VERBS:
        return _CONJUNCTIONS.isdisjoint(words)
    if names_action or _OFFERS.match("_".join(words)):
        return False
    return any(_is_reading_verb(words, place) for place in range(len(words)))


def _is_reading_verb(words: list[str], place: int) -> bool:
    """After another word, which may be a namespace or an unknown verb, its neighbours tell."""
    word, following = words[place], words[place + 1 :]
    if not place or word not in _READING_ADJECTIVES:
        return word in _READING_VERBS or word in _READING_NOUNS
    if _NAMESPACE.fullmatch(words[place - 1]):
        return True
    return any(map(_READABLE.fullmatch, following)) if following else word in _READING_VERBS


def first_string(arguments: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if isinstance(value := arguments.get(key), str):
            return value
    return None
