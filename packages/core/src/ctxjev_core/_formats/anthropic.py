"""Anthropic Messages."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.constraints import keep_neighbours_of_system_messages
from ctxjev_core._formats.content import Part, at, label_of, string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Evidence, Format, Marks, parts_in
from ctxjev_core._formats.reader import Reader
from ctxjev_core._formats.results import rewritten
from ctxjev_core._history.steps import Call, Edits, History, Image, Message
from ctxjev_core._support.text import without

_SOURCE_TYPES = ("search_result", "document", "web_search_tool_result", "web_fetch_tool_result")


def _added_tools(message: Message) -> list[Any]:
    parts = parts_in(message) if message.get("role") == "system" else ()
    return [part.get("tool") for part in parts if part.get("type") == "tool_addition"]


class Anthropic(Format):
    name, shape = "Anthropic Messages", "anthropic"
    server_history_keys = ("thread",)
    tools_in = staticmethod(_added_tools)
    payload_keys = ("output_config",)
    moves_system_messages, ties_thinking = True, False

    def evidence(self, marks: Marks) -> Evidence:
        return Evidence.PROOF if marks.parts & {"tool_use", "tool_result"} else Evidence.NONE

    def read_message(self, reader: Reader, message: Message) -> None:
        role = self.role(message)
        reader.speaker(role, message.get("id"))
        self.read_content(reader, role, message)

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        kind = part.get("type")
        if kind == "tool_use":
            reader.call(string(part, "id"), string(part, "name"), part.get("input"), block)
            hold_if_called_by_code(reader, part)
        elif kind == "tool_result":
            _read_result(reader, part, block)
        elif not read_server_part(reader, part, block):
            super().read_part(reader, role, part, block)

    def constrain(self, reader: Reader) -> None:
        # One that changes tools or settings cannot move past a response that relied on it.
        messages = enumerate(reader.history.messages)
        settings = {index for index, message in messages if message.get("output_config")}
        unmovable = settings | reader.beside_opaque if reader.history.folds else None
        keep_neighbours_of_system_messages(reader, unmovable)

    def with_result(self, part: Part, text: str) -> Part:
        return {**part, "content": rewritten(part.get("content"), text, "text")}

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        return {**part, "input": in_form_of(part["input"], call, arguments)}

    def after_edits(self, editor: Editor, edits: Edits) -> None:
        remove_stale_citations(editor)

    def alternates(self, history: History) -> bool:
        """The API joins neighbours itself. But a history with no call may be another provider's."""
        return super().alternates(history) and all(call.is_text_action for call in history.calls)

    def with_note(self, message: Message, note: str, is_result: bool) -> Message:
        if isinstance(content := message["content"], str) and content:
            message = {**message, "content": [self.text_part(content)]}
        return self.appended(message, "content", note)

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        return {"name": name, "description": description, "input_schema": schema}

    def arguments_of(self, call: Message) -> Any:
        return call["input"] if call.get("type") == "tool_use" else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        content = answer if isinstance(answer, str) else [answer.anthropic_block()]
        return {"type": "tool_result", "tool_use_id": call["id"], "content": content}


def _read_result(reader: Reader, part: Part, block: int) -> None:
    """An async call stays open after a `running` result. Only its last result can be shortened."""
    call_id, status, content = string(part, "tool_use_id"), part.get("status"), part.get("content")
    failed = bool(part.get("is_error")) or status == "failed"
    call = reader.running.pop(call_id, None)
    if call:
        reader.answer(call, content, failed, block)
        # The late result has to stay among the results that open its message.
        reader.staying.update((call.round, reader.history.rounds))
    else:
        call = reader.result(call_id, content, failed, block)
    if call:
        call.running = status == "running"
        if call.running:
            reader.running[call_id] = call
    else:
        reader.staying.add(reader.history.rounds)


def hold_if_called_by_code(reader: Reader, part: Part) -> None:
    if at(part, "caller.type") not in (None, "direct"):
        reader.fixed[reader.history.rounds] = "a hosted program made the call"


def read_server_part(reader: Reader, part: Part, block: int) -> bool:
    """Reads a block that the server made on its own, if it is one."""
    kind, number = str(part.get("type")), reader.history.rounds
    if kind == "compaction" and part.get("content"):
        reader.history.context_start = reader.index
    if kind.endswith("_tool_use"):
        reader.open_hosted[str(part.get("id"))] = number
    elif kind.endswith("_tool_result"):
        reader.close_hosted(part.get("tool_use_id"))
    else:
        return False
    hold_if_called_by_code(reader, part)
    if kind.startswith("tool_search"):  # it loads the tools that later calls use
        reader.opaque(part, label_of(part), "content", block)
    else:
        reader.hosted(part, "content", block)
    return True


def remove_stale_citations(editor: Editor) -> None:
    """A citation counts the sources before it, so it is void once one of them has gone."""
    originals = editor.history.messages
    lost = (i for i, new in editor.changed.items() if _sources(new) < _sources(originals[i]))
    for index in range(min(lost, default=len(originals)), len(originals)):
        for block, part in editor.parts(index):
            if part.get("type") == "text" and part.get("citations"):
                editor.change(index, block, lambda cited: without(cited, "citations"))


def _sources(holder: Any) -> int:
    if not isinstance(holder, dict):
        return 0
    return (holder.get("type") in _SOURCE_TYPES) + sum(map(_sources, parts_in(holder)))
