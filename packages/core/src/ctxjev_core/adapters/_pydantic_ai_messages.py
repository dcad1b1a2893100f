"""Pydantic AI's messages, there and back."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    BinaryContent,
    ModelMessage,
    ModelResponse,
    NativeToolCallPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from ctxjev_core._history.steps import Image, Message
from ctxjev_core.adapters import _blocks
from ctxjev_core.adapters._blocks import Block


def shown(message: ModelMessage) -> Message:
    role = "assistant" if isinstance(message, ModelResponse) else "user"
    blocks = [*map(_block, message.parts)]
    prompts = (part.content for part in message.parts if isinstance(part, UserPromptPart))
    # Attachments count, and keep their prompt from being summarised away.
    attached = [i for c in prompts if not isinstance(c, str) for i in c if not isinstance(i, str)]
    return _blocks.message(role, [*blocks, *(_blocks.opaque(_file(item)) for item in attached)])


def _block(part: object) -> Block:
    if isinstance(part, (TextPart, UserPromptPart)):
        return _blocks.text(_words(part))
    if isinstance(part, ThinkingPart):
        sealed = part.signature if _is_tied(part) else None
        return {"type": "thinking", "thinking": part.content, "encrypted_content": sealed}
    if isinstance(part, ToolCallPart):
        return _blocks.tool_use(part.tool_call_id, part.tool_name, part.args_as_dict())
    if isinstance(part, ToolReturnPart):
        content = [_blocks.text(part.model_response_str(wrap_if_error=False))]
        content += map(_file, part.files)
        # The framework reads typed results back, and a denial is the user speaking.
        if part.tool_kind or part.outcome == "denied":
            content.append(_blocks.opaque())
        return _blocks.tool_result(part.tool_call_id, content, part.outcome != "success")
    if isinstance(part, BaseToolCallPart):
        return _blocks.opaque(part.args_as_json_str(), hosted=True)
    if isinstance(part, BaseToolReturnPart):
        return _blocks.opaque(part.model_response_str(), hosted=True)
    words = getattr(part, "content", "")
    return _blocks.opaque(words if isinstance(words, str) else "")


def _words(part: TextPart | UserPromptPart) -> str:
    items = [part.content] if isinstance(part.content, str) else part.content
    return "\n".join(item for item in items if isinstance(item, str))


def _file(file: object) -> Block:
    if isinstance(file, BinaryContent) and file.is_image:
        return Image(file.media_type, file.base64).anthropic_block()
    return _blocks.opaque()


def _is_tied(part: object) -> bool:
    return isinstance(part, ThinkingPart) and _blocks.is_openai_reasoning(part.id)


def rebuilt(message: Any, blocks: dict[int, Block]) -> ModelMessage:
    is_hosted = any(isinstance(part, NativeToolCallPart) for part in message.parts)
    parts = [
        _edited(part, blocks[at]) if at in blocks else part
        for at, part in enumerate(message.parts)
        if at in blocks or (is_hosted and _is_tied(part))
    ]
    if any(map(_is_tied, message.parts)) and len(parts) < len(message.parts) and not is_hosted:
        parts = [
            replace(part, id=None) if isinstance(part, (TextPart, ToolCallPart)) else part
            for part in parts
            if not _is_tied(part)
        ]
    edited: ModelMessage = replace(message, parts=parts)
    return edited


def _edited(part: Any, block: Block) -> Any:
    if block == {**_block(part), _blocks.AT: block[_blocks.AT]}:
        return part
    if isinstance(part, ToolCallPart):
        return replace(part, args=block["input"])
    if isinstance(part, ToolReturnPart):
        return replace(part, content=_blocks.new_output(block))
    if isinstance(part.content, str):
        return replace(part, content=block["text"])
    attached = (item for item in part.content if not isinstance(item, str))
    return replace(part, content=[block["text"], *attached])
