"""LangChain's messages, whose blocks are in any provider's form or in its own, there and back."""

from __future__ import annotations

from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, SystemMessage, ToolMessage

from ctxjev_core._formats.content import without
from ctxjev_core._formats.results import rewritten
from ctxjev_core._history.steps import Image, Message
from ctxjev_core._loop.prefixes import unmarked
from ctxjev_core._support.text import to_json
from ctxjev_core.adapters import _blocks
from ctxjev_core.adapters._blocks import Block

_THINKING = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")
# A call is in `tool_calls`, and often again in the content, with its arguments under this key.
_ARGUMENT_KEYS = {
    "tool_use": "input",
    "tool_call": "args",
    "function_call": "arguments",
    "custom_tool_call": "input",
}


def _parts(message: AnyMessage) -> list[Block]:
    content = message.content
    parts = [content] if isinstance(content, str) and content else content
    return [_blocks.text(part) if isinstance(part, str) else part for part in parts]


def _call_id(part: Block) -> Any:
    return part.get("call_id") or part.get("id") if part.get("type") in _ARGUMENT_KEYS else None


def _is_hosted(part: Block) -> bool:
    kind = str(part.get("type"))
    return kind not in _ARGUMENT_KEYS and kind.endswith(("_call", "_tool_use", "_tool_result"))


def _block(part: Block) -> Block:
    part = unmarked(part["value"] if part.get("type") == "non_standard" else part)
    kind = part.get("type")
    if kind == "text":
        return _blocks.text(part.get("text") or "")
    if kind in _THINKING:
        return {**part, "type": "thinking"}
    if "base64" not in part:
        return _blocks.opaque(part, hosted=True) if _is_hosted(part) else part
    if kind == "image":
        return Image(part.get("mime_type", ""), part["base64"]).anthropic_block()
    return _blocks.opaque({"data": part["base64"]})


def shown(message: AnyMessage) -> Message:
    parts = _parts(message)
    if isinstance(message, ToolMessage):
        failed = message.status == "error"
        result = _blocks.tool_result(message.tool_call_id, [*map(_block, parts)], failed)
        return _blocks.message("user", [result])
    if not isinstance(message, AIMessage):
        role = "system" if isinstance(message, SystemMessage) else "user"
        return _blocks.message(role, [*map(_block, parts)])
    blocks = [_blocks.text("") if _call_id(part) else _block(part) for part in parts]
    callers = {_call_id(part): part.get("caller") for part in parts}
    for call in message.tool_calls:
        block = _blocks.tool_use(call["id"] or "", call["name"], call["args"])
        blocks.append({**block, "caller": callers.get(call["id"])})
    blocks += [_blocks.opaque(call["args"], hosted=True) for call in message.invalid_tool_calls]
    numbered = _blocks.message("assistant", blocks)
    return {**numbered, "content": [b for b in numbered["content"] if b.get("text") != ""]}


def rebuilt(message: AnyMessage, blocks: dict[int, Block]) -> AnyMessage:
    if isinstance(message, ToolMessage):
        content = message.content if isinstance(message.content, str) else _parts(message)
        content = rewritten(content, _blocks.new_output(blocks[0]), "text")
        return message.model_copy(update={"content": content})
    if isinstance(message, AIMessage):
        return _rebuilt_response(message, blocks)
    parts = [
        {**part, "text": blocks[at]["text"]} if part.get("type") == "text" else part
        for at, part in enumerate(_parts(message))
        if at in blocks
    ]
    content = parts[0]["text"] if isinstance(message.content, str) else parts
    return message.model_copy(update={"content": content})


def _rebuilt_response(message: AIMessage, blocks: dict[int, Block]) -> AIMessage:
    parts = _parts(message)
    calls = [
        {**call, "args": blocks[at]["input"]}
        for at, call in enumerate(message.tool_calls, len(parts))
        if at in blocks
    ]
    arguments = {call["id"]: call["args"] for call in calls}
    is_hosted = any(map(_is_hosted, parts))
    kept = [
        _with_arguments(part, arguments[_call_id(part)]) if _call_id(part) else part
        for at, part in enumerate(parts)
        if at in blocks or _call_id(part) in arguments or (is_hosted and _is_tied(part))
    ]
    is_whole = len(kept) == len(parts) and len(calls) == len(message.tool_calls)
    if any(map(_is_tied, parts)) and not (is_whole or is_hosted):
        kept = [_untied(part) for part in kept if not _is_tied(part)]
    update = {
        "content": (message.content if kept else "") if isinstance(message.content, str) else kept,
        "tool_calls": calls,
        # Providers fall back on this raw copy when `tool_calls` is empty.
        "additional_kwargs": without(message.additional_kwargs, "tool_calls"),
    }
    return message.model_copy(update=update)


def _with_arguments(part: Block, arguments: dict[str, Any]) -> Block:
    kind = part["type"]
    if kind == "custom_tool_call":  # its result is no plain text, so the pair is never edited
        return part
    given = to_json(arguments) if kind == "function_call" else arguments
    return {**without(part, "partial_json"), _ARGUMENT_KEYS[kind]: given}


def _is_tied(part: Block) -> bool:
    return part.get("type") == "reasoning" and _blocks.is_openai_reasoning(part.get("id"))


def _untied(part: Block) -> Block:
    if part.get("type") == "tool_call":
        return {**part, "extras": without(part.get("extras", {}), "item_id")}
    return without(part, "id")
