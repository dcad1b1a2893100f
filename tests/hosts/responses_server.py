"""A scripted OpenAI Responses API."""

import json
from uuid import uuid4

from tests.hosts.scripted_server import Request, ScriptedServer, event_stream

SUMMARY = "THE BUILT-IN SUMMARY"
SUMMARY_SIGNS = ("CONTEXT CHECKPOINT", "compaction_trigger")


def call(name, namespace=None, **arguments):
    item = {"type": "function_call", "call_id": f"call_{uuid4().hex[:24]}", "name": name}
    return item | {"namespace": namespace, "arguments": json.dumps(arguments)}


def script(source):
    item = {"type": "custom_tool_call", "call_id": f"call_{uuid4().hex[:24]}", "name": "exec"}
    return item | {"input": source}


def output_of(request, tool_call):
    """The text that the model was given for `tool_call`, or None if the call is gone."""
    for item in request.body["input"]:
        if item.get("call_id") == tool_call["call_id"] and "output" in item:
            output = item["output"]
            return output if isinstance(output, str) else "".join(p["text"] for p in output)
    return None


class ResponsesServer(ScriptedServer):
    def get(self, exchange):
        exchange.reply(426 if exchange.headers["upgrade"] else 404, {"content-length": "0"}, [])

    def tokens(self, body):
        return len(json.dumps(body)) // 4

    def answer(self, path, body):
        is_summary = any(sign in json.dumps(body["input"][-1]) for sign in SUMMARY_SIGNS)
        request = Request("summary" if is_summary else "turn", body)
        self.requests.append(request)
        items = [_item(part) for part in ([SUMMARY] if is_summary else self.next_reply(request))]
        tokens = self.tokens(body)
        usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
        response = {"id": f"resp_{uuid4().hex}"}
        return event_stream(
            [
                {"type": "response.created", "response": response},
                *({"type": "response.output_item.done", "item": item} for item in items),
                {"type": "response.completed", "response": response | {"usage": usage}},
            ]
        )


def _item(part):
    if isinstance(part, dict):
        return part
    content = [{"type": "output_text", "text": part}]
    return {"type": "message", "role": "assistant", "id": f"msg_{uuid4().hex}", "content": content}
