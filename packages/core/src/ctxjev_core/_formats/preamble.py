"""What a request holds besides its messages: the system prompt and the tools."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ctxjev_core._formats.body import Messages, has_history, message_list, plain
from ctxjev_core._formats.content import at
from ctxjev_core._formats.markers import unmarked
from ctxjev_core._formats.sizes import part_tokens, tool_tokens
from ctxjev_core._formats.table import FORMATS
from ctxjev_core._support.tokens import CountTokens

_SYSTEM_KEYS = tuple(dict.fromkeys(key for each in FORMATS.values() for key in each.system_keys))
_TOOL_KEYS = tuple(dict.fromkeys(key for each in FORMATS.values() for key in each.tool_keys))
_WRAPPERS = ("function", "custom", "toolSpec", "definition")
_GROUPS = ("tools", "functionDeclarations", "function_declarations")
_SCRIPT_TOOL = "exec"
"""In Codex's code mode, this tool's description lists the others."""
_HINTS = (("readOnlyHint", "read_only_hint"), ("destructiveHint", "destructive_hint"))
_NAME = re.compile(r"\w+")


def preamble_tokens(given: Messages, count: CountTokens) -> int:
    """The size of a body's system prompt and tools; 0 for a list.

    What the messages themselves hold of these is counted with them, on the side "system".
    """
    body = given if isinstance(given, Mapping) else {}
    system = [_plain(at(body, key)) for key in _SYSTEM_KEYS]
    return part_tokens(unmarked(system), count) + tool_tokens(_listed(body), count)


def standing_tokens(given: Messages, count: CountTokens) -> int:
    """As `preamble_tokens`, with the prompt and the tools that the opening messages hold."""
    tokens = preamble_tokens(given, count)
    for message in map(plain, message_list(given)):
        if (at(message, "role") or at(message, "type")) not in ("system", "developer"):
            break
        tokens += part_tokens(message.get("content"), count) + tool_tokens(_listed(message), count)
    return tokens


def declares_tool(given: Messages, is_wanted: Callable[[str], object]) -> bool:
    """Whether the model can call a tool with such a name, bare or after its namespace."""
    messages = message_list(given) if has_history(given) else ()
    for namespace, tool in _definitions(given, messages):
        name = str(tool.get("name"))
        names = [name, f"{namespace}__{name}"] if namespace else [name]
        if name == _SCRIPT_TOOL:
            names += set(_NAME.findall(str(tool.get("description"))))
        if any(map(is_wanted, names)):
            return True
    return False


def read_only_tools(given: Messages, messages: Iterable[Any]) -> dict[str, bool]:
    """By MCP's annotations. Of two tools that share a name, both have to say that they read."""
    hints: dict[str, set[bool | None]] = {}
    for _, tool in _definitions(given, messages):
        reads, destroys = (_hint(tool, *names) for names in _HINTS)
        hints.setdefault(str(tool.get("name")), set()).add(
            False if destroys and not reads else reads
        )
    return {name: all(said) for name, said in hints.items() if said == {True} or False in said}


def _hint(tool: Any, *names: str) -> bool | None:
    values = (at(tool, f"annotations.{name}") for name in names)
    return next((value for value in values if isinstance(value, bool)), None)


def _listed(body: Mapping[str, Any]) -> list[Any]:
    lists = (at(body, key) for key in _TOOL_KEYS)
    return [_plain(tool) for each in lists if isinstance(each, (list, tuple)) for tool in each]


def _plain(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [*map(_plain, value)]
    if callable(value) and not hasattr(value, "model_dump"):  # Google's SDK takes functions
        return {"name": getattr(value, "__name__", ""), "description": value.__doc__}
    return plain(value)


def _definitions(given: Messages, messages: Iterable[Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from _flattened(_listed(given) if isinstance(given, Mapping) else [])
    finders = [each.tools_in for each in FORMATS.values() if each.tools_in]
    for message in messages:
        for find in finders if isinstance(message, dict) else ():
            if tools := find(message):
                yield from _flattened(tools)


def _flattened(tools: Any, namespace: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    for tool in map(_plain, tools) if isinstance(tools, (list, tuple)) else ():
        if not isinstance(tool, dict):
            continue
        inner: Any = next((tool[key] for key in _WRAPPERS if isinstance(tool.get(key), dict)), {})
        tool = {**tool, **inner}
        if members := next(filter(None, map(tool.get, _GROUPS)), None):
            yield from _flattened(members, str(tool.get("name") or ""))
        else:
            yield namespace, tool
