"""OpenAI Chat Completions."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.content import rewritten
from ctxjev_core._formats.editor import Editor, argument_text, voided_thinking
from ctxjev_core._formats.format import Evidence, Format
from ctxjev_core._formats.reader import Reader, parts_of, string
from ctxjev_core._history.steps import (
    Constraint,
    Edits,
    History,
    Image,
    Message,
    Replacements,
    constrain,
)
from ctxjev_core.errors import FormatError

_CALL_FIELDS = {"id", "type", "function", "custom", "index"}


class OpenAIChat(Format):
    name, shape = "OpenAI Chat Completions", "openai-chat"
    list_keys = ("messages", "history")

    def evidence(self, message: Message) -> Evidence:
        if message.get("tool_calls") or "tool_call_id" in message:
            return Evidence.PROOF
        if message.get("function_call"):
            raise FormatError('the deprecated "function_call" is not supported, only "tool_calls"')
        is_bare = "role" in message and message.get("content") is None
        return Evidence.LIKELY if is_bare else Evidence.NONE

    def read(self, history: History) -> None:
        signed_rounds: set[int] = set()

        def read_message(reader: Reader, message: Message) -> None:
            role, content = string(message, "role"), message.get("content")
            reader.speaker(role == "assistant")
            if role == "tool":
                # SWE-agent's trajectories hold the id in a list.
                call_id = message.get("tool_call_id") or (message.get("tool_call_ids") or [None])[0]
                return reader.result(
                    string({"tool_call_id": call_id}, "tool_call_id"), content, None
                )
            if message.get("thinking_blocks"):  # Claude's thinking, as LiteLLM carries it
                reader.thinking(message["thinking_blocks"])
            else:
                reader.other(message.get("reasoning_content"))
            reader.content(role, content)
            for place, call in enumerate(parts_of(message.get("tool_calls") or [])):
                tool = call.get("function") or call.get("custom") or {}
                given = tool.get("arguments", tool.get("input"))
                reader.call(string(call, "id"), string(tool, "name"), given, place)
                # Gemini signs a response on its first call, in a field of its own.
                if any(call[key] for key in call.keys() - _CALL_FIELDS):
                    signed_rounds.add(history.rounds)
            return None

        Reader(history).read(read_message)
        for call in history.calls:
            keeps_thinking = call.message in history.thinking_tokens and not history.strips_thinking
            if call.message == 0 or keeps_thinking:
                constrain([call], Constraint.STAYS)
            elif call.round in signed_rounds:
                constrain([call], Constraint.WITH_ROUND)

    def write(self, history: History, edits: Edits) -> Replacements:
        editor = Editor(history)
        for step, edit in editor.call_edits(edits):
            if edit is None:
                editor.blocks(step.message, "tool_calls")[step.block] = None
                editor.remove(step.result_message)
            else:
                result = editor.message(step.result_message)
                result["content"] = rewritten(result.get("content"), edit.text, "text")
                if edit.arguments is not None:
                    calls = editor.blocks(step.message, "tool_calls")
                    call = calls[step.block]
                    kind, key = (
                        ("function", "arguments") if call.get("function") else ("custom", "input")
                    )
                    as_object = isinstance(call[kind].get(key), dict)
                    given = edit.arguments if as_object else argument_text(step, edit.arguments)
                    calls[step.block] = {**call, kind: {**call[kind], key: given}}
        for index in voided_thinking(history, edits):
            del editor.message(index)["thinking_blocks"]
        return editor.finish()

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        function = {"name": name, "description": description, "parameters": schema}
        return {"type": "function", "function": function}

    def arguments_of(self, call: Message) -> Any:
        return call["function"]["arguments"] if call.get("type") == "function" else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        text = answer if isinstance(answer, str) else "Error: this API cannot return an image"
        return {"role": "tool", "tool_call_id": call["id"], "content": text}
