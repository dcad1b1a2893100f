"""OpenAI Chat Completions, and the providers that speak it."""

import json
from itertools import pairwise


def problems(messages, before, bound_thinking):
    return [*_structure(messages), *_reasoning(messages, before, bound_thinking)]


def _structure(messages):
    waiting = []
    for message in messages:
        if message["role"] == "tool":
            name = _answered(message, waiting)
            if name in waiting:
                waiting.remove(name)
            else:
                yield f"the result {name} answers no call of the message before"
            continue
        yield from (f"the call {name} has no result" for name in waiting)
        waiting = [_name(call) for call in message.get("tool_calls") or ()]
        if message.get("tool_calls") == []:
            yield "a list of tool calls is empty"
        if message.get("content") is None and not (waiting or message.get("refusal")):
            yield f"a {message['role']} message has neither content nor a call"
    yield from (f"the call {name} has no result" for name in waiting)


def _name(call):
    """Ollama's calls have no id, and are answered in order."""
    return call.get("id") or call["function"]["name"]


def _answered(message, waiting):
    named = message.get("tool_call_id") or (message.get("tool_call_ids") or [None])[0]
    return named or message.get("tool_name") or next(iter(waiting), None)


def _reasoning(messages, before, bound_thinking):
    """DeepSeek and Kimi want their reasoning back, and Gemini its signature on the first call."""
    made = {_name(call): old for old in before for call in old.get("tool_calls") or ()}
    shared = next(
        (n for n, (a, b) in enumerate(zip(before, messages, strict=False)) if a != b), len(messages)
    )
    for index, message in enumerate(messages):
        calls = message.get("tool_calls") or ()
        old = made.get(calls[0].get("id"), message) if calls else message
        is_signed = "thinking_blocks" in old or "reasoning_details" in old
        if "reasoning_content" in old and not is_signed and "reasoning_content" not in message:
            yield f"the call {_name(calls[0])} has lost its reasoning"
        if calls and _is_geminis(old) and _name(calls[0]) != _name(old["tool_calls"][0]):
            yield f"the step of {_name(calls[0])} opens with an unsigned call"
        is_claudes = "thinking_blocks" in message or "anthropic" in str(
            message.get("reasoning_details")
        )
        if is_claudes and bound_thinking and index >= shared:
            yield "a thinking block follows an edit"


def _is_geminis(message):
    carried = json.dumps([message["tool_calls"][0], message.get("reasoning_details")])
    return "thought_signature" in carried or "google-gemini" in carried


def strict_order_problems(messages):
    """What Mistral's API, and many chat templates, refuse."""
    for earlier, later in pairwise(message["role"] for message in messages):
        is_misplaced = earlier in ("tool", "assistant") and later == "system"
        if is_misplaced or earlier == later != "tool" or (earlier, later) == ("tool", "user"):
            yield f"a {later} message follows a {earlier} message"
