"""The bookkeeping of reading that is the same in every format."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Any

from ctxjev_core._formats.content import (
    IMAGE_TYPES,
    MAX_DEPTH,
    TEXT_TYPES,
    THINKING_TYPES,
    check_depth,
    inline_image,
    part_tokens,
    part_types,
)
from ctxjev_core._history.steps import Call, Constraint, History, Message, Side, Text
from ctxjev_core._support.text import to_json
from ctxjev_core.errors import FormatError

MESSAGE_TOKENS = 3
_HALF_PAIR = re.compile("[\ud800-\udfff]")
_ORDINARY_TYPES = (
    *TEXT_TYPES, *IMAGE_TYPES, *THINKING_TYPES, "document", "tool_use", "tool_result",
)  # fmt: skip
# Codex describes each part of a user message here, so the parts cannot change in number.
PART_METADATA = "internal_chat_message_metadata_passthrough"


def has_free_text(message: Message) -> bool:
    """Text beside an unknown block may cite it, and so cannot change."""
    kinds = part_types(message)
    is_described = PART_METADATA in message and len(kinds) > 1
    return not is_described and all(kind in _ORDINARY_TYPES for kind in kinds)


def string(holder: dict[str, Any], key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str):
        raise FormatError(f'"{key}" must be a string')
    return value


def parts_of(content: Any) -> list[dict[str, Any]]:
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise FormatError("its content must be a string or a list of objects")
    return content


class Reader:
    """Collects a history's steps as a format reports them, message by message."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.index = 0
        self._responding = False
        self._response_id: object = None
        self._last_call_round = -1
        # Some servers number calls anew in each response, so an id can be met more than once.
        self._waiting: dict[str, deque[Call]] = defaultdict(deque)
        self._uses: Counter[str] = Counter()

    def read(self, read_message: Callable[[Reader, Message], None]) -> None:
        history = self.history
        for index, message in enumerate(history.messages):
            self.index = index
            history.message_tokens.append(MESSAGE_TOKENS)
            try:
                read_message(self, message)
            except FormatError as error:
                raise FormatError(f"message {self.index}: {error}") from None
            except (AttributeError, TypeError, ValueError) as error:
                reason = f"not valid as {history.format} ({error})"
                raise FormatError(f"message {self.index}: {reason}") from error
            history.message_rounds.append(history.rounds)
            is_system = message.get("role") in ("system", "developer")
            side: Side = "model" if self._responding else "system" if is_system else "client"
            history.message_sides.append(side)
        for step in history.steps:
            if isinstance(step, Text) and not has_free_text(history.messages[step.message]):
                step.constraint = Constraint.FIXED
            elif isinstance(step, Call) and step.result_message < 0:
                step.fix("no result yet")

    def speaker(self, is_model: bool, response_id: object = None) -> None:
        """A round opens when the model starts a response, which can span several messages."""
        if is_model:
            continues = self._responding
            # Ids know better: a call's result can come early, or be missing from a log.
            if response_id and self._response_id:
                has_call = self._last_call_round == self.history.rounds
                continues = response_id == self._response_id or (continues and not has_call)
            self.history.rounds += not continues
            self._response_id = response_id
        self._responding = is_model

    def other(self, value: Any) -> int:
        tokens = part_tokens(value, self.history.count)
        self.history.message_tokens[-1] += tokens
        return tokens

    def thinking(self, value: Any) -> None:
        sizes = self.history.thinking_tokens
        sizes[self.index] = sizes.get(self.index, 0) + self.other(value)
        blocks = value if isinstance(value, list) else [value]
        parts = [p for b in blocks for p in (b, *(b.get("summary") or ())) if isinstance(p, dict)]
        texts = self.history.thinking_texts
        found = [texts.get(self.index), *(p.get("thinking") or p.get("text") for p in parts)]
        if readable := "\n\n".join(text for text in found if text and isinstance(text, str)):
            texts[self.index] = readable

    def text(self, role: str, text: str, block: int | None = None) -> None:
        if text:
            name = f"msg:{self.index}" if block is None else f"msg:{self.index}:{block}"
            step = Text(name, role, text, self.other(text), self.history.rounds, self.index, block)
            self.history.steps.append(step)

    def content(self, role: str, content: Any) -> None:
        """Content that holds no tool traffic."""
        if isinstance(content, str):
            self.text(role, content)
        elif content is not None:
            for block, part in enumerate(parts_of(content)):
                self.part(role, part, block)

    def part(self, role: str, part: dict[str, Any], block: int) -> None:
        if part.get("type") in TEXT_TYPES:
            self.text(role, string(part, "text"), block)
        else:
            self.other(part)

    def call(self, call_id: str, name: str, given: Any, block: int = 0) -> Call:
        """`given` is the arguments as an object, as JSON text, or as free-form text."""
        if not self._responding:
            raise FormatError('it holds a tool call, but its role is not "assistant"')
        tokens = self.other(name) + self.other(given if isinstance(given, str) else to_json(given))
        arguments = _parsed(given) if isinstance(given, str) else given
        free_form = not isinstance(arguments, dict)
        self._last_call_round = self.history.rounds
        self._uses[call_id] += 1
        repeat = f"#{self._uses[call_id]}" if self._uses[call_id] > 1 else ""
        call = Call(
            id=f"tool:{call_id}{repeat}",
            call_id=call_id,
            name=name,
            arguments={"input": given} if free_form else arguments,
            argument_tokens=tokens,
            round=self.history.rounds,
            message=self.index,
            block=block,
            free_form=free_form,
        )
        if isinstance(given, str) and _escapes_half_a_pair(given, arguments):
            call.fix("its arguments hold a broken character")
        waiting = self._waiting[call_id]
        if waiting and waiting[0].round != call.round:
            waiting.clear()
        waiting.append(call)
        self.history.steps.append(call)
        return call

    def result(self, call_id: str, content: Any, failed: bool | None, block: int = 0) -> None:
        tokens = self.other(content)
        if not self._waiting.get(call_id):
            return  # its call is on the server, or was lost; either way it passes through
        call = self._waiting[call_id].popleft()
        call.output_tokens, call.failed = tokens, failed
        call.result_message, call.result_block = self.index, block
        if isinstance(content, str) or content is None:
            call.output = content or ""
            return
        parts = content if isinstance(content, list) else [None]
        known = [part for part in parts if isinstance(part, dict)]
        texts = [string(part, "text") for part in known if part.get("type") in TEXT_TYPES]
        images = [inline_image(part) for part in known if part.get("type") in IMAGE_TYPES]
        call.output, call.images = "\n".join(texts), list(filter(None, images))
        if len(texts) + len(call.images) < len(parts):
            call.fix("its result holds more than text and images")


def _escapes_half_a_pair(given: str, parsed: Any) -> bool:
    """Harmless as an escape; but decoded and written back, it would break the request."""
    if "\\ud" not in given and "\\uD" not in given:
        return False
    return len(_HALF_PAIR.findall(to_json(parsed))) > len(_HALF_PAIR.findall(given))


def _parsed(arguments: str) -> Any:
    try:
        parsed = json.loads(arguments)
    except ValueError:
        return arguments
    if arguments.count("{") + arguments.count("[") > MAX_DEPTH:
        check_depth(parsed)
    return parsed
