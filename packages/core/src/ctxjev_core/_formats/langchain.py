"""LangChain's messages, whose parts are in any provider's form or in its own.

A list may also hold Chat messages, as LangChain allows. Nothing here imports LangChain.
"""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.anthropic import (
    hold_if_called_by_code,
    read_server_part,
    remove_stale_citations,
)
from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.content import Part, at, string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Evidence, Marks
from ctxjev_core._formats.openai_chat import THINKING_KEYS, OpenAIChat
from ctxjev_core._formats.openai_responses import HOSTED_TYPES
from ctxjev_core._formats.reader import Reader
from ctxjev_core._formats.thinking import is_gemini
from ctxjev_core._history.steps import Call, Edits, History, Image, Message
from ctxjev_core._support.text import without

_ROLES = {"human": "user", "ai": "assistant", "tool": "tool", "system": "system"}
_FIELDS = (
    "role", "tool_calls", "invalid_tool_calls", "tool_call_id", "status", "additional_kwargs",
)  # fmt: skip
# A call is in `tool_calls`, and often again in the content, with its arguments under this key.
_TWINS = {
    "tool_use": "input",
    "tool_call": "args",
    "function_call": "arguments",
    "custom_tool_call": "input",
}
_GEMINI_SIGNATURES = "additional_kwargs.__gemini_function_call_thought_signatures__"
_RAW_CALLS = ("tool_calls", "function_call")
"""In `additional_kwargs`. Providers fall back on these copies when `tool_calls` is empty."""


class LangChain(OpenAIChat):
    name, shape, sdk = "LangChain messages", "", "langchain_core.messages"
    list_keys = ("messages",)
    no_content = ""
    payload_keys = (*OpenAIChat.payload_keys, "invalid_tool_calls")

    def evidence(self, marks: Marks) -> Evidence:
        is_own = any(not role and kind in _ROLES for role, kind in marks.kinds)
        is_own = is_own or any(role in ("human", "ai") for role, _ in marks.kinds)
        return Evidence.WRAPPER if is_own and "content" in marks.keys else Evidence.NONE

    def role(self, message: Message) -> str:
        role = str(message.get("role") or message.get("type"))
        return _ROLES.get(role, role if "role" in message else "")

    def read_message(self, reader: Reader, message: Message) -> None:
        super().read_message(reader, message)
        if invalid := message.get("invalid_tool_calls"):
            reader.opaque(invalid, "invalid_tool_calls", "invalid_tool_calls")
            reader.fixed[reader.history.rounds] = "its round has a call that was not understood"

    def read_thinking(self, reader: Reader, fields: Message) -> None:
        super().read_thinking(reader, {**(fields.get("additional_kwargs") or {}), **fields})

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        if part.get("type") == "non_standard":
            part = part["value"]
        kind = str(part.get("type"))
        if kind in _TWINS and role == "assistant":
            hold_if_called_by_code(reader, {**(part.get("extras") or {}), **part})
            if signature := at(part, "extras.signature"):
                reader.signature(signature)
        elif kind == "server_tool_call":
            reader.open_hosted[str(part.get("id"))] = reader.history.rounds
            reader.hosted(part, "content", block)
        elif kind == "server_tool_result":
            reader.close_hosted(part.get("tool_call_id"))
            reader.hosted(part, "content", block)
        elif kind in HOSTED_TYPES:
            reader.hosted(part, "content", block)
        elif not read_server_part(reader, part, block):
            super().read_part(reader, role, part, block)

    def read_call(self, reader: Reader, call: Part, block: int) -> None:
        if "args" not in call:
            super().read_call(reader, call, block)
            return
        made = reader.call(call.get("id") or "", string(call, "name"), call["args"], block)
        signatures = at(reader.history.messages[reader.index], _GEMINI_SIGNATURES) or {}
        if signature := signatures.get(made.call_id):
            reader.signature(signature, made)

    def read_result(self, reader: Reader, message: Message) -> Call | None:
        call = super().read_result(reader, message)
        if call and "status" in message:
            call.failed = message["status"] == "error"
        if call and at(message, "additional_kwargs.type"):
            call.fix("its result is a provider's own item")
        return call

    def model_of(self, message: Message) -> Any:
        return at(message.get("response_metadata"), "model_name")

    def remove_call(self, editor: Editor, call: Call) -> None:
        super().remove_call(editor, call)
        for block in _twins(editor, call):
            editor.blocks(call.message)[block] = None

    def rewrite_arguments(self, editor: Editor, call: Call, arguments: dict[str, Any]) -> None:
        super().rewrite_arguments(editor, call, arguments)
        for block in _twins(editor, call):
            editor.change(call.message, block, lambda part: _twin_with(part, call, arguments))

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        if "args" in part:
            return {**part, "args": arguments}
        return super().with_arguments(part, call, arguments)

    def unlinked(self, part: Part) -> Part:
        if part.get("type") == "tool_call":
            return {**part, "extras": without(part.get("extras", {}), "item_id")}
        return without(part, "id")

    def without_thinking(self, message: Message) -> Message:
        return _without_extras(super().without_thinking(message), *THINKING_KEYS)

    def after_edits(self, editor: Editor, edits: Edits) -> None:
        remove_stale_citations(editor)
        for index, key in editor.opened:
            if key == "tool_calls" and (message := editor.changed[index]):
                editor.changed[index] = _without_extras(message, *_RAW_CALLS)

    def alternates(self, history: History) -> bool:
        return super().alternates(history) or is_gemini(history.model)

    def plain(self, given: Any) -> Message:
        """Only what reaches a model: an id or an artifact could differ from request to request."""
        content = given.content
        if isinstance(content, list):
            content = [self.text_part(part) if isinstance(part, str) else part for part in content]
        kind = given.type.removesuffix("MessageChunk").lower()
        message = {"type": kind, "content": content}
        message.update((key, value) for key in _FIELDS if (value := getattr(given, key, None)))
        if model := given.response_metadata.get("model_name"):
            message["response_metadata"] = {"model_name": model}
        return message

    def revived(self, original: Any, message: Message) -> Any:
        fields = {"content": message["content"]}
        fields["additional_kwargs"] = message.get("additional_kwargs", {})
        for key in ("tool_calls", "tool_call_chunks"):
            fields.update({key: message.get(key, [])} if hasattr(original, key) else {})
        return original.model_copy(update=fields)

    def arguments_of(self, call: Message) -> Any:
        return call["args"] if call.get("type") == "tool_call" else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        content: Any = answer
        if isinstance(answer, Image):
            content = [{"type": "image", "base64": answer.base64, "mime_type": answer.media_type}]
        return {"role": "tool", "tool_call_id": call["id"], "content": content}


def _twins(editor: Editor, call: Call) -> list[int]:
    parts = ((n, part) for n, part in editor.parts(call.message) if part.get("type") in _TWINS)
    return [n for n, part in parts if (part.get("call_id") or part.get("id")) == call.call_id]


def _twin_with(part: Part, call: Call, arguments: dict[str, Any]) -> Part:
    key = _TWINS[part["type"]]
    is_json = part["type"] == "function_call"
    given = in_form_of(part[key], call, arguments) if is_json else arguments
    return {**without(part, "partial_json"), key: given}


def _without_extras(message: Message, *keys: str) -> Message:
    extras = message.get("additional_kwargs")
    return {**message, "additional_kwargs": without(extras, *keys)} if extras else message
