"""A provider that records what it is sent, and requests to send it."""

import json
from collections import deque
from typing import NamedTuple

import pytest

from ctxjev_core import Compactor
from tests.histories import anthropic, filler, gemini, openai_chat, openai_responses
from tests.loopback import LoopbackServer

TRIGGER = 8000
KEY = {"authorization": "Bearer first-key"}
JSON = {"content-type": "application/json"}
EVENTS = {"content-type": "text/event-stream"}


class Received(NamedTuple):
    method: str
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class Upstream(LoopbackServer):
    """A scripted reply is status, headers and chunks, or a function that writes its own."""

    def __init__(self):
        super().__init__()
        self.script, self.received = deque(), []

    def get(self, exchange):
        self.post(exchange, b"")

    def post(self, exchange, raw):
        headers = {name.lower(): value for name, value in exchange.headers.items()}
        self.received.append(Received(exchange.command, exchange.path, headers, raw))
        reply = self.script.popleft() if self.script else (200, JSON, [b"{}"])
        reply(exchange) if callable(reply) else exchange.reply(*reply)

    @property
    def last(self):
        return self.received[-1]


class Api(NamedTuple):
    shape: str
    path: str
    key: str
    render: object

    def body(self, script, *, recall=True):
        tools = [Compactor.recall_tool(self.shape)] if recall else []
        model = {} if "/models/" in self.path else {"model": "a-model"}
        return {**model, self.key: self.render(script), "tools": tools}


ANTHROPIC = Api("anthropic", "/v1/messages", "messages", anthropic)
CHAT = Api("openai-chat", "/v1/chat/completions", "messages", openai_chat)
RESPONSES = Api("openai-responses", "/v1/responses", "input", openai_responses)
GEMINI = Api("gemini", "/v1beta/models/gemini-3-pro:streamGenerateContent", "contents", gemini)
APIS = [ANTHROPIC, CHAT, RESPONSES, GEMINI]
every_api = pytest.mark.parametrize("api", APIS, ids=lambda api: api.shape)


def work(rounds=30, topic="filler"):
    """At 30 rounds, it has passed the trigger several times."""
    return ["Fix the bug.", *filler(rounds, topic)]
