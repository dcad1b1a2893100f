"""A scripted model behind the providers' APIs, which refuses what the providers refuse.

It reads 60 modules, now and then two at once or with a remark. On its way it recalls a cut, and
searches for another.
"""

import json
import re
from itertools import pairwise
from urllib.parse import unquote

from ctxjev_core import Compactor, compact_messages
from examples.frameworks.survey import MODULES, TASK, read_module
from tests.frameworks import replies
from tests.frameworks.signatures import BINDING_MODELS, seals_in, thinking_problems
from tests.histories import calls_in
from tests.hosts.scripted_server import json_response
from tests.loopback import LoopbackServer
from tests.request_rules import format_of, listed, problems

TRIGGER = 20_000
ANSWER = "The survey is done."
RECALL = Compactor.recall_tool_name
FOREIGN_ID = "c" + "1" * 18
_LOOK = {"type": "tool_use", "id": "call_early", "name": "read_module", "input": {"name": "x"}}
_SEEN = {"type": "tool_result", "tool_use_id": "call_early", "content": read_module("argparse")}
# After a turn with a result to cut, the thinking that opens the loop lies beyond the first edit.
SECOND_TURN = [
    {"role": "user", "content": "Have a look."},
    {"role": "assistant", "content": [_LOOK]},
    {"role": "user", "content": [_SEEN]},
    {"role": "assistant", "content": "I have."},
    {"role": "user", "content": TASK},
]
_RECALL_AFTER = 45
_NOTE = re.compile(r"recall full output (c[0-9]{18})")
_MODEL_IN_PATH = re.compile(r"/models?/([^/]+?)(?::(?:stream)?[gG]enerateContent|/converse)")
_APIS = {
    "chat": replies.chat,
    "responses": replies.responses,
    "enerateContent": replies.gemini,
    "converse": replies.bedrock,
    "messages": replies.messages,
}


def size_of(request):
    return compact_messages(request, keep=1).tokens_before


class Model(LoopbackServer):
    def reset(self):
        self.requests, self.refusals, self.produced = [], [], []
        self.unread, self.modules, self.recalled = list(MODULES), {}, None
        self.window, self.too_long = None, 0

    def post(self, exchange, raw):
        status, content_type, chunks = self.answer(unquote(exchange.path), json.loads(raw))
        encoded = (chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
        errors = {"x-amzn-errortype": "ValidationException"} if status == 400 else {}
        exchange.reply(status, {"content-type": content_type, **errors}, encoded)

    def answer(self, path, body):
        if named := _MODEL_IN_PATH.search(path):
            body["model"] = named[1]
        _restore_ids(body.get("contents", ()))
        if path.endswith("count_tokens"):
            return json_response({"input_tokens": size_of(body)})
        if self.window and size_of(body) > self.window:
            self.too_long += 1
            return replies.error("prompt is too long: more tokens than the maximum")
        render = next(render for word, render in _APIS.items() if word in path)
        if found := self._problems(body, render):
            self.refusals.append(found)
            return replies.error(found[0])
        self.requests.append(body)
        move = replies.Move(len(self.requests), *self._next_move(body), "stream" in path.lower())
        if render is replies.responses:
            self.produced += [*replies.items_of(body, move), {"type": "function_call_output"}]
        return render(body, move)

    def _problems(self, body, render):
        if render is not replies.messages and format_of(listed(body)) == "anthropic":
            return []  # with no tool traffic yet, it would be judged by Anthropic's rules
        original = self.produced if "input" in body and self.produced else None
        return [*problems(body, original), *thinking_problems(body)]

    def _next_move(self, body):
        """A remark, and calls as id, name and arguments."""
        number = len(self.requests)
        if len(self.modules) >= _RECALL_AFTER and not self.recalled:
            notes = ((name, _NOTE.search(call.output)) for name, call in calls_in(body).items())
            if noted := next(
                ((name, found[1]) for name, found in notes if found and name in self.modules), None
            ):
                self.recalled = self.modules[noted[0]]
                asked = (
                    {"id": noted[1]},
                    {"id": FOREIGN_ID},
                    {"query": _longest_line(self.recalled)},
                )
                return "", [(_id_for(arguments), RECALL, arguments) for arguments in asked]
        calls = []
        is_parallel = number % (2 if "gemini" in body["model"] else 7) == 0 and "tools" in body
        for _ in self.unread[: 1 + is_parallel]:
            self.modules[name := f"call_{len(self.modules)}"] = self.unread.pop(0)
            calls.append((name, "read_module", {"name": self.modules[name]}))
        return ANSWER if not calls else f"Remark {number}." if number % 5 == 0 else "", calls

    def assert_sound_loop(self, *, recalls=True):
        assert self.refusals == []
        assert len(self.modules) == 60
        assert TRIGGER * 0.85 < max(map(size_of, self.requests)) <= TRIGGER
        steps = list(pairwise(self.requests))
        steady = [(a, b) for a, b in steps if listed(b)[: len(listed(a))] == listed(a)]
        assert 2 <= len(steps) - len(steady) <= 5
        last = self.requests[-1]
        if "input" in last or (last["model"] in BINDING_MODELS and "claude" in last["model"]):
            assert {len(seals_in(b)) - len(seals_in(a)) for a, b in steady} == {1}
        if recalls:
            seen = next(c for c in map(calls_in, self.requests) if "call_recall" in c)
            assert seen["call_recall"].output == read_module(self.recalled)
            assert "no ctxjev note in this conversation" in seen["call_foreign"].output
            assert _longest_line(self.recalled) in seen["call_search"].output
        else:
            assert "recall full" not in json.dumps(self.requests[-1])


def _restore_ids(contents):
    """Gemini's clients may leave ids out. A call's arguments tell which it was."""
    for asking, answering in pairwise(contents):
        calls = [part["functionCall"] for part in asking["parts"] if "functionCall" in part]
        for call, part in zip(calls, answering["parts"], strict=False):
            if "id" not in call:
                call["id"] = part["functionResponse"]["id"] = _id_for(call["args"])


def _id_for(arguments):
    if "name" in arguments:
        return f"call_{MODULES.index(arguments['name'])}"
    if "query" in arguments:
        return "call_search"
    return "call_foreign" if arguments["id"] == FOREIGN_ID else "call_recall"


def _longest_line(module):
    return max(read_module(module).splitlines(), key=len).strip()
