"""Bedrock Converse, which has Anthropic's rules in another shape, and a few more."""

import base64
import json
from itertools import pairwise

from tests.request_rules import for_anthropic
from tests.request_rules.parts import MAX_CACHE_MARKERS


def problems(messages, before, bound_thinking):
    shared = for_anthropic.problems(as_anthropic(messages), as_anthropic(before), bound_thinking)
    return [*_structure(messages), *shared]


def _structure(messages):
    roles = [message["role"] for message in messages]
    if roles[:1] == ["assistant"] or any(one == other for one, other in pairwise(roles)):
        yield "the roles do not alternate from the user on"
    if not all(isinstance(message["content"], list) for message in messages):
        yield "a message's content is not a list"
    every = [block for message in messages for block in message["content"]]
    if any(len(block) != 1 for block in every):
        yield "a block does not have exactly one key"
    if sum("cachePoint" in block for block in every) > MAX_CACHE_MARKERS:
        yield "there are too many cache points"
    if any("cachePoint" in block for message in messages for block in message["content"][:1]):
        yield "a cache point has nothing before it"


def as_anthropic(messages):
    return [{"role": message["role"], "content": _blocks(message)} for message in messages]


def _blocks(holder):
    return [_block(block) for block in holder["content"] if "cachePoint" not in block]


def _block(block):
    if use := block.get("toolUse"):
        return {
            "type": "tool_use",
            "id": use["toolUseId"],
            "name": use["name"],
            "input": use["input"],
        }
    if result := block.get("toolResult"):
        answer = {"content": _blocks(result), "is_error": result.get("status") == "error"}
        return {"type": "tool_result", "tool_use_id": result["toolUseId"], **answer}
    if "reasoningContent" in block:
        thought = block["reasoningContent"]["reasoningText"]
        return {"type": "thinking", "thinking": thought["text"], "signature": thought["signature"]}
    if "image" in block:
        data = base64.b64encode(block["image"]["source"]["bytes"]).decode()
        return {"type": "image", "source": {"data": data}}
    if "json" in block:
        return {"type": "text", "text": json.dumps(block["json"])}
    return {"type": "text", **block} if "text" in block else {"type": "other"}
