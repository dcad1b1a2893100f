"""What a model would see in a history of any format."""

import base64
import json
from typing import NamedTuple

from tests.request_rules import CALL_ITEMS, OUTPUT_ITEMS, blocks, in_common_terms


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
    try:
        return base64.b64decode(url.partition(",")[2] if url else part["source"]["data"])
    except ValueError:  # a recorded log's redaction can damage one, which is then archived as it is
        return url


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

    for message in in_common_terms(request):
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
    spoken = (m for m in in_common_terms(request) if m.get("role") not in (None, "tool"))
    return [(m["role"], b["text"]) for m in spoken for b in blocks(m) if b.get("text", "").strip()]
