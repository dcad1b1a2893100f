"""The start of a Responses stream, which can say "too long" after a status of 200."""

import json
import re
from collections.abc import AsyncIterator
from typing import NamedTuple

from ctxjev_core.errors import is_too_long

_EVENT_END = re.compile(rb"\r?\n\r?\n")
_DATA = re.compile(rb"^data: ?(.*)", re.MULTILINE)
_OPENINGS = ("response.created", "response.in_progress", "response.queued")
_BEFORE_OUTPUT = (None, "keepalive", *_OPENINGS)
_LONGEST_EVENT = 4_000_000


class TooLong(Exception):
    def __init__(self, held: bytes, response_id: bytes | None) -> None:
        self.held = held
        """What has been read and not passed on."""
        self.response_id = response_id
        """The one that the client has been given, as JSON."""


class _Event(NamedTuple):
    kind: object
    error: object = None
    response_id: bytes | None = None


async def watched(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Each event as soon as it is whole, until output begins; from then on, each chunk."""
    held, response_id = b"", None
    async for chunk in chunks:
        held += chunk
        while end := _EVENT_END.search(held):
            event = _read(held[: end.start()])
            if event.error and is_too_long(None, json.dumps(event.error)):
                raise TooLong(held, response_id)
            if event.kind not in _BEFORE_OUTPUT:
                break
            response_id = response_id or event.response_id
            yield held[: end.end()]
            held = held[end.end() :]
        if end or len(held) > _LONGEST_EVENT:
            break
    yield held
    async for chunk in chunks:
        yield chunk


async def continuing(chunks: AsyncIterator[bytes], known_id: bytes | None) -> AsyncIterator[bytes]:
    """A retry's events as the rest of the first stream. OpenAI's SDK refuses a change of id."""
    held, new_id = bytearray(), None
    async for chunk in chunks:
        searched = max(len(held) - 3, 0)
        held += chunk
        while end := _EVENT_END.search(held, searched):
            data, searched = bytes(held[: end.end()]), 0
            del held[: len(data)]
            if known_id and (event := _read(data)).kind in _OPENINGS:
                new_id = event.response_id
            else:
                yield data.replace(new_id, known_id) if new_id and known_id else data
    yield bytes(held)


def _read(event: bytes) -> _Event:
    """Only these fields count. Others repeat the prompt, which may say anything."""
    try:
        data = json.loads(b"\n".join(_DATA.findall(event)) or b"{}")
        kind, response = data.get("type"), data.get("response") or data
        response_id = json.dumps(response["id"]).encode() if response.get("id") else None
        return _Event(kind, data if kind == "error" else response.get("error"), response_id)
    except (AttributeError, RecursionError, ValueError):
        return _Event("unknown")
