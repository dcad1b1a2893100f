"""Gemini's `generateContent`, in REST's camel case or the Python SDK's snake case."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.content import Part, is_text, parts_of, string
from ctxjev_core._formats.format import Evidence, Format, Marks, parts_in
from ctxjev_core._formats.reader import Reader
from ctxjev_core._history.steps import Call, History, Image, Message
from ctxjev_core._support.text import to_json, without

_CALL = ("functionCall", "function_call")
_RESPONSE = ("functionResponse", "function_response")
_SIGNATURE = ("thoughtSignature", "thought_signature")
_HOSTED = (
    "executableCode", "executable_code", "codeExecutionResult", "code_execution_result",
    "toolCall", "tool_call", "toolResponse", "tool_response",
)  # fmt: skip
_SYSTEM = ("systemInstruction", "system_instruction")
_TEXT_KEYS = ("output", "result", "return_value", "content", "error")
"""A response with one of these keys alone, and a string under it, is that string."""


class Gemini(Format):
    name, shape, sdk = "Gemini", "gemini", "google.genai"
    list_keys = ("contents",)
    system_keys = (*_SYSTEM, *(f"config.{key}" for key in _SYSTEM))
    tool_keys = ("tools", "config.tools")
    server_history_keys = ("previous_interaction_id",)
    content_key, text_type, family = "parts", None, "gemini"

    def evidence(self, marks: Marks) -> Evidence:
        is_gemini = "parts" in marks.keys and "content" not in marks.keys
        return Evidence.PROOF if is_gemini else Evidence.NONE

    def role(self, message: Message) -> str:
        role = message.get("role") or ("user" if "parts" in message else "")
        return "assistant" if role == "model" else str(role)

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        signature, call = _field(part, _SIGNATURE), None
        if asked := _field(part, _CALL):
            name = string(asked, "name")
            call = reader.call(asked.get("id") or "", name, asked.get("args") or {}, block)
        elif response := _field(part, _RESPONSE):
            _read_response(reader, response, block)
        elif part.get("thought"):
            # Only Claude, which Google's ADK carries in these parts, binds its thinking.
            reader.thinking(part, "parts", block).is_bound &= "claude" in reader.history.model
            return
        elif _field(part, _HOSTED):
            reader.hosted(without(part, *_SIGNATURE), "parts", block)
        elif any(without(part, *_SIGNATURE).values()):
            super().read_part(reader, role, without(part, *_SIGNATURE), block)
        else:
            reader.text(role, "", block)
        if signature:
            reader.signature(signature, call)

    def holds_screenshots(self, message: Message) -> bool:
        return not any(map(is_text, parts_in(message, "parts")))

    def with_result(self, part: Part, text: str) -> Part:
        key = _key(part, _RESPONSE)
        response = part[key].get("response") or {}
        name = _text_key(response) or ("error" if response.get("error") else "output")
        return {**part, key: {**without(part[key], "parts"), "response": {name: text}}}

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        key = _key(part, _CALL)
        return {**part, key: {**part[key], "args": arguments}}

    def alternates(self, history: History) -> bool:
        return True

    def can_join(self, earlier: Message, later: Message) -> bool:
        """A turn of responses takes no text."""
        has_responses = any(_field(part, _RESPONSE) for part in parts_in(earlier, "parts"))
        return super().can_join(earlier, later) and not has_responses

    def revived(self, original: Any, message: Message) -> Any:
        # The SDK's subclasses for one role take only the parts, so their base class is used.
        content: Any = next(kind for kind in type(original).__mro__ if kind.__name__ == "Content")
        return content.model_validate(message)

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        declared = {"name": name, "description": description, "parameters": schema}
        return {"functionDeclarations": [declared]}

    def arguments_of(self, call: Message) -> Any:
        asked = _field(call, _CALL) or (call if "type" not in call and "args" in call else None)
        return (asked.get("args") or {}) if asked else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        asked = _field(call, _CALL) or call
        response = {"name": asked["name"], **({"id": asked["id"]} if asked.get("id") else {})}
        if isinstance(answer, str):
            return {"functionResponse": {**response, "response": {"output": answer}}}
        image = {"inlineData": {"mimeType": answer.media_type, "data": answer.base64}}
        return {"functionResponse": {**response, "response": {}, "parts": [image]}}


def _key(part: Part, spellings: tuple[str, ...]) -> str:
    return next(filter(part.get, spellings), "")


def _field(part: Part, spellings: tuple[str, ...]) -> Any:
    return next(filter(None, map(part.get, spellings)), None)


def _text_key(response: Part) -> str:
    key = next(iter(response), "")
    return key if len(response) == 1 and key in _TEXT_KEYS and type(response[key]) is str else ""


def _read_response(reader: Reader, given: Part, block: int) -> None:
    response = given.get("response") or {}
    text = response[key] if (key := _text_key(response)) else to_json(response) if response else ""
    content = [{"text": text}, *parts_of(given.get("parts") or [])]
    failed = True if response.get("error") else None
    reader.result(given.get("id") or "", content, failed, block, string(given, "name"))
