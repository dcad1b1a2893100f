"""Anthropic Messages."""

from collections import Counter

from tests.request_rules.parts import (
    MAX_CACHE_MARKERS,
    THINKING,
    blocks,
    of_type,
    repeated,
    turns_of,
)


def problems(messages, before, bound_thinking):
    return [
        *_structure(messages),
        *_citations(messages),
        *_signatures(messages, before, bound_thinking),
    ]


def _structure(messages):
    for index, message in enumerate(messages):
        is_prefill = index == len(messages) - 1 and message["role"] == "assistant"
        if not (blocks(message) or is_prefill or message.get("output_config")):
            yield f"a {message['role']} message is empty"
    turns = turns_of(messages)
    every = [block for _, content in turns for block in content]
    inner = [part for block in of_type(every, "tool_result") for part in blocks(block)]
    if any(not block["text"] for block in of_type(every + inner, "text")):
        yield "a text block is empty"
    if sum("cache_control" in block for block in every + inner) > MAX_CACHE_MARKERS:
        yield "there are too many cache markers"
    if any("cache_control" in block for block in of_type(every, *THINKING)):
        yield "a thinking block has a cache marker"
    yield from repeated(block["id"] for block in of_type(every, "tool_use"))
    yield from _server_tools(turns)
    edged = [(None, []), *turns, (None, [])]
    running = set()
    for previous, (role, content), following in zip(edged, turns, edged[2:], strict=False):
        yield from _pairs(previous[1], content, following[1], running)
        if role == "assistant" and content and content[-1]["type"] in THINKING:
            yield "an assistant message ends in thinking"
        if role == "assistant" and content and all(map(_is_blank, content)):
            yield "an assistant message has only white space"
        if role == "system":
            server_ending = previous[1] and previous[1][-1]["type"].endswith("_tool_result")
            if not (previous[0] == "user" or server_ending) or following[0] == "user":
                yield "a system message is out of place"


def _pairs(previous, content, following, running):
    """`running` holds the async calls that are open, which take results in any later message."""
    answered = Counter(block["tool_use_id"] for block in of_type(following, "tool_result"))
    for call in of_type(content, "tool_use"):
        if answered[call["id"]] != 1:
            yield f"the call {call['id']} needs exactly one result in the next message"
        if not isinstance(call["input"], dict):
            yield f"the input of {call['id']} is not an object"
    called = {block["id"] for block in of_type(previous, "tool_use")}
    for place, result in enumerate(results := of_type(content, "tool_result")):
        name, parts = result["tool_use_id"], blocks(result)
        if name not in called | running:
            yield f"the result {name} has no call in the message before"
        (running.add if result.get("status") == "running" else running.discard)(name)
        if "status" in result and "is_error" in result:
            yield f"the result {name} has both a status and an error flag"
        if content[place] is not results[place]:
            yield f"the result {name} does not come first in its message"
        if (result.get("is_error") or result.get("status") == "failed") and (
            not parts or parts != of_type(parts, "text")
        ):
            yield f"the error {name} must hold text, and only text"


def _server_tools(turns):
    running = set()
    for role, content in turns:
        if running and role == "user" and content != of_type(content, "tool_result"):
            yield "only results may come while a server tool is running"
        for block in content:
            if block["type"] == "server_tool_use":
                running.add(block["id"])
            elif block["type"].endswith("_tool_result") and block["type"] != "mcp_tool_result":
                if block["tool_use_id"] not in running:
                    yield f"the server result {block['tool_use_id']} has no call"
                running.discard(block["tool_use_id"])


def _is_blank(block):
    return block["type"] == "text" and not block["text"].strip()


def _citations(messages):
    sources = []
    for block in (block for message in messages for block in blocks(message)):
        inner = blocks(block) if block["type"] == "tool_result" else [block]
        sources += [part["source"] for part in of_type(inner, "search_result")]
        for cited in (
            of_type(block.get("citations") or (), "search_result_location")
            if block["type"] == "text"
            else ()
        ):
            if sources[cited["search_result_index"] :][:1] != [cited["source"]]:
                yield f"the citation of {cited['source']} points at another source"


def _signed_view(messages):
    """Every block with its role, less what a signature does not cover."""

    def unmarked(block):
        block = {key: value for key, value in block.items() if key != "cache_control"}
        if block["type"] == "tool_result":
            block["content"] = [unmarked(part) for part in blocks(block)]
        return block

    return [(role, unmarked(block)) for role, content in turns_of(messages) for block in content]


def _signatures(messages, before, bound):
    old, new = _signed_view(before), _signed_view(messages)
    pairs = enumerate(zip(old, new, strict=False))
    shared = next((place for place, (one, other) in pairs if one != other), len(new))
    signed = [block for _, block in old if block["type"] in THINKING]
    for place, (_, block) in enumerate(new):
        if block["type"] in THINKING and block not in signed:
            yield "a thinking block was altered"
        elif block["type"] in THINKING and bound and place >= shared:
            yield "a thinking block follows an edit"
