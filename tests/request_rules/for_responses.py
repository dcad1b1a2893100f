"""OpenAI Responses."""

from itertools import pairwise

from tests.request_rules.parts import blocks

CALL_ITEMS = ("function_call", "custom_tool_call")
OUTPUT_ITEMS = ("function_call_output", "custom_tool_call_output")
CLIENT_CALLS = (*CALL_ITEMS, "shell_call", "local_shell_call", "apply_patch_call", "computer_call")


def problems(items, before, _):
    return [*_structure(items), *_reasoning_links(items, before), *_programs(items, before)]


def _structure(items):
    waiting, running = [], set()
    for item in items:
        kind, name = item.get("type") or "message", item.get("call_id") or item.get("id")
        if kind in CLIENT_CALLS:
            waiting.append((name, kind))
            running.update([name] if item.get("async") else [])
        elif (called := (name, kind.removesuffix("_output"))) in waiting:
            waiting.remove(called)
            yield from _output(item)
        elif called[1] in CLIENT_CALLS and name:
            yield f"the output {name} has no call"
        elif kind == "message" and "role" in item and not item.get("content"):
            yield f"a {item['role']} message has no content"
        if kind in ("computer_call", "local_shell_call") and "id" not in item:
            yield f"the {kind} {name} has no id"
        described = item.get("internal_chat_message_metadata_passthrough") or {}
        if len(described.get("content_item_kinds") or blocks(item)) != len(blocks(item)):
            yield "a message describes other parts than it has"
    yield from (f"the call {name} has no output" for name, _ in waiting if name not in running)
    for item, following in zip(items, [*items[1:], {}], strict=False):
        if item.get("type") == "reasoning" and not _is_produced(following):
            yield f"the reasoning {_name(item)} is not followed by what it led to"


def _output(item):
    kind, output = item["type"], item.get("output")
    if kind == "shell_call_output":
        is_right = all(chunk.keys() >= {"stdout", "stderr", "outcome"} for chunk in output)
    elif kind == "computer_call_output":
        is_right = isinstance(output, dict) and output["type"] == "computer_screenshot"
    else:
        is_right = isinstance(output, str | None) or kind in OUTPUT_ITEMS
    if not is_right:
        yield f"the {kind} {_name(item)} has the wrong shape"


def _programs(items, before):
    """A stateless client replays all that a hosted program called, as it was."""
    for item in before:
        if item.get("caller", {}).get("type") == "program" and item not in items:
            yield f"the program's item {_name(item)} was changed"


def _is_produced(item):
    kind = item.get("type") or ""
    is_own = kind in ("reasoning", "program", "mcp_approval_request") or kind.endswith("_call")
    return is_own or item.get("role") == "assistant"


def _name(item):
    return item.get("id") or item.get("call_id") or item.get("encrypted_content")


def _led_to(items):
    """Each reasoning item with the item after it. Logs can leave reasoning without a name."""
    for item, following in pairwise(items):
        if item.get("type") == "reasoning":
            yield _name(item), (following.get("type"), following.get("call_id"))


def _reasoning_links(items, before):
    """A reasoning item and the items produced with it refer to each other by id."""
    for name, _ in set(_led_to(items)) - set(_led_to(before)):
        yield f"the reasoning {name} lost the item that followed it"
    present = {item["id"] for item in items if item.get("id")}
    reasoning = None
    for item in before:
        if item.get("type") == "reasoning":
            reasoning = item.get("id")
        elif not _is_produced(item):
            reasoning = None
        elif reasoning and reasoning not in present and item.get("id") in present:
            yield f"the item {item['id']} keeps its id without its reasoning"
