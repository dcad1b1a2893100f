"""A scripted Gemini API."""

import json
from uuid import uuid4

from ctxjev_core._support.text import strings_in
from tests.hosts.scripted_server import Request, ScriptedServer, json_response

SUMMARY_PROMPT = "<state_snapshot>"
# One answer for all the questions that Gemini CLI asks on the side, such as which model to use.
ASIDE = json.dumps(
    {
        "complexity_reasoning": "",
        "complexity_score": 90,
        "unproductive_state_analysis": "",
        "unproductive_state_confidence": 0,
    }
)


def call(name, **arguments):
    asked = {"id": uuid4().hex, "name": name, "args": arguments}
    return {"functionCall": asked, "thoughtSignature": uuid4().hex}


def result_of(request, tool_call):
    parts = (part for content in request.body["contents"] for part in content["parts"])
    for response in (part["functionResponse"] for part in parts if "functionResponse" in part):
        if response["id"].endswith(tool_call["functionCall"]["id"]):
            return "\n".join(strings_in(response["response"]))
    return None


class GeminiServer(ScriptedServer):
    def answer(self, path, body):
        tokens = len(json.dumps(body)) // 4
        if "countTokens" in path:
            return json_response({"totalTokens": tokens})
        is_summary = SUMMARY_PROMPT in json.dumps(body["contents"][-1])
        request = Request("summary" if is_summary else "turn" if "tools" in body else "other", body)
        self.requests.append(request)
        reply = self.next_reply(request) if request.kind == "turn" else [ASIDE]
        parts = [{"text": part} if isinstance(part, str) else part for part in reply]
        response = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": tokens, "totalTokenCount": tokens + 10},
        }
        if "alt=sse" in path:
            return 200, "text/event-stream", [f"data: {json.dumps(response)}\r\n\r\n"]
        return json_response(response)
