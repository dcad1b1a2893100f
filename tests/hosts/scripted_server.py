"""What the scripted model APIs share: a reply queue and a request log."""

import json
from collections import deque
from dataclasses import dataclass
from functools import cached_property

from ctxjev_core._support.text import strings_in
from tests.loopback import LoopbackServer


@dataclass
class Request:
    kind: str  # "turn", "summary" or "other"
    body: dict

    @cached_property
    def size(self):
        return len(json.dumps(self.body))

    def __contains__(self, text):
        return any(text in string for string in strings_in(self.body))

    def count(self, text):
        return sum(string.count(text) for string in strings_in(self.body))


def event_stream(events):
    chunks = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return 200, "text/event-stream", chunks


def json_response(body, status=200):
    return status, "application/json", [json.dumps(body)]


class ScriptedServer(LoopbackServer):
    """Subclasses define `answer(path, body)`, which returns status, content type and chunks."""

    def __init__(self, tls=None):
        super().__init__(tls)
        self.script = deque()
        self.requests = []

    def post(self, exchange, raw):
        status, content_type, chunks = self.answer(exchange.path, json.loads(raw))
        exchange.reply(status, {"content-type": content_type}, map(str.encode, chunks))

    def next_reply(self, request):
        """A scripted reply is a list of blocks, or a function from the request to one."""
        reply = self.script.popleft() if self.script else ["Done."]
        return reply(request) if callable(reply) else reply

    @property
    def turns(self):
        return [request for request in self.requests if request.kind == "turn"]

    @property
    def summaries(self):
        return [request for request in self.requests if request.kind == "summary"]
