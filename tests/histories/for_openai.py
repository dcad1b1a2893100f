"""A script as OpenAI Chat messages or Responses items."""

import json

from tests.histories.script import System, encoded, numbered, result_parts


def openai_chat(script, *, reasoning=False):
    """With `reasoning`, thinking is sent as DeepSeek and Kimi want it."""

    def call(tool):
        if isinstance(tool.arguments, str):
            return {
                "id": tool.id,
                "type": "custom",
                "custom": {"name": tool.name, "input": tool.arguments},
            }
        function = {"name": tool.name, "arguments": json.dumps(tool.arguments)}
        return {"id": tool.id, "type": "function", "function": function}

    def image(data):
        return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}

    messages = []
    for _, turn, tools in numbered(script):
        if isinstance(turn, str):
            messages.append({"role": "user", "content": turn})
        elif isinstance(turn, System):
            messages.append({"role": "system", "content": turn.text})
        else:
            calls = {"tool_calls": [call(tool) for tool in tools]} if tools else {}
            if reasoning and (tools or turn.thinking):
                calls["reasoning_content"] = turn.thinking or "Next."
            messages.append({"role": "assistant", "content": turn.text or None, **calls})
            for tool in tools:
                content = result_parts(tool, "text", image)
                messages.append({"role": "tool", "tool_call_id": tool.id, "content": content})
    return messages


def deepseek_chat(script):
    return openai_chat(script, reasoning=True)


def _item(role, text):
    part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
    return {"type": "message", "role": role, "content": [part]}


def _response_items(index, reply, tools):
    def image(data):
        return {"type": "input_image", "image_url": f"data:image/png;base64,{data}"}

    def kind(tool):
        return "custom_tool_call" if isinstance(tool.arguments, str) else "function_call"

    if reply.thinking is not None:
        sealed = encoded(reply.thinking.encode("utf-8", "replace"))
        yield {"type": "reasoning", "id": f"rs_{index}", "summary": [], "encrypted_content": sealed}
    if reply.searches:
        yield {"type": "web_search_call", "id": f"ws_{index}", "status": "completed"}
    if reply.text:
        yield {**_item("assistant", reply.text), "id": f"msg_{index}", "phase": "commentary"}
    for tool in tools:
        free_form = isinstance(tool.arguments, str)
        given = (
            {"input": tool.arguments} if free_form else {"arguments": json.dumps(tool.arguments)}
        )
        yield {
            "type": kind(tool),
            "id": f"fc_{tool.id}",
            "call_id": tool.id,
            "name": tool.name,
            **given,
        }
    for tool in tools:
        output = result_parts(tool, "input_text", image)
        yield {"type": f"{kind(tool)}_output", "call_id": tool.id, "output": output}


def openai_responses(script):
    items = []
    for index, turn, tools in numbered(script):
        if isinstance(turn, str):
            items.append(_item("user", turn))
        elif isinstance(turn, System):
            items.append(_item("developer", turn.text))
        else:
            items += _response_items(index, turn, tools)
    return items
