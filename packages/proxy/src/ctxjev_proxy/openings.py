"""The start of a Responses stream, which can say "too long" after a status of 200."""

import json
import re
from collections.abc import AsyncIterator

from ctxjev_core.errors import is_too_long

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_DATA = re.compile(rb"^data: ?(.*)", re.MULTILINE)
_BEFORE_OUTPUT = (None, "response.created", "response.in_progress", "response.queued", "keepalive")
_LONGEST_EVENT = 4_000_000


class TooLong(Exception):
    """`held` is what has been read and not passed on."""

    def __init__(self, held: bytes) -> None:
        self.held = held


async def watched(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Each event as soon as it is whole, until output begins; from then on, each chunk."""
    held = b""
    async for chunk in chunks:
        held += chunk
        while end := _EVENT_END.search(held):
            kind, error = _read(held[: end.start()])
            if error and is_too_long(None, json.dumps(error)):
                raise TooLong(held)
            if kind not in _BEFORE_OUTPUT:
                break
            yield held[: end.end()]
            held = held[end.end() :]
        if end or len(held) > _LONGEST_EVENT:
            break
    yield held
    async for chunk in chunks:
        yield chunk


def _read(event: bytes) -> tuple[object, object]:
    """Its type and its error. Other fields repeat the prompt, which may say anything."""
    try:
        data = json.loads(b"\n".join(_DATA.findall(event)) or b"{}")
        kind = data.get("type")
        return kind, data if kind == "error" else (data.get("response") or data).get("error")
    except (AttributeError, RecursionError, ValueError):
        return "unknown", None
