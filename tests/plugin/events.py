"""Events in the shape that the mod sends, built from messages. tests/hosts has the real ones."""

from tests.plugin.sources import module

GOAL = "Fix the duplicate payout."


def user(*blocks):
    return {"role": "user", "content": [_block(each) for each in blocks]}


def assistant(*blocks):
    return {"role": "assistant", "content": [_block(each) for each in blocks]}


def _block(given):
    return {"type": "text", "text": given} if isinstance(given, str) else given


def exchange(call_id, output, name="Read", before=(), **arguments):
    """One round: a call and its result."""
    arguments = arguments or {"file_path": f"/project/{call_id}.py"}
    call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": output}
    return [assistant(*before, call), user(result)]


def reading(numbers):
    return [message for n in numbers for message in exchange(f"read_{n}", module(n))]


def rows_of(messages):
    """A row for each block, repeating each result as the host does."""
    blocks = [(message["role"], block) for message in messages for block in message["content"]]
    texts = {b["tool_use_id"]: b["content"] for _, b in blocks if b["type"] == "tool_result"}
    rows = []
    for role, block in blocks:
        row = {"role": role, "text": block.get("text", ""), "toolUses": [], "handle": len(rows)}
        if (call_id := block.get("id", block.get("tool_use_id"))) in texts:
            part = {"tool_use_id": call_id, "text": texts[call_id], "result": texts[call_id]}
            if block["type"] == "tool_use":
                row["toolUses"] = [part | {"tool": block["name"], "input": block["input"]}]
            else:
                row["toolResults"] = [part | {"isError": False}]
        rows.append(row)
    return rows


def compaction(messages, threshold=367_000, tokens=None, model="claude-opus-5-6", **fields):
    categories = [{"id": "system_tools", "kind": "used", "tokens": 15_000}]
    breakdown = {"categories": categories, "autoCompactThreshold": threshold, "model": model}
    context = {"window": 1_000_000, "tokens": tokens, "breakdown": breakdown}
    event = {"session_id": "session", "trigger": "manual", "rows": rows_of(messages)}
    return event | {"api": messages, "context": context} | fields


def sent(event, answer):
    """The rows that the engine's answer stands for."""
    return [event["rows"][row] if isinstance(row, int) else row for row in answer["rows"]]


def messages_of(rows):
    """The history that the host goes on with, if nothing is hidden and nothing is thought."""
    messages = []
    for row in rows:
        blocks = [
            {"type": "tool_result", "tool_use_id": result["tool_use_id"], "content": result["text"]}
            for result in row.get("toolResults", ())
        ]
        blocks += [_block(row["text"])] if row["text"] else []
        blocks += (
            {
                "type": "tool_use",
                "id": use["tool_use_id"],
                "name": use["tool"],
                "input": use["input"],
            }
            for use in row["toolUses"]
        )
        if not messages or messages[-1]["role"] != row["role"]:
            messages.append({"role": row["role"], "content": []})
        messages[-1]["content"] += blocks
    return messages
