"""A script as Anthropic Messages."""

from tests.histories.script import CACHE, System, arguments_object, numbered, result_parts


def _anthropic_result(tool):
    def image(data):
        return {
            "type": "image",
            "source": {"type": "base64", "media_type": "image/png", "data": data},
        }

    result = {
        "type": "tool_result",
        "tool_use_id": tool.id,
        "content": result_parts(tool, "text", image),
    }
    return result | ({"is_error": True} if tool.failed else {}) | (CACHE if tool.cached else {})


def _anthropic_response(index, reply, tools):
    if reply.thinking is not None:
        yield {"type": "thinking", "thinking": reply.thinking, "signature": f"sig_{index}"}
    if reply.searches:
        name = f"srvtoolu_{index}"
        yield {"type": "server_tool_use", "id": name, "name": "web_search", "input": {"query": "x"}}
        yield {"type": "web_search_tool_result", "tool_use_id": name, "content": []}
    if reply.text:
        yield {"type": "text", "text": reply.text}
    for tool in tools:
        given = arguments_object(tool)
        yield {"type": "tool_use", "id": tool.id, "name": tool.name, "input": given}


def anthropic(script, *, split=False):
    """With `split`, each block is a message of its own, as Claude Code keeps them."""
    messages = []
    for index, turn, tools in numbered(script):
        if isinstance(turn, str):
            messages.append({"role": "user", "content": turn})
        elif isinstance(turn, System):
            messages.append({"role": "system", "content": turn.text})
        else:
            response = list(_anthropic_response(index, turn, tools))
            results = [_anthropic_result(tool) for tool in tools]
            if split:
                messages += [
                    {"id": f"msg_{index}", "role": "assistant", "content": [b]} for b in response
                ]
                messages += [{"role": "user", "content": [result]} for result in results]
            else:
                messages.append({"role": "assistant", "content": response})
                messages += [{"role": "user", "content": results}] if results else []
    return messages


def anthropic_split(script):
    return anthropic(script, split=True)
