"""Pydantic AI's messages, shown to the compactor as the AI SDK's, which have the same parts.

Each shown part says under `_AT` where it came from. Only the changes are carried back, so all else
survives as it was.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    BinaryContent,
    CachePoint,
    ModelMessage,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    UserPromptPart,
)

from ctxjev_core._formats.content import Part, at
from ctxjev_core._history.steps import Message, Replacements, replace_messages
from ctxjev_core._support.text import as_text

_AT = "at"
"""The index of the message, of its part, and of the item where the part is a list of them."""
_ITEM_ID = "providerOptions.openai.itemId"


def shown(messages: Sequence[ModelMessage]) -> list[Message]:
    return [
        {
            "role": "assistant" if isinstance(message, ModelResponse) else "user",
            "content": [
                {**piece, _AT: [index, place, item]}
                for place, part in enumerate(message.parts)
                for item, piece in _pieces(part)
            ],
        }
        for index, message in enumerate(messages)
    ]


def system_prompts(messages: Sequence[ModelMessage]) -> list[str]:
    """They are not shown among the messages, and never change."""
    return [p.content for m in messages for p in m.parts if isinstance(p, SystemPromptPart)]


def _pieces(part: Any) -> Iterator[tuple[int, Part]]:
    if isinstance(part, UserPromptPart):
        items = enumerate(_items(part))
        yield from ((n, _item(item)) for n, item in items if not isinstance(item, CachePoint))
    elif not isinstance(part, SystemPromptPart):
        yield 0, {**_piece(part), **_provider_state(part)}


def _items(prompt: UserPromptPart) -> Sequence[Any]:
    return [prompt.content] if isinstance(prompt.content, str) else prompt.content


def _item(item: object) -> Part:
    if isinstance(item, str):
        return {"type": "text", "text": item}
    if isinstance(item, BinaryContent):
        return {"type": "file", "mediaType": item.media_type, "data": item.base64}
    return {"type": type(item).__name__, "text": getattr(item, "content", "")}


def _piece(part: Any) -> Part:
    if isinstance(part, ThinkingPart):
        return {"type": "reasoning", "text": part.content, "signature": part.signature}
    if isinstance(part, BaseToolCallPart):
        named = {"toolCallId": part.tool_call_id, "toolName": part.tool_name}
        is_hosted = not isinstance(part, ToolCallPart)
        return {
            "type": "tool-call",
            **named,
            "input": part.args or {},
            "providerExecuted": is_hosted,
        }
    if isinstance(part, BaseToolReturnPart) or (
        isinstance(part, RetryPromptPart) and part.tool_name
    ):
        return {"type": "tool-result", "toolCallId": part.tool_call_id, "output": _output(part)}
    if isinstance(part, (TextPart, RetryPromptPart)):
        return _item(as_text(part.content))
    content = getattr(part, "content", "")
    return {"type": part.part_kind, "text": content if isinstance(content, str) else ""}


def _output(part: BaseToolReturnPart | RetryPromptPart) -> Part:
    if isinstance(part, RetryPromptPart):
        return {"type": "error-text", "value": as_text(part.content)}
    text = part.model_response_str(wrap_if_error=False)
    if part.outcome == "denied":
        return {"type": "execution-denied", "reason": text}
    if part.outcome != "success" and not (part.files or part.tool_kind):
        return {"type": "error-text", "value": text}
    # The framework reads a typed result back, so that has to stay as it is.
    typed = [{"type": part.tool_kind}] if part.tool_kind else []
    return {"type": "content", "value": [_item(text), *map(_item, part.files), *typed]}


def _provider_state(part: Any) -> Part:
    options = {}
    if item_id := getattr(part, "id", None):
        options["openai"] = {"itemId": item_id}
    if signature := at(part, "provider_details.thought_signature"):
        options["google"] = {"thoughtSignature": signature}
    return {"providerOptions": options} if options else {}


def carried_back(originals: Sequence[ModelMessage], changes: Replacements) -> list[ModelMessage]:
    rebuilt: dict[int, Any] = {}
    for index, new in changes.items():
        message: Any = originals[index]
        parts = [part for part in message.parts if isinstance(part, SystemPromptPart)]
        pieces = new["content"] if new else ()
        for origin, group in groupby(pieces, lambda piece: piece.get(_AT, [])[:2]):
            original = originals[origin[0]].parts[origin[1]] if origin else None
            parts.append(_edited(original, list(group)))
        rebuilt[index] = replace(message, parts=parts) if parts else None
    return replace_messages(originals, rebuilt)


def _edited(part: Any, pieces: list[Part]) -> Any:
    if part is None:  # text in place of an image
        return UserPromptPart([piece["text"] for piece in pieces])
    if isinstance(part, UserPromptPart):
        return _edited_prompt(part, {piece[_AT][2]: piece for piece in pieces})
    [new], old = pieces, _piece(part)
    changes: dict[str, Any] = {}
    if getattr(part, "id", None) and not at(new, _ITEM_ID):
        changes["id"] = None
    if isinstance(part, ToolCallPart) and new["input"] != old["input"]:
        changes["args"] = new["input"]
    elif new.get("output") != old.get("output"):
        changes["content"] = new["output"]["value"]
    elif new.get("text") != old.get("text"):
        changes["content"] = new["text"]
    return replace(part, **changes) if changes else part


def _edited_prompt(prompt: UserPromptPart, pieces: dict[int, Part]) -> UserPromptPart:
    items = [
        pieces[place]["text"] if isinstance(item, str) else item
        for place, item in enumerate(_items(prompt))
        if place in pieces or (isinstance(item, CachePoint) and place - 1 in pieces)
    ]
    return replace(prompt, content=items[0] if isinstance(prompt.content, str) else items)
