"""Where a history's requests ended, and a digest of each that is blind to cache markers."""

from __future__ import annotations

import hashlib
import marshal
from collections.abc import Sequence
from typing import Any

from ctxjev_core._formats import plain, restore_markers
from ctxjev_core._formats.content import without
from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core._support.text import to_json
from ctxjev_core.errors import FormatError

MARKER = "cache_control"
_MARKER_BYTES = MARKER.encode()
# The last version whose output depends on values alone, not on which objects are shared.
_MARSHAL_VERSION = 2


class Prefixes:
    def __init__(self, given: Sequence[Any], seed: bytes) -> None:
        self.messages: list[Message] = []
        """Plain, and without cache markers."""
        self.hashes: dict[int, bytes] = {}
        """By the length of each prefix that was a request: one that the model had to answer."""
        self._marked: dict[int, Message] = {}
        hasher = hashlib.sha256(seed)
        awaits_model = False
        response: Message = {}
        for index, message in enumerate(given):
            message, data = self._canonical(index, message)
            role, kind = message.get("role"), str(message.get("type"))
            if role == "assistant" or kind == "reasoning" or kind.endswith("_call"):
                if awaits_model and not _resumes(response, message):
                    self.hashes[index] = hasher.digest()
                awaits_model, response = False, message
            elif role or kind.endswith(("_call_output", "_response")):
                awaits_model = True
            hasher.update(data)
            self.messages.append(message)
        if awaits_model:
            self.hashes[len(given)] = hasher.digest()

    def _canonical(self, index: int, message: Any) -> tuple[Message, bytes]:
        try:
            data = marshal.dumps(message, _MARSHAL_VERSION)
        except ValueError:
            message = plain(message)
            data = _serialised(message)
        if not isinstance(message, dict):
            raise FormatError(f"message {index} is not an object")
        bare = message
        if _MARKER_BYTES in data and (bare := unmarked(message)) != message:
            self._marked[index] = message
        # To mark a string, clients make a block of it, and the providers see no difference.
        content = bare.get("content")
        if isinstance(content, list) and len(content) == 1 and _is_bare_text(content[0]):
            bare = {**bare, "content": content[0]["text"]}
        return bare, data if bare is message else _serialised(bare)

    def with_markers(self, replacements: Replacements) -> Replacements:
        """Puts the markers of this request on the replacements, which were made without any."""
        if displaced := self._marked.keys() & replacements.keys():
            originals = [self._marked.get(i, message) for i, message in enumerate(self.messages)]
            restore_markers(originals, replacements)
            for index in displaced:  # LiteLLM also takes a marker on the message itself
                if MARKER in originals[index] and (message := replacements[index]):
                    message[MARKER] = originals[index][MARKER]
        return replacements


def unmarked(value: Any) -> Any:
    """A message, block or tool without markers. A call's arguments may use the word freely."""
    if isinstance(value, (list, tuple)):
        return [unmarked(item) for item in value]
    if not isinstance(value, dict):
        return value
    inner = {key: unmarked(value[key]) for key in ("content", "tool_calls") if key in value}
    return without({**value, **inner}, MARKER)


def _resumes(response: Message, message: Message) -> bool:
    """Claude Code can put a result between two calls of one response, which share its id."""
    if not response.get("id") or response["id"] != message.get("id"):
        return False
    # The id alone proves nothing: the Agents SDK gives all items the same stand-in.
    content = response.get("content")
    last = content[-1] if isinstance(content, list) and content else None
    return isinstance(last, dict) and last.get("type") == "tool_use"


def _is_bare_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "text" and part.keys() == {"type", "text"}


def _serialised(message: Any) -> bytes:
    try:
        return marshal.dumps(message, _MARSHAL_VERSION)  # several times as fast as JSON
    except ValueError:
        try:
            return to_json(message).encode("utf-8", "surrogatepass")
        except (RecursionError, TypeError, ValueError) as error:
            raise FormatError(f"a message cannot be sent as JSON ({error})") from None
