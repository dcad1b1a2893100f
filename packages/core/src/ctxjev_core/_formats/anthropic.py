"""Anthropic Messages."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.content import THINKING_TYPES, part_types, rewritten
from ctxjev_core._formats.editor import Editor, voided_thinking
from ctxjev_core._formats.format import Evidence, Format
from ctxjev_core._formats.reader import Reader, parts_of, string
from ctxjev_core._history.steps import (
    Constraint,
    Edits,
    History,
    Image,
    Message,
    Replacements,
    Text,
    constrain,
)


class Anthropic(Format):
    name, shape = "Anthropic Messages", "anthropic"

    def evidence(self, message: Message) -> Evidence:
        kinds = part_types(message)
        return Evidence.PROOF if "tool_use" in kinds or "tool_result" in kinds else Evidence.NONE

    def read(self, history: History) -> None:
        server_rounds: set[int] = set()

        def read_message(reader: Reader, message: Message) -> None:
            role, content = string(message, "role"), message.get("content")
            reader.speaker(role == "assistant", message.get("id"))
            if isinstance(content, str):
                return reader.text(role, content)
            for place, block in enumerate(parts_of(content)):
                kind = str(block.get("type"))
                if kind == "tool_use":
                    reader.call(
                        string(block, "id"), string(block, "name"), block.get("input"), place
                    )
                elif kind == "tool_result":
                    failed = bool(block.get("is_error"))
                    reader.result(string(block, "tool_use_id"), block.get("content"), failed, place)
                elif kind in THINKING_TYPES:
                    reader.thinking(block)
                else:
                    reader.part(role, block, place)
                called_by_code = (block.get("caller") or {}).get("type", "direct") != "direct"
                if called_by_code or kind.endswith(("_tool_use", "_tool_result")):
                    server_rounds.add(history.rounds)
            return None

        Reader(history).read(read_message)
        anchors = _anchor_rounds(history)
        constrain((call for call in history.calls if call.round in anchors), Constraint.STAYS)
        constrain(_texts_beside_system(history), Constraint.FIXED)
        for call in history.calls:
            if call.round in server_rounds:
                call.fix("part of a server-tool round")

    def write(self, history: History, edits: Edits) -> Replacements:
        editor = Editor(history)
        for step, edit in editor.call_edits(edits):
            if edit is None:
                editor.blocks(step.message)[step.block] = None
                editor.blocks(step.result_message)[step.result_block] = None
            else:
                results = editor.blocks(step.result_message)
                result = results[step.result_block]
                content = rewritten(result.get("content"), edit.text, "text")
                results[step.result_block] = {**result, "content": content}
                if edit.arguments is not None:
                    calls = editor.blocks(step.message)
                    given = edit.arguments["input"] if step.free_form else edit.arguments
                    calls[step.block] = {**calls[step.block], "input": given}
        if history.thinking_tokens:
            _remove_trailing_thinking(history, edits, editor)
        for index in voided_thinking(history, edits):
            blocks = editor.blocks(index)
            blocks[:] = [None if b and b.get("type") in THINKING_TYPES else b for b in blocks]
        return editor.finish()

    def with_note(self, message: Message, note: str) -> Message:
        if isinstance(content := message["content"], str) and content:
            message = {**message, "content": [{"type": "text", "text": content}]}
        return super().with_note(message, note)

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        return {"name": name, "description": description, "input_schema": schema}

    def arguments_of(self, call: Message) -> Any:
        return call["input"] if call.get("type") == "tool_use" else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        content = answer if isinstance(answer, str) else [answer.anthropic_block()]
        return {"type": "tool_result", "tool_use_id": call["id"], "content": content}


def _texts_beside_system(history: History) -> list[Text]:
    """A system message must sit between a user message and a response."""
    places = {index for index, side in enumerate(history.message_sides) if side == "system"}
    following = {history.message_rounds[index] + 1 for index in places}
    texts = (step for step in history.steps if isinstance(step, Text))
    return [
        text
        for text in texts
        if text.message + 1 in places or (text.round in following and text.role == "assistant")
    ]


def _anchor_rounds(history: History) -> set[int]:
    """Rounds that cannot be removed without breaking a rule about their neighbours."""
    rounds = history.message_rounds
    anchors = {rounds[0]} if rounds else set()
    for index, message in enumerate(history.messages):
        if message["role"] == "system":  # it must sit between a user and an assistant message
            anchors.update((rounds[index], rounds[index] + 1))
    if history.thinking_tokens and not history.strips_thinking:
        # A turn has to open with its thinking, which often only its first round has.
        prompts = (step for step in history.steps if isinstance(step, Text) and step.role == "user")
        thoughtful = {rounds[index] for index in history.thinking_tokens}
        anchors.update(thoughtful.intersection(step.round + 1 for step in prompts))
    return anchors


def _remove_trailing_thinking(history: History, edits: Edits, editor: Editor) -> None:
    """A response may not end in thinking, so what led only to removed blocks goes with them."""
    thinned = {step.round for step, edit in edits.items() if edit is None}
    for index in range(len(history.messages) - 1, -1, -1):
        message, number = history.messages[index], history.message_rounds[index]
        if number not in thinned or message["role"] != "assistant":
            continue
        content = editor.peek(index)["content"]
        if isinstance(content, str):
            thinned.remove(number)
            continue
        for place in range(len(content or ()) - 1, -1, -1):
            if content[place] is None:
                continue
            if content[place].get("type") not in THINKING_TYPES:
                thinned.remove(number)
                break
            editor.blocks(index)[place] = None
