"""The formats, and telling them apart."""

from __future__ import annotations

from ctxjev_core._formats.anthropic import Anthropic
from ctxjev_core._formats.content import part_types
from ctxjev_core._formats.entry_list import EntryList
from ctxjev_core._formats.format import Evidence, Format
from ctxjev_core._formats.openai_chat import OpenAIChat
from ctxjev_core._formats.openai_responses import OpenAIResponses
from ctxjev_core._history.steps import Message
from ctxjev_core.errors import FormatError

# Without proof, the last that is likely wins, or else the first.
FORMATS = {each.name: each for each in (Anthropic(), OpenAIChat(), OpenAIResponses(), EntryList())}
UNKNOWN = (
    "unknown format: expected Anthropic or OpenAI messages, Responses items or ctxjev entries, "
    'as a list or under "messages", "input" or "entries"'
)
_MESSAGE_KEYS = {"content", "tool_calls", "function_call", "refusal", "audio"}


def detect(messages: list[Message]) -> Format:
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            raise FormatError(f"message {index} is not an object")
        known = _MESSAGE_KEYS if "role" in message else {"timestamp"}
        if not (message.keys() & known or "type" in message):
            raise FormatError(UNKNOWN if index == 0 else f"message {index} has no role or content")
        if "tool-call" in part_types(message) or "'toolUse':" in str(message.get("content"))[:200]:
            raise FormatError("the formats of Bedrock and the AI SDK are not supported")
    found = {f: max(map(f.evidence, messages), default=Evidence.NONE) for f in FORMATS.values()}
    proven = [each for each, evidence in found.items() if evidence is Evidence.PROOF]
    if len(proven) > 1:
        raise FormatError("the history mixes " + " and ".join(each.name for each in proven))
    if messages and not proven and not any(m.keys() & {"role", "timestamp"} for m in messages):
        raise FormatError(UNKNOWN)
    likely = [each for each, evidence in found.items() if evidence]
    return (proven or likely or [next(iter(found))])[-1]
