"""The input as it is given: a list or a request body, of dicts or of an SDK's objects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Union

from ctxjev_core._formats.format import Format, dumped
from ctxjev_core._formats.table import FORMATS, UNKNOWN
from ctxjev_core._history.steps import Replacements, replace_messages
from ctxjev_core.errors import FormatError

Messages = Union[Sequence[Any], Mapping[str, Any]]
"""A list of messages, or a request body that holds one."""

_LIST_KEYS = tuple(dict.fromkeys(key for each in FORMATS.values() for key in each.list_keys))
_SDK_FORMATS = [each for each in FORMATS.values() if each.sdk]
_PART_KEYS = ("tool_calls", *{each.content_key for each in FORMATS.values()})


def has_history(given: Messages) -> bool:
    """False for a valid request whose history is not in it: bare text, a template, a thread."""
    if not isinstance(given, Mapping):
        return True
    held = [key for key in _LIST_KEYS if given.get(key) is not None]
    formats = [each for each in FORMATS.values() if not held or set(held) & set(each.list_keys)]
    if any(given.get(key) for each in formats for key in each.server_history_keys):
        return False
    if not held:
        return not given.get("prompt")
    return any(key == "messages" or isinstance(given[key], (list, tuple)) for key in held)


def list_key(body: Mapping[str, Any]) -> str:
    for key in _LIST_KEYS:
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
    """A changed message is a dict, unless the original's library takes only its own objects."""
    originals = message_list(given)
    revived = {
        index: owner.revived(originals[index], message)
        for index, message in replacements.items()
        if message and (owner := _owner(originals[index]))
    }
    return with_messages(given, replace_messages(originals, {**replacements, **revived}))


def plain(message: Any) -> Any:
    """A message as dicts and lists, where it is or holds an SDK's objects."""
    if not isinstance(message, dict):
        if isinstance(message, tuple) and len(message) == 2:  # LangChain's shorthand
            return plain({"role": message[0], "content": message[1]})
        if not hasattr(message, "model_dump"):
            return message
        return owner.plain(message) if (owner := _owner(message)) else dumped(message)
    for key in _PART_KEYS:
        parts = message.get(key)
        if isinstance(parts, tuple) or (
            isinstance(parts, list) and not all(isinstance(part, dict) for part in parts)
        ):
            message = {**message, key: [plain(part) for part in parts]}
    return message


def _owner(message: Any) -> Format | None:
    """The format whose library defines the message's class, or a base of it."""
    for kind in type(message).__mro__:
        for each in _SDK_FORMATS:
            if kind.__module__.startswith(each.sdk):
                return each
    return None
