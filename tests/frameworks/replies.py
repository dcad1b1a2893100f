"""One move of the scripted model, as each provider's API would send it."""

import base64
import json
import struct
import zlib
from typing import NamedTuple

from tests.frameworks.signatures import (
    BINDING_MODELS,
    NEEDS_REASONING,
    open_turn,
    signature,
)
from tests.hosts.anthropic_server import message_response
from tests.hosts.scripted_server import event_stream, json_response


class Move(NamedTuple):
    number: int
    remark: str
    calls: list
    """Each as its id, name and arguments."""
    has_streaming_path: bool

    @property
    def gemini_signature(self):
        return base64.b64encode(f"signed {self.number}".encode()).decode()


def error(message):
    """In a shape that every provider's client can read."""
    inner = {"type": "invalid_request_error", "status": "INVALID_ARGUMENT", "code": 400}
    body = {"type": "error", "message": message, "error": {**inner, "message": message}}
    return json_response(body, status=400)


def _claudes_thought(body, move):
    if body["model"] in BINDING_MODELS or not open_turn(body):
        return {"thinking": f"Thought {move.number}.", "signature": signature(body)}
    return None


def messages(body, move):
    content = [{"type": "thinking", **thought}] if (thought := _claudes_thought(body, move)) else []
    content += [{"type": "text", "text": move.remark}] if move.remark else []
    content += [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in move.calls]
    usage = {"input_tokens": 1, "output_tokens": 1}
    return message_response(body, f"msg_{move.number}", content, usage)


def items_of(body, move):
    done = {"status": "completed"}
    items = [{"type": "reasoning", "id": f"rs_{move.number}", "summary": []}]
    items[0]["encrypted_content"] = signature(body)
    if move.remark:
        content = [{"type": "output_text", "text": move.remark, "annotations": []}]
        item = {"type": "message", "id": f"msg_{move.number}", "role": "assistant"}
        items.append({**item, **done, "content": content})
    for call_id, name, arguments in move.calls:
        item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id}
        items.append({**item, **done, "name": name, "arguments": json.dumps(arguments)})
    return items


def responses(body, move):
    response = {"id": f"resp_{move.number}", "object": "response", "created_at": 1}
    response |= {"status": "completed", "model": body["model"], "output": items_of(body, move)}
    response |= {"tools": [], "tool_choice": "auto"}
    if not body.get("stream"):
        return json_response(response)
    return event_stream([{"type": "response.completed", "response": response}])


def chat(body, move):
    message = {"role": "assistant", "content": move.remark or None}
    calls = [
        {"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
        for i, n, a in move.calls
    ]
    if "tools" not in body:
        message["content"] = _text_action(move)
    elif calls:
        message["tool_calls"] = calls
    if calls and "gemini" in body["model"]:
        calls[0]["extra_content"] = {"google": {"thought_signature": move.gemini_signature}}
    if body["model"] in NEEDS_REASONING:
        message["reasoning_content"] = f"Thought {move.number}."
    finish = "tool_calls" if "tool_calls" in message else "stop"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    completion = {"id": f"chat_{move.number}", "object": "chat.completion", "created": 1}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return json_response(
        {**completion, "model": body["model"], "choices": [choice], "usage": usage}
    )


def _text_action(move):
    """As mini-swe-agent asks for it."""
    command = f"echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT; echo {move.remark}"
    for _, _, arguments in move.calls:
        command = f"head -c 4000 {arguments['name']}.py"
    return f"THOUGHT: Step {move.number}.\n\n```mswea_bash_command\n{command}\n```"


def gemini(body, move):
    parts = [{"functionCall": {"id": i, "name": n, "args": a}} for i, n, a in move.calls]
    parts = parts or [{"text": move.remark}]
    parts[0]["thoughtSignature"] = move.gemini_signature
    parts[:0] = [{"text": move.remark}] if move.remark and move.calls else []
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    reply = {"candidates": [candidate], "modelVersion": body["model"], "usageMetadata": usage}
    return json_response(reply)


def bedrock(body, move):
    content = []
    if thought := _claudes_thought(body, move):
        signed = {"text": thought["thinking"], "signature": thought["signature"]}
        content.append({"reasoningContent": {"reasoningText": signed}})
    content += [{"text": move.remark}] if move.remark else []
    content += [{"toolUse": {"toolUseId": i, "name": n, "input": a}} for i, n, a in move.calls]
    stop = {"stopReason": "tool_use" if move.calls else "end_turn"}
    usage = {"usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2}}
    usage["metrics"] = {"latencyMs": 1}
    if not move.has_streaming_path:
        message = {"role": "assistant", "content": content}
        return json_response({"output": {"message": message}, **stop, **usage})
    events = [("messageStart", {"role": "assistant"}), *_bedrock_events(content)]
    events += [("messageStop", stop), ("metadata", usage)]
    return 200, "application/vnd.amazon.eventstream", [_frame(*event) for event in events]


def _bedrock_events(content):
    for index, block in enumerate(content):
        place, deltas = {"contentBlockIndex": index}, [block]
        if use := block.get("toolUse"):
            start = {"toolUse": {"toolUseId": use["toolUseId"], "name": use["name"]}}
            yield "contentBlockStart", {**place, "start": start}
            deltas = [{"toolUse": {"input": json.dumps(use["input"])}}]
        elif thought := block.get("reasoningContent"):
            deltas = [{"reasoningContent": {k: v}} for k, v in thought["reasoningText"].items()]
        yield from (("contentBlockDelta", {**place, "delta": delta}) for delta in deltas)
        yield "contentBlockStop", place


def _frame(kind, event):
    """One message of AWS's binary event stream: lengths, headers of type string, a payload."""
    named = {b":message-type": b"event", b":event-type": kind.encode()}
    headers = b"".join(
        bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in named.items()
    )
    payload = json.dumps(event).encode()
    lengths = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
