"""OpenAI Responses items."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.content import part_types, rewritten
from ctxjev_core._formats.editor import Editor, argument_text
from ctxjev_core._formats.format import Evidence, Format
from ctxjev_core._formats.reader import Reader, string
from ctxjev_core._history.steps import (
    Call,
    Constraint,
    Edits,
    History,
    Image,
    Message,
    Replacements,
    Text,
    constrain,
    first_edited,
)

ARGUMENT_KEYS = {"function_call": "arguments", "custom_tool_call": "input"}
OUTPUT_TYPES = ("function_call_output", "custom_tool_call_output")


class OpenAIResponses(Format):
    name, shape = "OpenAI Responses", "openai-responses"
    list_keys, text_type = ("input",), "input_text"

    def evidence(self, message: Message) -> Evidence:
        if str(message.get("type")) in (*ARGUMENT_KEYS, *OUTPUT_TYPES):
            return Evidence.PROOF
        kinds = part_types(message)
        is_item = "role" not in message or "input_text" in kinds or "output_text" in kinds
        return Evidence.LIKELY if is_item else Evidence.NONE

    def read(self, history: History) -> None:
        Reader(history).read(_read_item)
        reasoned = {history.message_rounds[index] for index in history.thinking_tokens}
        # A hosted call needs its id, and with it the reasoning item that it was produced with.
        anchors = reasoned & _hosted_rounds(history)
        if not history.strips_thinking:
            # A reasoning item is valid only with the items that followed it: all stay or all go.
            texts = (step for step in history.steps if isinstance(step, Text))
            anchors |= reasoned & {step.round for step in texts if step.role == "assistant"}
            # Claude's thinking travels in these items too, and must open the turn in progress.
            prompts = [s.round for s in history.steps if isinstance(s, Text) and s.role == "user"]
            anchors |= reasoned & {number + 1 for number in prompts[-1:]}
        for step in history.steps:
            tied = step.round in (anchors if history.strips_thinking else reasoned)
            if isinstance(step, Text):
                if tied and step.role == "assistant":
                    constrain([step], Constraint.STAYS)
            elif history.messages[step.message].get("encrypted_content"):
                step.fix("the call is encrypted")
            elif tied:
                constrain(
                    [step], Constraint.STAYS if step.round in anchors else Constraint.WITH_ROUND
                )

    def write(self, history: History, edits: Edits) -> Replacements:
        editor = Editor(history)
        for step, edit in editor.call_edits(edits):
            if edit is None:
                editor.remove(step.message)
                editor.remove(step.result_message)
            else:
                result = editor.message(step.result_message)
                result["output"] = rewritten(result.get("output"), edit.text, "input_text")
                if edit.arguments is not None:
                    call = editor.message(step.message)
                    call[ARGUMENT_KEYS[call["type"]]] = argument_text(step, edit.arguments)
        if history.thinking_tokens:
            _remove_reasoning(history, edits, editor)
        return editor.finish()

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


def _is_from_model(item: Message) -> bool:
    kind = item.get("type") or "message"
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def _is_hosted(item: Message) -> bool:
    return str(item.get("type")).endswith("_call") and item["type"] not in ARGUMENT_KEYS


def _read_item(reader: Reader, item: Message) -> None:
    kind = item.get("type") or "message"
    reader.speaker(_is_from_model(item))
    if kind == "message":
        reader.content(string(item, "role"), item.get("content"))
    elif kind == "reasoning":
        reader.thinking(item)
    elif kind in ARGUMENT_KEYS:
        reader.call(string(item, "call_id"), string(item, "name"), item.get(ARGUMENT_KEYS[kind]))
    elif kind in OUTPUT_TYPES:
        reader.result(string(item, "call_id"), item.get("output"), None)
    else:
        reader.other(item)


def _hosted_rounds(history: History) -> set[int]:
    rounds = zip(history.message_rounds, history.messages)
    return {number for number, item in rounds if _is_hosted(item)}


def _remove_reasoning(history: History, edits: Edits, editor: Editor) -> None:
    rounds = history.message_rounds
    if history.strips_thinking:
        first = 0 if history.voids_all_thinking else first_edited(edits)
        start = rounds[first] + (not _is_from_model(history.messages[first]))
        stale = set(range(start, history.rounds + 1)) - _hosted_rounds(history)
    else:
        stale = {s.round for s, edit in edits.items() if edit is None and isinstance(s, Call)}
    stale &= {rounds[index] for index in history.thinking_tokens}
    for index, item in enumerate(history.messages):
        if rounds[index] not in stale or not _is_from_model(item) or editor.is_removed(index):
            continue
        if index in history.thinking_tokens:
            editor.remove(index)
        elif "id" in item:  # the API would look for the reasoning that came with this id
            del editor.message(index)["id"]
