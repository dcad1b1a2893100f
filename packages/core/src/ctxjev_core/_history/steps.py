"""What every format is read into, and the edits that every format can write back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple, Optional, Union

from ctxjev_core._support.tokens import CountTokens

Message = dict[str, Any]
Action = Literal["keep", "summarize", "drop"]
Side = Literal["model", "client", "system"]
Replacements = dict[int, Optional[Message]]
"""The new form of each changed message, by its index. `None` removes it."""


class Image(NamedTuple):
    media_type: str
    base64: str

    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.base64}"

    def anthropic_block(self) -> dict[str, Any]:
        source = {"type": "base64", "media_type": self.media_type, "data": self.base64}
        return {"type": "image", "source": source}


class Constraint(IntEnum):
    """How far the provider lets a step change, from most to least."""

    FREE = 0
    WITH_ROUND = 1
    """It can be removed only together with its whole round."""
    STAYS = 2
    """It can be shortened, but not removed."""
    FIXED = 3


@dataclass(eq=False)
class Text:
    """Words of the user, the assistant or the system."""

    id: str
    role: str
    text: str
    tokens: int
    round: int
    message: int
    block: int | None
    """Its place in the message's content; `None` where the content is a string."""
    constraint: Constraint = Constraint.FREE


@dataclass(eq=False)
class Picture(Text):
    """An image that a user's message holds. Its `text` is empty."""

    image: Image = Image("", "")  # noqa: RUF009


@dataclass(eq=False)
class Call:
    """A tool call together with its result."""

    id: str
    call_id: str
    name: str
    arguments: dict[str, Any]
    """A free-form input, which is not JSON, is held under `input`."""
    argument_tokens: int
    round: int
    message: int
    block: int
    free_form: bool = False
    output: str = ""
    images: Sequence[Image] = ()
    output_tokens: int = 0
    failed: bool | None = None
    """`None` where the format has no error flag."""
    result_message: int = -1
    result_block: int = 0
    constraint: Constraint = Constraint.FREE
    fixed_because: str = ""
    arguments_editable: bool = True
    """False where only the result can be rewritten, so that a `Rewrite` must give no arguments."""
    running: bool = False
    """Whether it is an async call that is still open."""
    is_text_action: bool = False
    """Whether the call is only written in the assistant's text, which has a step of its own."""
    carriers: Sequence[Text] = ()
    """The texts and pictures of a user message that hold its result, or some of it."""

    def fix(self, reason: str) -> None:
        self.constraint, self.fixed_because = Constraint.FIXED, self.fixed_because or reason

    @property
    def tokens(self) -> int:
        return self.argument_tokens + self.output_tokens


Step = Union[Text, Call]


def constrain(steps: Iterable[Step], constraint: Constraint) -> None:
    for step in steps:
        step.constraint = max(step.constraint, constraint)


@dataclass(eq=False)
class Aside:
    """A part of a model's response that is no step. The writer decides whether it goes."""

    kind: Literal["thinking", "blank", "hosted", "opaque"]
    """`hosted` is the traffic of a provider's own tool. What is `opaque` never goes."""
    round: int
    position: int
    """How many of the response's steps come before it."""
    message: int
    key: str | None
    """The field that holds it; `None` where it is the whole message."""
    block: int | None
    is_bound: bool = False
    """Whether it is thinking that is signed together with all that comes before it."""
    is_linked: bool = False
    """Whether it is thinking that the ids of its response's other parts refer to."""


@dataclass(frozen=True)
class Entry:
    """One text, or one tool call with its result."""

    id: str
    role: Literal["user", "assistant", "tool"]
    content: str
    """The text, or an excerpt of it."""
    timestamp: float
    tool_name: str | None = None
    source_tokens: int | None = None
    """The size of the whole, where `content` is an excerpt."""


class Rewrite(NamedTuple):
    """New text for a step. For a call it replaces the whole result, images included."""

    text: str
    arguments: dict[str, Any] | None = None


Edits = dict[Step, Optional[Rewrite]]
"""`None` removes the step."""


@dataclass(eq=False)
class History:
    format: str
    """The name of the format that it was read from."""
    messages: list[Message]
    count: CountTokens
    strips_thinking: bool
    """Whether writing removes the thinking that follows the first edit."""
    preamble_tokens: int = 0
    """The system prompt and tool definitions of a request body."""
    opaque_tokens: int = 0
    """The parts of messages that are not understood, and so never go."""
    steps: list[Step] = field(default_factory=list)
    rounds: int = 0
    """The number of model responses. Steps count them from 1."""
    message_rounds: list[int] = field(default_factory=list)
    message_tokens: list[int] = field(default_factory=list)
    message_sides: list[Side] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """One for each message, where the input is ctxjev's own list of entries."""
    thinking_tokens: dict[int, int] = field(default_factory=dict)
    """By message, for each message that holds thinking."""
    thinking_texts: dict[int, str] = field(default_factory=dict)
    """By message, what can be read of its thinking and hosted tools, to be archived if it goes."""
    voids_all_thinking: bool = False
    """Whether writing removes thinking before the first edit too, since none of it is valid."""
    pictures: list[Picture] = field(default_factory=list)
    """They are not among the steps, but an edit can remove one or put text in its place."""
    notices: list[str] = field(default_factory=list)
    """What the user should be told about how it was read."""
    model: str = ""
    has_manual_thinking: bool = False
    """Whether a tool loop in progress must open with thinking, even where thinking is stripped."""
    folds: bool = False
    """Whether old words may go. A system message then moves on, and holds no neighbour for ever."""
    read_only_tools: dict[str, bool] = field(default_factory=dict)
    """Whether a tool changes nothing, for each whose definition says."""
    context_start: int = 0
    """The provider ignores the messages before this one, which holds its own summary of them."""
    asides: list[Aside] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return self.preamble_tokens + sum(self.message_tokens[self.context_start :])

    @property
    def calls(self) -> list[Call]:
        return [step for step in self.steps if isinstance(step, Call)]


@dataclass(frozen=True)
class CacheCost:
    """What a change costs a prompt cache, which matches by prefix."""

    first_changed_message: int | None = None
    invalidated_tokens: int = 0
    """The tokens from the first change on, which the provider has to write again."""


def first_edited(edits: Edits) -> int:
    """The index of the first message that the edits change."""
    return min(
        step.result_message
        if isinstance(step, Call) and edit is not None and edit.arguments is None
        else step.message
        for step, edit in edits.items()
    )


def replace_messages(messages: Sequence[Any], replacements: Replacements) -> list[Any]:
    replaced = (replacements.get(index, message) for index, message in enumerate(messages))
    return [message for message in replaced if message is not None]
