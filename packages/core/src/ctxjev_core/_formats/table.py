"""The formats, and telling them apart."""

from __future__ import annotations

from ctxjev_core._formats.ai_sdk import AISDK
from ctxjev_core._formats.anthropic import Anthropic
from ctxjev_core._formats.bedrock import Bedrock
from ctxjev_core._formats.entry_list import EntryList
from ctxjev_core._formats.format import Evidence, Format, Marks
from ctxjev_core._formats.gemini import Gemini
from ctxjev_core._formats.langchain import LangChain
from ctxjev_core._formats.openai_chat import OpenAIChat
from ctxjev_core._formats.openai_responses import OpenAIResponses
from ctxjev_core._history.steps import Message
from ctxjev_core.errors import FormatError

# Without proof, the last that is likely wins, or else the first.
_IN_ORDER = (
    Anthropic(),
    OpenAIChat(),
    OpenAIResponses(),
    AISDK(),
    Bedrock(),
    Gemini(),
    LangChain(),
    EntryList(),
)
FORMATS = {each.name: each for each in _IN_ORDER}
UNKNOWN = f"unknown format: expected a list or a request body of {', '.join(FORMATS)}"


def detect(messages: list[Message], list_key: str = "") -> Format:
    """`list_key` is where a request body held them, which counts if only one format uses it."""
    owners = [each for each in _IN_ORDER if list_key in each.list_keys]
    if len(owners) == 1 and isinstance(owners[0], EntryList):
        return owners[0]
    marks = _marks(messages)
    found = {each: each.evidence(marks) for each in _IN_ORDER}
    strongest = max(found.values())
    chosen = [each for each, evidence in found.items() if evidence is strongest]
    if strongest is Evidence.PROOF and len(chosen) > 1:
        raise FormatError("the history mixes " + " and ".join(each.name for each in chosen))
    if strongest < Evidence.PROOF and len(owners) == 1:
        return owners[0]
    if strongest:
        return chosen[-1]
    if messages and not marks.keys >= {"role", "content"}:
        raise FormatError(UNKNOWN)
    return _IN_ORDER[0]


def _marks(messages: list[Message]) -> Marks:
    keys: set[str] = set()
    kinds: set[tuple[str, str]] = set()
    parts: set[str] = set()
    part_keys: set[str] = set()
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            raise FormatError(f"message {index} is not an object")
        keys.update([key for key, value in message.items() if value is not None and value != []])
        kinds.add((str(message.get("role") or ""), str(message.get("type") or "")))
        content = message.get("content")
        for part in content if isinstance(content, list) else ():
            if isinstance(part, dict):
                parts.add(str(part.get("type", "")))
                part_keys.update(part)
    return Marks(keys, kinds, parts, part_keys, str(messages[0].get("role")) if messages else "")
