"""Cache markers of every kind: taking them off a message, and putting them back after an edit.

A marker is a field of a part or of a message, or a part of its own as in Bedrock.
"""

from __future__ import annotations

import operator
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ctxjev_core._formats.content import Part, is_text
from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core._support.text import without

POINT = "cachePoint"
_FIELDS = frozenset(("cache_control", "prompt_cache_breakpoint"))
_OPTIONS = "providerOptions"  # the AI SDK's, by provider
_OPTION_FIELDS = ("cacheControl", "cache_control", POINT)
_MARKING_KEYS = _FIELDS | {POINT, _OPTIONS}
_PART_LISTS = ("content", "output", "tool_calls")
_MARKABLE_TYPES = {
    "cache_control": ("text", "image", "image_url", "document", "tool_use", "tool_result"),
    "prompt_cache_breakpoint": ("text", "image_url", "input_text", "input_image", "input_file"),
    _OPTIONS: ("text", "image", "file", "tool-call", "tool-result"),
}
_OUTPUTS_WITH_PARTS = ("function_call_output", "custom_tool_call_output")


class _Marker(NamedTuple):
    fields: dict[str, Any]
    holder: Mapping[str, Any]
    """The part or the message that had it."""


def unmarked(value: Any) -> Any:
    """A plain message, part or tool definition without markers; itself, if that changes nothing.

    To mark a string, clients make a part of it, so a lone part of bare text becomes a string too.
    A call's arguments may use a marker's name freely.
    """
    bare = _stripped(value)
    if not isinstance(bare, dict):
        return bare
    key = _parts_key(bare)
    parts = bare.get(key) if "role" in bare or key == "output" else None
    if not (isinstance(parts, list) and len(parts) == 1 and isinstance(parts[0], dict)):
        return bare
    # An item of the type "message" is one that always has a list.
    kind = "text" if bare.get("type") == "message" else parts[0].get("type")
    text = parts[0].get("text")
    is_bare = kind in ("text", "input_text") and parts[0] == {"type": kind, "text": str(text)}
    return {**bare, key: text} if is_bare else bare


def _parts_key(message: Message) -> str:
    return "output" if message.get("type") in _OUTPUTS_WITH_PARTS else "content"


def _stripped(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        parts = [_stripped(part) for part in value if not is_point(part)]
        is_same = len(parts) == len(value) and all(map(operator.is_, parts, value))
        return value if is_same else parts
    if not isinstance(value, dict):
        return value
    for key in _PART_LISTS:
        held = value.get(key)
        if type(held) is list and (parts := _stripped(held)) is not held:
            value = {**value, key: parts}
    if _OPTIONS in value and (fields := marker_on(value)):
        kept = {name: without(each, *_OPTION_FIELDS) for name, each in value[_OPTIONS].items()}
        options = {name: each for name, each in kept.items() if each}
        return without(value, *fields) | ({_OPTIONS: options} if options else {})
    return value if _FIELDS.isdisjoint(value) else without(value, *_FIELDS)


def is_point(part: Any) -> bool:
    return isinstance(part, dict) and POINT in part


def marker_on(holder: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a part or a message that are its marker."""
    if _MARKING_KEYS.isdisjoint(holder):
        return {}
    fields = {key: holder[key] for key in (*_FIELDS, POINT) if holder.get(key)}
    options = holder.get(_OPTIONS)
    if isinstance(options, dict) and all(isinstance(each, dict) for each in options.values()):
        for name, each in options.items():
            if marking := {key: each[key] for key in _OPTION_FIELDS if key in each}:
                fields.setdefault(_OPTIONS, {})[name] = marking
    return fields


def restore_markers(
    originals: Sequence[Message], replacements: Replacements, marked: Collection[int] | None = None
) -> Replacements:
    """Moves each marker that an edit took away to the nearest place at or before it.

    `originals` are plain and have their markers. `replacements` is changed, and returned.
    `marked` are the replaced messages that had a marker, where the caller knows them.
    """
    marker, suspects = None, replacements if marked is None else marked
    for index in range(max(suspects, default=-1), -1, -1):
        if index not in suspects and marker is None:
            continue
        current = replacements.get(index, originals[index])
        if index in suspects and (lost := _last_marker(originals[index])):
            marker = marker if current and _last_marker(current) else lost
        if marker and current and (carrying := _marked(current, marker)):
            marker = None
            if carrying is not current:
                replacements[index] = carrying
    return replacements


def _last_marker(holder: Mapping[str, Any]) -> _Marker | None:
    if fields := marker_on(holder):
        return _Marker(fields, holder)
    for parts in map(holder.get, _PART_LISTS):
        for part in reversed(parts) if isinstance(parts, list) else ():
            if isinstance(part, dict) and (found := _last_marker(part)):
                return found
    return None


def _marked(message: Message, marker: _Marker) -> Message | None:
    """`None` where the message cannot carry the marker at its end."""
    if "role" in marker.holder:
        return _with_fields(message, marker.fields) if "role" in message else None
    parts = message.get(key := _parts_key(message))
    is_input = str(marker.holder.get("type")).startswith("input_")
    if isinstance(parts, str) and parts and not (is_input and message.get("role") == "assistant"):
        parts = [{"type": "input_text" if is_input else "text", "text": parts}]
    if not isinstance(parts, list) or not parts or not isinstance(last := parts[-1], dict):
        return None
    if _last_marker(last):
        return message
    if POINT in marker.fields:
        can_follow = is_text(last) or "toolUse" in last or "toolResult" in last
        return {**message, key: [*parts, marker.fields]} if can_follow else None
    if any(last.get("type") not in _MARKABLE_TYPES[name] for name in marker.fields):
        return None
    return {**message, key: [*parts[:-1], _with_fields(last, marker.fields)]}


def _with_fields(holder: Part, fields: dict[str, Any]) -> Part:
    marked = {**holder, **fields}
    if _OPTIONS in fields:
        own = holder.get(_OPTIONS) or {}
        added = {name: {**own.get(name, {}), **each} for name, each in fields[_OPTIONS].items()}
        marked[_OPTIONS] = {**own, **added}
    return holder if marked == holder else marked
