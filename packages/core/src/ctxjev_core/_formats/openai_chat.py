"""OpenAI Chat Completions, with what the providers that speak it add, and Ollama's variant."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.content import Part, label_of, parts_of, string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Evidence, Format, Marks, parts_in
from ctxjev_core._formats.reader import Reader
from ctxjev_core._formats.results import rewritten
from ctxjev_core._formats.sizes import thought_of
from ctxjev_core._history.steps import Call, Image, Message
from ctxjev_core._support.text import without

# The first two are signed, as LiteLLM and OpenRouter carry them. The others may repeat their text.
THINKING_KEYS = (
    "thinking_blocks",
    "reasoning_details",
    "reasoning_content",
    "reasoning",
    "thinking",
)
_OPAQUE_KEYS = ("function_call", "refusal", "audio", "images")
_CALL_FIELDS = ("id", "type", "function", "custom", "index")
_BINDING_VENDORS = ("anthropic", "openai", "azure")
_SIGNED_ID = "__thought__"


class OpenAIChat(Format):
    name, shape = "OpenAI Chat Completions", "openai-chat"
    list_keys: tuple[str, ...] = ("messages", "history")
    tool_keys = ("tools", "functions")
    payload_keys: tuple[str, ...] = ("tool_calls", *_OPAQUE_KEYS)

    def evidence(self, marks: Marks) -> Evidence:
        if marks.keys & {"tool_calls", "tool_call_id"}:
            return Evidence.PROOF
        has_fields = "role" in marks.keys and marks.keys & {*THINKING_KEYS, *_OPAQUE_KEYS}
        opens_with_system = marks.first_role in ("system", "developer") and "content" in marks.keys
        return Evidence.LIKELY if has_fields or opens_with_system else Evidence.NONE

    def read_message(self, reader: Reader, message: Message) -> None:
        role = self.role(message)
        reader.speaker(role)
        if role == "tool":
            self.read_result(reader, message)
            return
        if role == "assistant":
            self.read_thinking(reader, message)
        self.read_content(reader, "" if role == "function" else role, message)
        for key in filter(message.get, _OPAQUE_KEYS) if role else ():
            reader.opaque(message[key], key, key)
        for block, call in enumerate(parts_of(message.get("tool_calls") or [])):
            self.read_call(reader, call, block)

    def read_thinking(self, reader: Reader, fields: Message) -> None:
        if given := {key: fields[key] for key in THINKING_KEYS if fields.get(key)}:
            aside = reader.thinking(given, next(iter(given)))
            details = [*parts_in(given, "reasoning_details")]
            vendors = (str(detail.get("format") or "anthropic") for detail in details)
            is_signed = "thinking_blocks" in given or bool(details)
            aside.is_bound &= is_signed and all(v.startswith(_BINDING_VENDORS) for v in vendors)

    def read_call(self, reader: Reader, call: Part, block: int) -> None:
        if not (tool := call.get("function") or call.get("custom")):
            reader.opaque(call, label_of(call), "tool_calls", block)
            return
        call_id = "" if call.get("id") is None else string(call, "id")
        made = reader.call(
            call_id, string(tool, "name"), tool.get("arguments", tool.get("input")), block
        )
        # Gemini signs a response on its first call, in a field that each gateway names anew.
        extras = without(call, *_CALL_FIELDS, "cache_control")
        if _SIGNED_ID in call_id or thought_of(extras)[1]:
            reader.signature(extras, made)
        elif any(extras.values()):  # perhaps a signature in a form that is not known
            reader.signature(None)

    def read_result(self, reader: Reader, message: Message) -> Call | None:
        # SWE-agent's trajectories hold the id in a list, and Ollama has none.
        call_id = message.get("tool_call_id") or (message.get("tool_call_ids") or [""])[0]
        call = reader.result(
            string({"tool_call_id": call_id}, "tool_call_id"),
            message.get("content"),
            None,
            name=message.get("tool_name") or message.get("name"),
        )
        if message.get("images"):
            reader.opaque(message["images"], "images", "images")
            if call:
                call.fix("its result has attachments")
        return call

    def holds_screenshots(self, message: Message) -> bool:
        """A tool message has no place for an image, so harnesses send it as the user's."""
        return True

    def remove_call(self, editor: Editor, call: Call) -> None:
        editor.blocks(call.message, "tool_calls")[call.block] = None
        editor.remove(call.result_message)

    def rewrite_result(self, editor: Editor, call: Call, text: str) -> None:
        result = editor.message(call.result_message)
        result["content"] = rewritten(result.get("content"), text, "text")

    def rewrite_arguments(self, editor: Editor, call: Call, arguments: dict[str, Any]) -> None:
        calls = editor.blocks(call.message, "tool_calls")
        calls[call.block] = self.with_arguments(calls[call.block], call, arguments)

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        kind, key = ("function", "arguments") if part.get("function") else ("custom", "input")
        return {**part, kind: {**part[kind], key: in_form_of(part[kind].get(key), call, arguments)}}

    def without_thinking(self, message: Message) -> Message:
        return without(message, *THINKING_KEYS)

    def with_note(self, message: Message, note: str, is_result: bool) -> Message:
        return self.appended(message, "content", note)

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        function = {"name": name, "description": description, "parameters": schema}
        return {"type": "function", "function": function}

    def arguments_of(self, call: Message) -> Any:
        is_call = call.get("type") == "function" or isinstance(call.get("function"), dict)
        return call["function"]["arguments"] if is_call else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        text = answer if isinstance(answer, str) else "Error: this API cannot return an image"
        if "type" not in call and "id" not in call:
            return {"role": "tool", "tool_name": call["function"]["name"], "content": text}
        return {"role": "tool", "tool_call_id": call["id"], "content": text}
