"""Editing messages whose content is a list of blocks, without touching the originals."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ctxjev_core._formats.content import without
from ctxjev_core._history.steps import (
    Call,
    Edits,
    History,
    Message,
    Replacements,
    Rewrite,
    Text,
    first_edited,
)
from ctxjev_core._support.text import to_json

_MARKABLE_TYPES = ("text", "image", "image_url", "document", "tool_use", "tool_result")


def voided_thinking(history: History, edits: Edits) -> list[int]:
    """The messages whose thinking has to go with these edits."""
    if not history.strips_thinking:
        return []
    first = 0 if history.voids_all_thinking else first_edited(edits)
    return [index for index in history.thinking_tokens if index >= first]


def argument_text(call: Call, arguments: dict[str, Any]) -> str:
    return str(arguments["input"]) if call.free_form else to_json(arguments)


class Editor:
    """Copies each message on its first change. A removed block is `None` until `finish`."""

    def __init__(self, history: History) -> None:
        self._originals = history.messages
        self._changed: Replacements = {}
        self._holed: set[tuple[int, str]] = set()

    def peek(self, index: int) -> Message:
        return self._changed.get(index) or self._originals[index]

    def message(self, index: int) -> Message:
        message = self._changed.get(index)
        if message is None:
            message = self._changed[index] = dict(self._originals[index])
        return message

    def blocks(self, index: int, key: str = "content") -> list[Any]:
        message = self.message(index)
        if (index, key) not in self._holed:
            self._holed.add((index, key))
            message[key] = list(message[key])
        blocks: list[Any] = message[key]
        return blocks

    def remove(self, index: int) -> None:
        self._changed[index] = None

    def is_removed(self, index: int) -> bool:
        return index in self._changed and self._changed[index] is None

    def call_edits(self, edits: Edits) -> Iterator[tuple[Call, Rewrite | None]]:
        """Applies the edits of texts, which are alike in every format, and yields the others."""
        for step, edit in edits.items():
            if isinstance(step, Text):
                self._edit_text(step, edit)
            else:
                yield step, edit

    def _edit_text(self, step: Text, edit: Rewrite | None) -> None:
        if step.block is None:
            self.message(step.message)["content"] = edit.text if edit else None
        else:
            blocks = self.blocks(step.message)
            blocks[step.block] = {**blocks[step.block], "text": edit.text} if edit else None

    def finish(self) -> Replacements:
        """Closes the holes and removes what they leave empty, which the providers reject."""
        for index, key in self._holed:
            if (message := self._changed[index]) is not None:
                message[key] = [block for block in message[key] if block is not None]
                if not message[key]:
                    emptied = {**message, key: None} if key == "content" else without(message, key)
                    self._changed[index] = emptied
        for index, message in self._changed.items():
            if message and message.get("role") in ("user", "assistant") and _is_empty(message):
                self._changed[index] = None
        keep_cache_markers(self._originals, self._changed)
        return self._changed


def keep_cache_markers(originals: list[Message], changed: Replacements) -> None:
    """A marker on a removed block moves to the nearest earlier block that can carry it."""
    marker = None
    for index in range(max(changed), -1, -1):
        current = changed.get(index, originals[index])
        if index in changed and not _marker(current):
            marker = _marker(originals[index]) or marker
        if marker and current and (marked := _marked(current, marker)):
            marker = None
            if marked is not current:
                changed[index] = marked


def _is_empty(message: Message) -> bool:
    return not any(message.get(key) for key in ("content", "tool_calls", "refusal", "audio"))


def _marker(message: Message | None) -> Any:
    """The last cache marker in a message, at any depth of its content."""
    content = message.get("content") if message else None
    for block in reversed(content) if isinstance(content, list) else ():
        if isinstance(block, dict) and (found := block.get("cache_control") or _marker(block)):
            return found
    return None


def _marked(message: Message, marker: Any) -> Message | None:
    content = message.get("content")
    if isinstance(content, str) and content:
        content = [{"type": "text", "text": content}]
    if not isinstance(content, list) or not content:
        return None
    if _marker({"content": content[-1:]}):
        return message
    if content[-1].get("type") not in _MARKABLE_TYPES:
        return None
    return {**message, "content": [*content[:-1], {**content[-1], "cache_control": marker}]}
