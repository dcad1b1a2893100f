"""What a format has to know. A new one subclasses `Format` and joins `table.FORMATS`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any

from ctxjev_core._history.steps import Edits, History, Image, Message, Replacements


class Evidence(IntEnum):
    """How strongly a message points to a format. Only tool traffic is proof."""

    NONE = 0
    LIKELY = 1
    PROOF = 2


class Format(ABC):
    name: str
    list_keys: tuple[str, ...] = ("messages",)
    """Where a request body holds the messages."""
    shape = ""
    """Its name for `Compactor.recall_tool`."""
    text_type = "text"

    @abstractmethod
    def evidence(self, message: Message) -> Evidence: ...

    @abstractmethod
    def read(self, history: History) -> None:
        """Fills in the steps and sizes of a history that holds only its messages."""

    @abstractmethod
    def write(self, history: History, edits: Edits) -> Replacements: ...

    def with_note(self, message: Message, note: str) -> Message:
        """A prompt or a result with `note` at its end."""
        key = "content" if "role" in message else "output"
        content = message.get(key) or []
        if not isinstance(content, list):
            return {**message, key: f"{content}\n\n{note}"}
        return {**message, key: [*content, {"type": self.text_type, "text": note}]}

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        raise NotImplementedError

    def arguments_of(self, call: Message) -> Any:
        """The arguments of one tool call, or `None` if the call is not in this format's shape."""
        return None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        raise NotImplementedError
