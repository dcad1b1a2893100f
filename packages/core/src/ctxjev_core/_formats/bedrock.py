"""Amazon Bedrock's Converse, which Strands uses too."""

from __future__ import annotations

import base64
from typing import Any

from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.constraints import keep_neighbours_of_system_messages
from ctxjev_core._formats.content import Part, string
from ctxjev_core._formats.format import Evidence, Format, Marks, parts_in
from ctxjev_core._formats.reader import Reader
from ctxjev_core._history.steps import Call, History, Image, Message
from ctxjev_core._support.text import to_json


class Bedrock(Format):
    name, shape = "Bedrock Converse", "bedrock"
    tool_keys = ("toolConfig.tools",)
    text_type = None
    ties_thinking = False

    def evidence(self, marks: Marks) -> Evidence:
        if marks.part_keys & {"toolUse", "toolResult"}:
            return Evidence.PROOF
        return Evidence.LIKELY if marks.parts == {""} else Evidence.NONE

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        use, result = part.get("toolUse"), part.get("toolResult")
        if role == "assistant" and (result or (use and use.get("type") == "server_tool_use")):
            reader.hosted(part, "content", block)
        elif use:
            call = reader.call(string(use, "toolUseId"), string(use, "name"), use["input"], block)
            if signature := use.get("reasoningSignature"):  # Gemini, in Strands
                reader.signature(signature, call)
        elif result:
            failed = result["status"] == "error" if "status" in result else None
            content = [_json_as_text(each) for each in result.get("content") or ()]
            reader.result(string(result, "toolUseId"), content, failed, block)
        elif "reasoningContent" in part:
            reader.thinking(part, "content", block)
        else:
            super().read_part(reader, role, part, block)

    def constrain(self, reader: Reader) -> None:
        keep_neighbours_of_system_messages(reader)
        # A cited answer is one block with its citations, which count the sources before them.
        messages = reader.history.messages
        for call in reader.history.calls if "citationsContent" in reader.uncuttable else ():
            parts = messages[call.result_message]["content"] if call.result_message >= 0 else ()
            results = (part["toolResult"] for part in parts if "toolResult" in part)
            if any("searchResult" in part for result in results for part in parts_in(result)):
                call.fix("an answer may cite its result")

    def with_result(self, part: Part, text: str) -> Part:
        return {**part, "toolResult": {**part["toolResult"], "content": [{"text": text}]}}

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        use = part["toolUse"]
        return {**part, "toolUse": {**use, "input": in_form_of(use["input"], call, arguments)}}

    def alternates(self, history: History) -> bool:
        return True

    def tool_definition(self, name: str, description: str, schema: dict[str, Any]) -> Message:
        named = {"name": name, "description": description}
        return {"toolSpec": {**named, "inputSchema": {"json": schema}}}

    def arguments_of(self, call: Message) -> Any:
        use = call.get("toolUse") or call
        return use["input"] if "toolUseId" in use else None

    def tool_result(self, call: Message, answer: str | Image) -> Message:
        part: Part = {"text": answer}
        if isinstance(answer, Image):
            source = {"bytes": base64.b64decode(answer.base64)}
            part = {"image": {"format": answer.media_type.partition("/")[2], "source": source}}
        call_id = (call.get("toolUse") or call)["toolUseId"]
        return {"toolResult": {"toolUseId": call_id, "content": [part]}}


def _json_as_text(part: Part) -> Part:
    return {"text": to_json(part["json"])} if "json" in part else part
