"""The input as it is given: a list or a request body, of dicts or of an SDK's objects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

from ctxjev_core._formats.table import FORMATS, UNKNOWN
from ctxjev_core._history.steps import Replacements, replace_messages
from ctxjev_core.errors import FormatError

Messages = Union[Sequence[Any], Mapping[str, Any]]
"""A list of messages, or a request body that holds one."""


def list_key(body: Mapping[str, Any]) -> str:
    for key in (key for each in FORMATS.values() for key in each.list_keys):
        if isinstance(body.get(key), (list, tuple)):
            return key
    raise FormatError(UNKNOWN)


def message_list(given: Messages) -> Sequence[Any]:
    if isinstance(given, Mapping):
        given = given[list_key(given)]
    if not isinstance(given, Sequence) or isinstance(given, (str, bytes)):
        raise FormatError(UNKNOWN)
    return given


def with_messages(given: Messages, messages: list[Any]) -> Any:
    """`messages` in the shape of `given`: a list, or a body with its other fields."""
    return {**given, list_key(given): messages} if isinstance(given, Mapping) else messages


def with_replacements(given: Messages, replacements: Replacements) -> Any:
    return with_messages(given, replace_messages(message_list(given), replacements))


def plain(message: Any) -> Any:
    """A message as dicts and lists, where it is or holds an SDK's objects."""
    if hasattr(message, "model_dump"):
        hidden = getattr(message, "__api_exclude__", None)
        return message.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude=hidden)
    for key in ("content", "tool_calls") if isinstance(message, dict) else ():
        parts = message.get(key)
        if isinstance(parts, tuple) or (
            isinstance(parts, list) and not all(isinstance(part, dict) for part in parts)
        ):
            message = {**message, key: [plain(part) for part in parts]}
    return message
