"""A scripted OpenAI Chat Completions API."""

import json
from uuid import uuid4

from tests.hosts.scripted_server import Request, ScriptedServer


def call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": f"call_{uuid4().hex[:24]}", "type": "function", "function": function}


def result_of(request, tool_call):
    messages = request.body["messages"]
    return next(m["content"] for m in messages if m.get("tool_call_id") == tool_call["id"])


class ChatServer(ScriptedServer):
    def answer(self, path, body):
        # With no tools, OpenCode wants a title or a summary.
        is_title = "title" in json.dumps(body["messages"][0])[:200]
        request = Request("turn" if body.get("tools") else "other" if is_title else "summary", body)
        self.requests.append(request)
        reply = self.next_reply(request) if request.kind == "turn" else ["Fine."]
        calls = [{"index": n, **part} for n, part in enumerate(reply) if isinstance(part, dict)]
        text = "".join(part for part in reply if isinstance(part, str))
        delta = {"role": "assistant", "content": text, "tool_calls": calls}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        tokens = len(json.dumps(body)) // 4
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
        chunk = json.dumps({"id": uuid4().hex, "choices": [choice], "usage": usage})
        return 200, "text/event-stream", [f"data: {chunk}\n\n", "data: [DONE]\n\n"]
