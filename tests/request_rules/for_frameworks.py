"""The messages of the AI SDK and of LangChain, judged by what they would send to Anthropic."""

import json

from tests.request_rules import for_anthropic
from tests.request_rules.parts import blocks, of_type


def ai_sdk_problems(messages, before, bound_thinking):
    sent = ai_sdk_as_anthropic(messages)
    return for_anthropic.problems(sent, ai_sdk_as_anthropic(before), bound_thinking)


def ai_sdk_as_anthropic(messages):
    return [
        {
            "role": "user" if message["role"] == "tool" else message["role"],
            "content": [_block(part, message["role"]) for part in blocks(message)],
        }
        for message in messages
    ]


def _block(part, role):
    if part["type"] == "tool-call":
        kind = "server_tool_use" if part.get("providerExecuted") else "tool_use"
        return {
            "type": kind,
            "id": part["toolCallId"],
            "name": part["toolName"],
            "input": part["input"],
        }
    if part["type"] == "tool-result":
        kind, value = part["output"]["type"], part["output"]["value"]
        assert isinstance(value, str) or "text" not in kind
        content = [_block(each, role) for each in value] if kind == "content" else value
        return {
            "type": "tool_result" if role == "tool" else "web_search_tool_result",
            "tool_use_id": part["toolCallId"],
            "content": json.dumps(value) if "json" in kind else content,
        }
    if part["type"] == "reasoning":
        return {"type": "thinking", "held": part}
    if part["type"] == "image-data":
        return {"type": "image", "source": {"data": part["data"]}}
    return {key: value for key, value in part.items() if key != "providerOptions"}


def langchain_problems(messages, before, bound_thinking):
    sent = langchain_as_anthropic(messages)
    found = for_anthropic.problems(sent, langchain_as_anthropic(before), bound_thinking)
    for message in messages:
        twins = [(use["id"], use["input"]) for use in of_type(blocks(message), "tool_use")]
        if twins != [(call["id"], call["args"]) for call in message.get("tool_calls", ())]:
            found.append("a message's two copies of its calls differ")
    return found


def langchain_as_anthropic(messages):
    def sent(message):
        if message["type"] != "tool":
            return {
                "role": "assistant" if message["type"] == "ai" else "user",
                "content": message["content"],
            }
        result = {"tool_use_id": message["tool_call_id"], "content": message["content"]}
        return {"role": "user", "content": [{"type": "tool_result", **result}]}

    return [*map(sent, messages)]
