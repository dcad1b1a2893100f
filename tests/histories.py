"""Write a conversation once and render it in any format; then look inside any format.

    script = ["Fix the bug.", Reply("Looking.", read("a.py", text)), *filler(10), Reply("Done.")]
    messages = anthropic(script)

In a script, a string is the user speaking. Calls without an id are `call_0`, `call_1` and so on.
"""

import base64
import json
import struct
import uuid
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import pytest

from tests.request_rules import CALL_ITEMS, OUTPUT_ITEMS, blocks, listed

SESSION_ID = "00000000-0000-4000-8000-00000000abcd"
ROLLOUT_NAME = f"rollout-2026-01-02T03-04-05-{SESSION_ID}.jsonl"
CACHE = {"cache_control": {"type": "ephemeral"}}


@dataclass
class Tool:
    """A call with its result. String `arguments` make a free-form call where the format has one."""

    name: str
    arguments: dict | str
    output: str
    id: str | None = None
    failed: bool = False
    image: bytes | None = None
    as_blocks: bool = False
    cached: bool = False


class Reply:
    """One model response: text, parallel calls, or both. `searches` adds a server-side tool."""

    def __init__(self, *parts, thinking=None, searches=False):
        self.text = "".join(part for part in parts if isinstance(part, str))
        self.tools = [part for part in parts if isinstance(part, Tool)]
        self.thinking, self.searches = thinking, searches

    def __repr__(self):
        parts = ", ".join(map(repr, [self.text, *self.tools]))
        return f"Reply({parts}, thinking={self.thinking!r}, searches={self.searches})"


class System(NamedTuple):
    text: str


def lines(topic, size=60):
    """Bulky text whose every line is unique to the topic."""
    return "\n".join(f"{topic}_item_{n} = compute_{topic}({n}, limit={n * 7})" for n in range(size))


def png(width=600, height=400):
    """Enough of a PNG to give its size."""
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + bytes(range(256))


def read(path, text, **options):
    return Tool("Read", {"file_path": path}, text, **options)


def write(path, text, **options):
    return Tool("Write", {"file_path": path, "content": text}, f"Wrote {path}", **options)


def edit(path, old, new, **options):
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return Tool("Edit", arguments, f"Updated {path}", **options)


def bash(command, output, **options):
    return Tool("Bash", {"command": command}, output, **options)


def filler(rounds, topic="filler", size=60):
    """Rounds that each read a file which nothing refers to again."""
    names = (f"{topic}{number}" for number in range(rounds))
    return [Reply(read(f"lib/{name}.py", lines(name, size))) for name in names]


def _numbered(script):
    numbers = count()
    for index, turn in enumerate(script):
        tools = turn.tools if isinstance(turn, Reply) else []
        numbered = zip(tools, numbers, strict=False)
        yield index, turn, [replace(tool, id=tool.id or f"call_{n}") for tool, n in numbered]


def _base64(image):
    return base64.b64encode(image).decode()


def _result(tool, text_type, image_part):
    if not (tool.image or tool.as_blocks):
        return tool.output
    texts = [{"type": text_type, "text": tool.output}] if tool.output else []
    return texts + ([image_part(_base64(tool.image))] if tool.image else [])


def _anthropic_result(tool):
    def image(data):
        return {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": data},
        }

    result = {
        "type": "tool_result",
        "tool_use_id": tool.id,
        "content": _result(tool, "text", image),
    }
    return result | ({"is_error": True} if tool.failed else {}) | (CACHE if tool.cached else {})


def _anthropic_response(index, reply, tools):
    if reply.thinking is not None:
        yield {"type": "thinking", "thinking": reply.thinking, "signature": f"sig_{index}"}
    if reply.searches:
        name = f"srvtoolu_{index}"
        yield {"type": "server_tool_use", "id": name, "name": "web_search", "input": {"query": "x"}}
        yield {"type": "web_search_tool_result", "tool_use_id": name, "content": []}
    if reply.text:
        yield {"type": "text", "text": reply.text}
    for tool in tools:
        given = {"input": tool.arguments} if isinstance(tool.arguments, str) else tool.arguments
        yield {"type": "tool_use", "id": tool.id, "name": tool.name, "input": given}


