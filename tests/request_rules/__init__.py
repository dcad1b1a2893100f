"""What the providers require of a request, checked without any of ctxjev's own code.

`assert_valid(messages)` takes a list or a request body in any format. Given the `original` too, it
also checks the rules that tie thinking and reasoning to what they came with.
A problem names a call or an item rather than a position, so that two histories can be compared.
"""

from tests.request_rules import (
    for_anthropic,
    for_bedrock,
    for_chat,
    for_frameworks,
    for_gemini,
    for_responses,
)
from tests.request_rules.for_chat import strict_order_problems
from tests.request_rules.for_responses import CALL_ITEMS, OUTPUT_ITEMS
from tests.request_rules.parts import THINKING, blocks, listed

__all__ = [
    "CALL_ITEMS", "OUTPUT_ITEMS", "THINKING", "assert_valid", "blocks", "format_of",
    "in_common_terms", "listed", "problems", "strict_order_problems",
]  # fmt: skip

# Each format's rules, and how to put it in Anthropic's terms if it is not Anthropic's or OpenAI's.
_FORMATS = {
    "anthropic": (for_anthropic.problems, list),
    "chat": (for_chat.problems, list),
    "responses": (for_responses.problems, list),
    "gemini": (for_gemini.problems, for_gemini.as_anthropic),
    "bedrock": (for_bedrock.problems, for_bedrock.as_anthropic),
    "ai_sdk": (for_frameworks.ai_sdk_problems, for_frameworks.ai_sdk_as_anthropic),
    "langchain": (for_frameworks.langchain_problems, for_frameworks.langchain_as_anthropic),
}


def assert_valid(request, original=None, *, bound_thinking=False):
    found = problems(request, original, bound_thinking=bound_thinking)
    assert not found, found


def problems(request, original=None, *, bound_thinking=False):
    """`bound_thinking` is for models whose signatures cover everything before them."""
    messages = listed(request)
    before = messages if original is None else listed(original)
    return _FORMATS[format_of(before)][0](messages, before, bound_thinking)


def in_common_terms(request):
    """The messages, in one of Anthropic's and OpenAI's formats."""
    return _FORMATS[format_of(listed(request))][1](listed(request))


def format_of(messages):
    kinds = {block.get("type") for message in messages for block in blocks(message)}
    if any("parts" in message for message in messages):
        return "gemini"
    if any(message.get("type") in ("human", "ai") for message in messages):
        return "langchain"
    if None in kinds:
        return "bedrock"
    if kinds & {"tool-call", "reasoning"}:
        return "ai_sdk"
    if any(m.get("tool_calls") or m.get("role") == "tool" for m in messages):
        return "chat"
    is_items = kinds & {"input_text", "output_text"} or any("role" not in m for m in messages)
    return "responses" if is_items else "anthropic"
