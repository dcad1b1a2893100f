"""What a format has to know. A new one subclasses `Format` and joins `table.FORMATS`.

The defaults suit messages that have a role and a list of parts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple

from ctxjev_core._formats import text_actions, thinking
from ctxjev_core._formats.constraints import constrain_steps
from ctxjev_core._formats.content import Part, is_text, label_of, parts_of, string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.images import is_image
from ctxjev_core._formats.markers import is_point
from ctxjev_core._formats.reader import Reader
from ctxjev_core._history.steps import Call, Edits, History, Image, Message

THINKING_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")


class Evidence(IntEnum):
    """How strongly a history points to a format. Two formats cannot both have proof."""

    NONE = 0
    LIKELY = 1
    PROOF = 2
    WRAPPER = 3
    """Proof of a framework's own messages, which may hold any provider's parts."""


class Marks(NamedTuple):
    """What occurs anywhere in a history, gathered in one pass for all formats to judge."""

    keys: set[str]
    """The messages' fields that have a value."""
    kinds: set[tuple[str, str]]
    """Each message's role and type, either of which may be empty."""
    parts: set[str]
    """Each part's type, which may be empty."""
    part_keys: set[str]
    first_role: str


class Format:
    name: str
    shape = ""
    """Its name for `Compactor.recall_tool`."""
    sdk = ""
    """The module of the classes that its messages must be given back as, if dicts will not do."""

    # Where a request body holds things. A dot leads into an object.
    list_keys: tuple[str, ...] = ("messages",)
    system_keys: tuple[str, ...] = ("system",)
    tool_keys: tuple[str, ...] = ("tools",)
    server_history_keys: tuple[str, ...] = ()
    tools_in: Callable[[Message], Any] | None = None
    """Gives the tool definitions that a message adds to those of the request."""

    content_key = "content"
    text_type: str | None = "text"
    no_content: Any = None
    """The content of a message that has only calls left."""
    payload_keys: tuple[str, ...] = ()
    """The fields besides its content that make a message worth sending."""
    family = ""
    """The model to assume where none is named."""
    moves_system_messages = False
    """Whether one that has lost its neighbours moves on, to be between a prompt and a response."""
    ties_thinking = True
    """Whether a response whose thinking is kept has to stay or go as a whole."""

    def evidence(self, marks: Marks) -> Evidence:
        raise NotImplementedError

    # Reading

    def read(self, history: History) -> Counter[str]:
        """Fills in a history that holds only its messages, and gives the size of what is opaque."""
        reader = Reader(history, self.content_key)
        reader.read(self.read_message)
        self.constrain(reader)
        constrain_steps(reader, self.ties_thinking)
        text_actions.find(history)
        return reader.uncuttable

    def role(self, message: Message) -> str:
        """`user`, `assistant`, `tool`, `system` or `developer`; anything else is not understood."""
        return string(message, "role") if "role" in message else ""

    def read_message(self, reader: Reader, message: Message) -> None:
        role = self.role(message)
        reader.speaker(role)
        self.read_content(reader, role, message)

    def read_content(self, reader: Reader, role: str, message: Message) -> None:
        content = message.get(self.content_key)
        if not role:
            reader.opaque(message, label_of(message))
        elif isinstance(content, str):
            reader.text(role, content)
        elif content is not None:
            reader.lends_images = self.holds_screenshots(message)
            for block, part in enumerate(parts_of(content)):
                self.read_part(reader, role, part, block)

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        if is_text(part):
            reader.text(role, string(part, "text"), block)
        elif part.get("type") in THINKING_TYPES:
            reader.thinking(part, self.content_key, block, link=part.get("id"))
        elif is_image(part):
            reader.picture(role, part, block)
        elif not is_point(part):
            reader.opaque(part, label_of(part), self.content_key, block)

    def holds_screenshots(self, message: Message) -> bool:
        """Whether the images of a user message that follows a result belong to that result."""
        return False

    def constrain(self, reader: Reader) -> None:
        """Adds the format's own rules on what has to stay."""

    def model_of(self, message: Message) -> Any:
        """The model that a response says it came from."""
        return message.get("model")

    # Writing

    def rewrite_content(self, editor: Editor, index: int, text: str | None) -> None:
        """For a message whose content is a string."""
        editor.message(index)[self.content_key] = self.no_content if text is None else text

    def remove_call(self, editor: Editor, call: Call) -> None:
        editor.blocks(call.message)[call.block] = None
        editor.blocks(call.result_message)[call.result_block] = None

    def rewrite_result(self, editor: Editor, call: Call, text: str) -> None:
        editor.change(call.result_message, call.result_block, lambda p: self.with_result(p, text))

    def rewrite_arguments(self, editor: Editor, call: Call, arguments: dict[str, Any]) -> None:
        editor.change(call.message, call.block, lambda p: self.with_arguments(p, call, arguments))

    def with_result(self, part: Part, text: str) -> Part:
        raise NotImplementedError

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        raise NotImplementedError

    def unlink(self, editor: Editor, index: int) -> None:
        """Takes from a response the ids by which the API would look for its removed reasoning."""
        for block, _ in editor.parts(index):
            editor.change(index, block, self.unlinked)

    def unlinked(self, part: Part) -> Part:
        return part

    def without_thinking(self, message: Message) -> Message:
        """For thinking that is in fields of the message, and not among its parts."""
        return message

    def after_edits(self, editor: Editor, edits: Edits) -> None:
        """Mends what the edits left inconsistent. Removed parts are still `None`."""

    def alternates(self, history: History) -> bool:
        """Whether the provider refuses two neighbouring messages of one role."""
        return thinking.has_strict_turns(history.model)

    def can_join(self, earlier: Message, later: Message) -> bool:
        return self.role(earlier) == self.role(later) in ("user", "assistant")

    def text_part(self, text: str) -> Part:
        return {"type": self.text_type, "text": text} if self.text_type else {"text": text}

    def with_note(self, message: Message, note: str, is_result: bool) -> Message | None:
        """A prompt or a result with `note` at its end, unless it has no place for one."""
        return None if is_result else self.appended(message, self.content_key, note)

    def appended(self, message: Message, key: str, note: str) -> Message:
        content = message.get(key) or []
        if not isinstance(content, list):
            return {**message, key: f"{content}\n\n{note}"}
        return {**message, key: [*content, self.text_part(note)]}

    # Objects of `sdk`

    def plain(self, given: Any) -> Message:
        return dumped(given)

    def revived(self, original: Any, message: Message) -> Any:
        raise NotImplementedError

    # The recall tool

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        raise NotImplementedError

    def arguments_of(self, call: Message) -> Any:
        """The arguments of one tool call, or `None` if the call is not in this format's shape."""
        return None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        raise NotImplementedError


def dumped(given: Any) -> Message:
    """A Pydantic object as its SDK would send it."""
    hidden = getattr(given, "__api_exclude__", None)
    message: Message = given.model_dump(
        mode="json", by_alias=True, exclude_unset=True, exclude=hidden
    )
    return message


def parts_in(message: Mapping[str, Any], key: str = "content") -> Iterator[Part]:
    content = message.get(key)
    parts = content if isinstance(content, list) else ()
    return (part for part in parts if isinstance(part, dict))
