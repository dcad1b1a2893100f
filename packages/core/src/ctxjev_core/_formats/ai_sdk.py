"""The `ModelMessage` of Vercel's AI SDK. A provider's own state rides in `providerOptions`."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.arguments import in_form_of
from ctxjev_core._formats.content import Part, at, string
from ctxjev_core._formats.format import Evidence, Format, Marks
from ctxjev_core._formats.reader import Reader
from ctxjev_core._formats.thinking import is_gemini
from ctxjev_core._history.steps import Call, History
from ctxjev_core._support.text import as_text, without

_ITEM_ID = "providerOptions.openai.itemId"
_SIGNATURES = [f"providerOptions.{name}.thoughtSignature" for name in ("google", "vertex")]


class AISDK(Format):
    name = "AI SDK messages"
    system_keys = ("system", "instructions")

    def evidence(self, marks: Marks) -> Evidence:
        if marks.parts & {"tool-call", "tool-result"}:
            return Evidence.PROOF
        is_likely = "reasoning" in marks.parts or "providerOptions" in marks.part_keys
        return Evidence.LIKELY if is_likely else Evidence.NONE

    def read_part(self, reader: Reader, role: str, part: Part, block: int) -> None:
        kind, call, number = part.get("type"), None, reader.history.rounds
        signature = next(filter(None, (at(part, path) for path in _SIGNATURES)), None)
        if kind == "reasoning":
            aside = reader.thinking(part, "content", block, link=at(part, _ITEM_ID))
            aside.is_bound &= not signature
            return
        if part.get("providerExecuted") or (kind == "tool-result" and role == "assistant"):
            _read_hosted(reader, part, block)
        elif kind == "tool-call":
            name = string(part, "toolName")
            call = reader.call(string(part, "toolCallId"), name, part.get("input"), block)
        elif kind == "tool-result":
            _read_result(reader, part, block)
        else:
            if kind == "tool-approval-request":  # an approval covers the call's input
                reader.fixed[number] = "a call of its round needed approval"
            super().read_part(reader, role, part, block)
        if signature and role == "assistant":
            reader.signature(signature, call)

    def with_result(self, part: Part, text: str) -> Part:
        kind = "error-text" if str(part["output"].get("type")).startswith("error") else "text"
        return {**part, "output": {**part["output"], "type": kind, "value": text}}

    def with_arguments(self, part: Part, call: Call, arguments: dict[str, Any]) -> Part:
        return {**part, "input": in_form_of(part["input"], call, arguments)}

    def unlinked(self, part: Part) -> Part:
        if not at(part, _ITEM_ID):
            return part
        options = part["providerOptions"]
        return {
            **part,
            "providerOptions": {**options, "openai": without(options["openai"], "itemId")},
        }

    def alternates(self, history: History) -> bool:
        return super().alternates(history) or is_gemini(history.model)


def _read_hosted(reader: Reader, part: Part, block: int) -> None:
    if part["type"] == "tool-call":
        reader.open_hosted[str(part.get("toolCallId"))] = reader.history.rounds
    else:
        reader.close_hosted(part.get("toolCallId"))
    reader.hosted(part, "content", block)


def _read_result(reader: Reader, part: Part, block: int) -> None:
    output = part["output"]
    kind, value = str(output.get("type")), output.get("value", output.get("reason", ""))
    content = value if kind == "content" else as_text(value)
    call = reader.result(string(part, "toolCallId"), content, kind.startswith("error"), block)
    if call and kind == "execution-denied":
        call.fix("the user denied it")