def anthropic(script, *, split=False):
    """With `split`, each block is a message of its own, as Claude Code keeps them."""
    messages = []
    for index, turn, tools in _numbered(script):
        if isinstance(turn, str):
            messages.append({"role": "user", "content": turn})
        elif isinstance(turn, System):
            messages.append({"role": "system", "content": turn.text})
        else:
            response = list(_anthropic_response(index, turn, tools))
            results = [_anthropic_result(tool) for tool in tools]
            if split:
                messages += [
                    {"id": f"msg_{index}", "role": "assistant", "content": [b]} for b in response
                ]
                messages += [{"role": "user", "content": [result]} for result in results]
            else:
                messages.append({"role": "assistant", "content": response})
                messages += [{"role": "user", "content": results}] if results else []
    return messages


def anthropic_split(script):
    return anthropic(script, split=True)


def openai_chat(script):
    def call(tool):
        if isinstance(tool.arguments, str):
            return {
                "id": tool.id,
                "type": "custom",
                "custom": {"name": tool.name, "input": tool.arguments},
            }
        function = {"name": tool.name, "arguments": json.dumps(tool.arguments)}
        return {"id": tool.id, "type": "function", "function": function}

    def image(data):
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}

    messages = []
    for _, turn, tools in _numbered(script):
        if isinstance(turn, str):
            messages.append({"role": "user", "content": turn})
        elif isinstance(turn, System):
            messages.append({"role": "system", "content": turn.text})
        else:
            calls = {"tool_calls": [call(tool) for tool in tools]} if tools else {}
            messages.append({"role": "assistant", "content": turn.text or None, **calls})
            for tool in tools:
                content = _result(tool, "text", image)
                messages.append({"role": "tool", "tool_call_id": tool.id, "content": content})
    return messages


def _item(role, text):
    part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return {"type": "message", "role": role, "content": [part]}


def _response_items(index, reply, tools):
    def image(data):
        return {"type": "input_image", "image_url": f"data:image/png;base64,{data}"}

    def kind(tool):
        return "custom_tool_call" if isinstance(tool.arguments, str) else "function_call"

    if reply.thinking is not None:
        sealed = _base64(reply.thinking.encode("utf-8", "replace"))
        yield {"type": "reasoning", "id": f"rs_{index}", "summary": [], "encrypted_content": sealed}
    if reply.searches:
        yield {"type": "web_search_call", "id": f"ws_{index}", "status": "completed"}
    if reply.text:
        yield {**_item("assistant", reply.text), "id": f"msg_{index}", "phase": "commentary"}
    for tool in tools:
        free_form = isinstance(tool.arguments, str)
        given = (
            {"input": tool.arguments} if free_form else {"arguments": json.dumps(tool.arguments)}
        )
        yield {
            "type": kind(tool),
            "id": f"fc_{tool.id}",
            "call_id": tool.id,
            "name": tool.name,
            **given,
        }
    for tool in tools:
        output = _result(tool, "input_text", image)
        yield {"type": f"{kind(tool)}_output", "call_id": tool.id, "output": output}


def openai_responses(script):
    items = []
    for index, turn, tools in _numbered(script):
        if isinstance(turn, str):
            items.append(_item("user", turn))
        elif isinstance(turn, System):
            items.append(_item("developer", turn.text))
        else:
            items += _response_items(index, turn, tools)
    return items


FORMATS = (anthropic, anthropic_split, openai_chat, openai_responses)
every_format = pytest.mark.parametrize("render", FORMATS)


def session(*turns, later=8):
    """A script in which `turns` are old: a request comes before them, and other work after."""
    return ["Fix the build.", *turns, *filler(later), Reply("Done.")]


