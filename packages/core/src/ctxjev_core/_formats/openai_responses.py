"""OpenAI Responses items."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats import openai_native
from ctxjev_core._formats.anthropic import hold_if_called_by_code
from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.content import at, is_text, label_of, string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Evidence, Format, Marks, parts_in
from ctxjev_core._formats.reader import Reader
from ctxjev_core._formats.results import rewritten
from ctxjev_core._formats.sizes import tool_tokens
from ctxjev_core._history.steps import Call, Edits, Image, Message

_ARGUMENT_KEYS = {"function_call": "arguments", "custom_tool_call": "input"}
_OUTPUT_TYPES = ("function_call_output", "custom_tool_call_output")
_PROOF = {*_ARGUMENT_KEYS, *_OUTPUT_TYPES, "reasoning", "additional_tools", "compaction"}
# Each of these is complete in itself, and no later item refers to it.
HOSTED_TYPES = ("web_search_call", "file_search_call", "code_interpreter_call", "clock_call")
_MODELS_OWN_TYPES = (
    "reasoning", "program", "program_output", "mcp_approval_request", "mcp_list_tools",
    "clock_call_output", "item_reference",
)  # fmt: skip
_TOOL_LISTS = ("additional_tools", "tool_search_output", "mcp_list_tools")
# Codex describes each part of a user message here, in lists that have to keep in step with them.
_PART_METADATA = "internal_chat_message_metadata_passthrough"


def _added_tools(item: Message) -> Any:
    tools = item.get("tools")
    return tools.get("add") or tools.get("replace") if isinstance(tools, dict) else tools


class OpenAIResponses(Format):
    name, shape = "OpenAI Responses", "openai-responses"
    list_keys, system_keys = ("input",), ("instructions",)
    server_history_keys = ("previous_response_id", "conversation")
    tools_in = staticmethod(_added_tools)
    text_type = "input_text"

    def evidence(self, marks: Marks) -> Evidence:
        types = {kind for _, kind in marks.kinds}
        if types & _PROOF or any(kind.endswith(("_call", "_call_output")) for kind in types):
            return Evidence.PROOF
        has_items = "role" in marks.keys and not all(role for role, _ in marks.kinds)
        has_parts = marks.parts & {"input_text", "input_image", "output_text"}
        is_likely = has_items or has_parts or types.intersection(_MODELS_OWN_TYPES)
        return Evidence.LIKELY if is_likely else Evidence.NONE

    def read_message(self, reader: Reader, item: Message) -> None:
        kind = _kind(item)
        if kind == "message":
            super().read_message(reader, item)
            return
        is_hosted_output = item.get("call_id") in reader.open_hosted and kind.endswith("_output")
        reader.speaker("assistant" if is_hosted_output else _role(reader, item, kind))
        if kind == "reasoning" or (kind == "item_reference" and _is_reasoning_id(item)):
            aside = reader.thinking(item, None, link=item.get("id"))
            aside.is_linked = aside.is_linked or aside.is_bound  # Codex's logs have no ids
        elif kind in _ARGUMENT_KEYS and "call_id" in item:
            _read_call(reader, item, kind)
        elif kind in _OUTPUT_TYPES and item.get("call_id") is not None:
            if call := reader.result(string(item, "call_id"), item.get("output"), None):
                call.running = False
        elif kind in _TOOL_LISTS:
            _read_tool_list(reader, item)
        elif kind in HOSTED_TYPES or kind == "clock_call_output":
            reader.hosted(item)
        elif not openai_native.read(reader, item):
            reader.opaque(item, label_of(item))
        hold_if_called_by_code(reader, item)

    def holds_screenshots(self, message: Message) -> bool:
        return not any(map(is_text, parts_in(message)))

    def model_of(self, message: Message) -> Any:
        return at(message.get("provider_data"), "model")

    def remove_call(self, editor: Editor, call: Call) -> None:
        editor.remove(call.message)
        editor.remove(call.result_message)

    def rewrite_result(self, editor: Editor, call: Call, text: str) -> None:
        result = editor.message(call.result_message)
        if result["type"] in _OUTPUT_TYPES:
            result["output"] = rewritten(result.get("output"), text, "input_text")
        else:
            openai_native.rewrite_result(editor, call, text)

    def rewrite_arguments(self, editor: Editor, call: Call, arguments: dict[str, Any]) -> None:
        item = editor.message(call.message)
        key = _ARGUMENT_KEYS[item["type"]]
        item[key] = in_form_of(item[key], call, arguments)

    def unlink(self, editor: Editor, index: int) -> None:
        if "id" in editor.peek(index):
            del editor.message(index)["id"]

    def after_edits(self, editor: Editor, edits: Edits) -> None:
        for index, _ in editor.opened:
            item = editor.changed[index]
            if item and isinstance(described := item.get(_PART_METADATA), dict):
                parts = item["content"]
                item[_PART_METADATA] = {k: _in_step(v, parts) for k, v in described.items()}

    def alternates(self, history: object) -> bool:
        return False

    def with_note(self, message: Message, note: str, is_result: bool) -> Message | None:
        if _PART_METADATA in message or (is_result and message["type"] not in _OUTPUT_TYPES):
            return None
        return self.appended(message, "output" if is_result else "content", note)

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        named = {"name": name, "description": description}
        return {"type": "function", **named, "parameters": schema, "strict": False}

    def arguments_of(self, call: Message) -> Any:
        return call["arguments"] if call.get("type") == "function_call" else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        output: Any = answer
        if isinstance(answer, Image):
            output = [{"type": "input_image", "image_url": answer.data_url()}]
        return {"type": "function_call_output", "call_id": call["call_id"], "output": output}


def _kind(item: Message) -> str:
    if kind := item.get("type"):
        return str(kind)
    return "item_reference" if item.keys() <= {"id", "type"} else "message"


def _is_reasoning_id(item: Message) -> bool:
    return str(item.get("id")).startswith("rs_")


def _role(reader: Reader, item: Message, kind: str) -> str:
    """Whose an item is. An unknown one is the model's only if reasoning led to it."""
    if kind in _MODELS_OWN_TYPES or kind.endswith("_call") or item.get("execution") == "server":
        return "assistant"
    follows_reasoning = reader.index - 1 in reader.history.thinking_tokens
    if follows_reasoning and not kind.endswith("_output"):
        return "assistant"
    return str(item.get("role"))


def _read_call(reader: Reader, item: Message, kind: str) -> None:
    call = reader.call(
        string(item, "call_id"), string(item, "name"), item.get(_ARGUMENT_KEYS[kind])
    )
    call.running = bool(item.get("async") or item.get("async_"))
    if item.get("encrypted_content"):
        reader.count(item["encrypted_content"], "encrypted_content")
        call.fix("the call is encrypted")
    if signature := at(item.get("provider_data"), "thought_signature"):  # Gemini, in the Agents SDK
        reader.signature(signature, call)


def _read_tool_list(reader: Reader, item: Message) -> None:
    """These are tool definitions, so they are no cause for a notice."""
    tools = item.get("tools") or []
    if item["type"] != "additional_tools":  # what a search found is loaded, though marked deferred
        tools = [{**tool, "defer_loading": False} for tool in tools]
    reader.history.message_tokens[-1] += tool_tokens(tools, reader.history.count)
    reader.opaque(None, item["type"])


def _in_step(described: Any, parts: list[Any]) -> Any:
    if not isinstance(described, list) or len(described) != len(parts):
        return described
    return [each for each, part in zip(described, parts) if part is not None]
