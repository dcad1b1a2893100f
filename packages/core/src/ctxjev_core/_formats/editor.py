"""Editing messages without touching the originals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ctxjev_core._formats.content import Part
from ctxjev_core._history.steps import History, Message, Replacements


class Editor:
    """Copies each message on its first change. A removed part is `None` until the end."""

    def __init__(self, history: History, content_key: str) -> None:
        self.history = history
        self.changed: Replacements = {}
        self.opened: set[tuple[int, str]] = set()
        """The lists of parts that have been copied, by message and field."""
        self.unlinked: set[int] = set()
        """The rounds that have to do without their linked reasoning."""
        self._content_key = content_key

    def peek(self, index: int) -> Message:
        return self.changed.get(index) or self.history.messages[index]

    def message(self, index: int) -> Message:
        message = self.changed.get(index)
        if message is None:
            message = self.changed[index] = dict(self.history.messages[index])
        return message

    def blocks(self, index: int, key: str | None = None) -> list[Any]:
        message, key = self.message(index), key or self._content_key
        if (index, key) not in self.opened:
            self.opened.add((index, key))
            message[key] = list(message[key])
        blocks: list[Any] = message[key]
        return blocks

    def change(
        self, index: int, block: int, how: Callable[[Part], Part], key: str | None = None
    ) -> None:
        blocks = self.blocks(index, key)
        blocks[block] = how(blocks[block])

    def remove(self, index: int) -> None:
        self.changed[index] = None

    def is_removed(self, index: int) -> bool:
        return index in self.changed and self.changed[index] is None

    def survivors(self) -> list[int]:
        return [index for index in range(len(self.history.messages)) if not self.is_removed(index)]

    def parts(self, index: int) -> Iterator[tuple[int, Part]]:
        """The parts that a message still has, with their places."""
        content = None if self.is_removed(index) else self.peek(index).get(self._content_key)
        parts = enumerate(content if isinstance(content, list) else ())
        return ((block, part) for block, part in parts if isinstance(part, dict))
