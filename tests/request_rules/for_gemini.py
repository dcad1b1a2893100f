"""Gemini's generateContent, in camel case."""

import json
from itertools import pairwise

_EDGE = {"role": None, "parts": []}


def _held(content, key):
    return [part[key] for part in content["parts"] if key in part]


def _names(content, key):
    return [(each.get("id"), each["name"]) for each in _held(content, key)]


def problems(contents, before, _):
    return [*_structure(contents), *_signatures(contents, before)]


def _structure(contents):
    if contents and contents[0]["role"] != "user":
        yield "the history does not open with the user"
    for earlier, later in pairwise([_EDGE, *contents, _EDGE]):
        calls, responses = _names(earlier, "functionCall"), _held(later, "functionResponse")
        if calls != _names(later, "functionResponse"):
            yield f"the responses do not match the calls {calls}"
        if responses and _held(later, "text"):
            yield "a turn of responses holds text"
        if not all(isinstance(response["response"], dict) for response in responses):
            yield "a response is not an object"
        if later["role"] and not later["parts"]:
            yield "a turn is empty"
        if earlier["role"] == later["role"] and not _held(earlier, "functionResponse"):
            yield f"two {later['role']} turns are neighbours"


def _calls(content):
    return [part for part in content["parts"] if "functionCall" in part]


def _signatures(contents, before):
    """A signed part returns unchanged, and a signed step with all its calls."""
    signed = [part for old in before for part in old["parts"] if "thoughtSignature" in part]
    steps = [calls for calls in map(_calls, before) if calls and "thoughtSignature" in calls[0]]
    first_of = {call["functionCall"].get("id"): calls[0] for calls in steps for call in calls}
    for content in contents:
        if any("thoughtSignature" in part and part not in signed for part in content["parts"]):
            yield "a signed part was altered"
        for call in _calls(content)[:1]:
            name = call["functionCall"].get("id")
            if name and first_of.get(name, call) != call:
                yield f"the step of {name} opens with an unsigned call"


def as_anthropic(contents):
    roles = {"model": "assistant", "user": "user"}
    return [{"role": roles[c["role"]], "content": [*map(_block, c["parts"])]} for c in contents]


def _block(part):
    if call := part.get("functionCall"):
        return {
            "type": "tool_use",
            "id": call.get("id"),
            "name": call["name"],
            "input": call["args"],
        }
    if response := part.get("functionResponse"):
        value, *others = response["response"].values() or [""]
        text = value if isinstance(value, str) and not others else json.dumps(response["response"])
        content = [{"type": "text", "text": text}, *map(_block, response.get("parts", ()))]
        return {"type": "tool_result", "tool_use_id": response.get("id"), "content": content}
    if "inlineData" in part:
        return {"type": "image", "source": part["inlineData"]}
    is_text = "text" in part and not part.get("thought")
    return {"type": "text", "text": part["text"]} if is_text else {"type": "other"}
