"""A script as a host's session log."""

import json
import uuid

from tests.histories.for_anthropic import anthropic_split
from tests.histories.for_openai import openai_responses
from tests.request_rules import blocks

SESSION_ID = "00000000-0000-4000-8000-00000000abcd"
ROLLOUT_NAME = f"rollout-2026-01-02T03-04-05-{SESSION_ID}.jsonl"


def claude_code_log(script, *, parent=None, prefix="r", model="claude-opus-5-5"):
    """The records of a session. Their ids are made of `prefix` and their position."""
    records, callers = [], {}
    for place, message in enumerate(anthropic_split(script)):
        name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{prefix}{place}"))
        block = blocks(message)[0]
        record = {"type": message["role"], "uuid": name, "parentUuid": parent, "message": message}
        if message["role"] == "assistant":
            usage = {"input_tokens": 9, "cache_read_input_tokens": 150_000, "output_tokens": 40}
            message.update(id=prefix + message["id"], model=model, usage=usage)
            callers[block.get("id")] = name
        elif block["type"] == "tool_result":  # it hangs from its own call, so parallel ones branch
            record.update(parentUuid=callers[block["tool_use_id"]], toolUseResult=block["content"])
        records.append({**record, "sessionId": SESSION_ID, "isSidechain": False})
        parent = name
    return records


def codex_record(kind, **payload):
    return {"timestamp": "2026-01-02T03:04:05.000Z", "type": kind, "payload": payload}


def codex_rollout(script, *, session_id=SESSION_ID, model="gpt-5.5", **meta):
    """The records of a rollout, which Codex would save as `ROLLOUT_NAME`."""
    started = "2026-01-02T03:04:05.000Z"
    records = [codex_record("session_meta", id=session_id, timestamp=started, **meta)]
    for item in openai_responses(script):
        if item.get("role") == "user":
            records.append(codex_record("event_msg", type="task_started"))
            records.append(codex_record("turn_context", model=model))
        records.append(codex_record("response_item", **item))
    return [{**record, "ordinal": ordinal} for ordinal, record in enumerate(records)]


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()
