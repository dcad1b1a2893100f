"""Reading the JSON that messages are made of."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ctxjev_core.errors import FormatError

Part = dict[str, Any]
"""One element of a message's content, which some providers call a block."""

TEXT_TYPES = ("text", "input_text", "output_text")
MAX_DEPTH = 200
TOO_DEEP = f"the history is nested more than {MAX_DEPTH} levels deep"


def check_depth(value: Any) -> None:
    """Past this check, any walk over the value may recurse. It also stops a cycle."""
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        held: list[Any] = []
        for one in level:
            held += one.values() if isinstance(one, dict) else one
        # Most values are strings, which the first test passes over several times faster.
        nested = (item for item in held if type(item) is not str and isinstance(item, (dict, list)))
        level = list({id(item): item for item in nested}.values())
        if not level:
            return
    raise FormatError(TOO_DEEP)


def string(holder: Mapping[str, Any], key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str):
        raise FormatError(f'"{key}" must be a string')
    return value


def parts_of(content: Any) -> list[Part]:
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise FormatError("its content must be a string or a list of objects")
    return content


def is_text(part: Part) -> bool:
    """Gemini's and Bedrock's parts have no type: their key tells."""
    return part["type"] in TEXT_TYPES if "type" in part else part.get("text") is not None


def label_of(part: Part) -> str:
    """What to call a part or an item in a notice."""
    kind = part.get("type") or part.get("role") or next(filter(part.get, part), "empty")
    return str(kind)[:40]


def at(holder: Any, path: str) -> Any:
    """The value at a dotted path, through mappings and an SDK's objects, or `None`."""
    for key in path.split("."):
        if holder is None:
            break
        holder = holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)
    return holder