def claude_code_log(script, *, parent=None, prefix="r", model="claude-opus-5-5"):
    """The records of a session. Their ids are made of `prefix` and their position."""
    records, callers = [], {}
    for place, message in enumerate(anthropic_split(script)):
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{prefix}{place}"))
        block = blocks(message)[0]
        record = {"type": message["role"], "uuid": name, "parentUuid": parent, "message": message}
        if message["role"] == "assistant":
            usage = {"input_tokens": 9, "cache_read_input_tokens": 150_000, "output_tokens": 40}
            message.update(id=prefix + message["id"], model=model, usage=usage)
            callers[block.get("id")] = name
        elif block["type"] == "tool_result":  # it hangs from its own call, so parallel ones branch
            record.update(parentUuid=callers[block["tool_use_id"]], toolUseResult=block["content"])
        records.append({**record, "sessionId": SESSION_ID, "isSidechain": False})
        parent = name
    return records


def codex_record(kind, **payload):
    return {"timestamp": "2026-01-02T03:04:05.000Z", "type": kind, "payload": payload}


def codex_rollout(script, *, session_id=SESSION_ID, model="gpt-5.5", **meta):
    """The records of a rollout, which Codex would save as `ROLLOUT_NAME`."""
    started = "2026-01-02T03:04:05.000Z"
    records = [codex_record("session_meta", id=session_id, timestamp=started, **meta)]
    for item in openai_responses(script):
        if item.get("role") == "user":
            records.append(codex_record("event_msg", type="task_started"))
            records.append(codex_record("turn_context", model=model))
        records.append(codex_record("response_item", **item))
    return [{**record, "ordinal": ordinal} for ordinal, record in enumerate(records)]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


class Seen(NamedTuple):
    """A call as a model would see it."""

    name: str
    arguments: dict | str
    output: str | None = None
    images: tuple[bytes, ...] = ()
    raw: tuple = ()
    """The call and the result as they stand in the history."""


def _arguments(holder):
    given = holder.get("arguments", holder.get("input"))
    try:
        return json.loads(given) if "arguments" in holder and isinstance(given, str) else given
    except ValueError:
        return given


def _image(part):
    url = part.get("image_url")
    url = url["url"] if isinstance(url, dict) else url
    return base64.b64decode(url.partition(",")[2] if url else part["source"]["data"])


def calls_in(request):
    """Every call by its id, in order. A repeated id gets a `'` for each earlier use."""
    seen, latest = {}, {}

    def call(call_id, holder, raw):
        latest[call_id] = f"{latest[call_id]}'" if call_id in latest else call_id
        seen[latest[call_id]] = Seen(holder["name"], _arguments(holder), raw=(raw,))

    def result(call_id, holder, key):
        if made := seen.get(latest.get(call_id)):
            parts = blocks(holder, key)
            text = "\n".join(part["text"] for part in parts if "text" in part)
            images = tuple(_image(part) for part in parts if "image" in part["type"])
            seen[latest[call_id]] = made._replace(
                output=text, images=images, raw=(*made.raw, holder)
            )

    for message in listed(request):
        if message.get("type") in CALL_ITEMS:
            call(message["call_id"], message, message)
        elif message.get("type") in OUTPUT_ITEMS:
            result(message["call_id"], message, "output")
        elif message.get("role") == "tool":
            result(message.get("tool_call_id") or message["tool_call_ids"][0], message, "content")
        for made in message.get("tool_calls") or ():
            call(made["id"], made.get("function") or made["custom"], made)
        for block in blocks(message):
            if block["type"] == "tool_use":
                call(block["id"], block, block)
            elif block["type"] == "tool_result":
                result(block["tool_use_id"], block, "content")
    return seen


def words_in(request):
    """Each text of the user, the assistant and the system, with its role."""
    spoken = (m for m in listed(request) if m.get("role") not in (None, "tool"))
    return [(m["role"], b["text"]) for m in spoken for b in blocks(m) if b.get("text", "").strip()]
