"""A script in the other formats. A system text in mid-conversation becomes the user's."""

from tests.histories.for_anthropic import anthropic
from tests.histories.script import System, arguments_object, encoded, numbered, result_parts


def _said(turn):
    return turn.text if isinstance(turn, System) else turn


def _alternating(messages, key, can_join=lambda _: True):
    joined = []
    for message in messages:
        if joined and joined[-1]["role"] == message["role"] and can_join(joined[-1]):
            joined[-1][key] += message[key]
        else:
            joined.append(message)
    return joined


def gemini(script):
    """A reply with thinking is signed: on its first call, or else on its last part."""

    def response(tool):
        answer = {"error" if tool.failed else "output": tool.output}
        image = {"inlineData": {"mimeType": "image/png", "data": encoded(tool.image or b"")}}
        given = {"id": tool.id, "name": tool.name, "response": answer}
        return {"functionResponse": given | ({"parts": [image]} if tool.image else {})}

    contents = []
    for index, turn, tools in numbered(script):
        if isinstance(turn, str | System):
            contents.append({"role": "user", "parts": [{"text": _said(turn)}]})
            continue
        parts = [{"text": turn.thinking, "thought": True}] if turn.thinking else []
        if turn.searches:
            parts.append({"executableCode": {"language": "PYTHON", "code": "print(1)"}})
            parts.append({"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "1"}})
        parts += [{"text": turn.text}] if turn.text else []
        for tool in tools:
            call = {"id": tool.id, "name": tool.name, "args": arguments_object(tool)}
            parts.append({"functionCall": call})
        if turn.thinking is not None:
            parts[-len(tools) or -1]["thoughtSignature"] = encoded(f"signed {index}".encode())
        contents.append({"role": "model", "parts": parts})
        contents += [{"role": "user", "parts": [*map(response, tools)]}] if tools else []
    return _alternating(contents, "parts", lambda last: "functionResponse" not in last["parts"][0])


def bedrock(script):
    """As boto3 takes it, with images as bytes."""

    def result(tool):
        content = [{"text": tool.output or "(no output)"}]
        content += [{"image": {"format": "png", "source": {"bytes": tool.image}}}] * bool(
            tool.image
        )
        status = {"status": "error"} if tool.failed else {}
        return {"toolResult": {"toolUseId": tool.id, "content": content, **status}}

    messages = []
    for index, turn, tools in numbered(script):
        if isinstance(turn, str | System):
            messages.append({"role": "user", "content": [{"text": _said(turn)}]})
            continue
        thought = {"reasoningText": {"text": turn.thinking, "signature": f"sig_{index}"}}
        content = [] if turn.thinking is None else [{"reasoningContent": thought}]
        content += [{"text": turn.text}] if turn.text else []
        for tool in tools:
            use = {"toolUseId": tool.id, "name": tool.name, "input": arguments_object(tool)}
            content.append({"toolUse": use})
        messages.append({"role": "assistant", "content": content})
        point = [{"cachePoint": {"type": "default"}}] * any(tool.cached for tool in tools)
        messages += [{"role": "user", "content": [*map(result, tools), *point]}] if tools else []
    return _alternating(messages, "content")


def ai_sdk(script):
    def image(data):
        return {"type": "image-data", "mediaType": "image/png", "data": data}

    def result(tool):
        value = tool.output if tool.failed else result_parts(tool, "text", image)
        kind = "error-text" if tool.failed else "text" if isinstance(value, str) else "content"
        named = {"toolCallId": tool.id, "toolName": tool.name}
        marker = {"providerOptions": {"anthropic": {"cacheControl": {"type": "ephemeral"}}}}
        output = {"output": {"type": kind, "value": value}}
        return {"type": "tool-result", **named, **output, **(marker if tool.cached else {})}

    messages = []
    for index, turn, tools in numbered(script):
        if isinstance(turn, str | System):
            messages.append({"role": "user", "content": _said(turn)})
            continue
        signed = {"providerOptions": {"anthropic": {"signature": f"sig_{index}"}}}
        thought = {"type": "reasoning", "text": turn.thinking, **signed}
        content = [] if turn.thinking is None else [thought]
        if turn.searches:
            named = {"toolCallId": f"srvtoolu_{index}", "toolName": "web_search"}
            content.append({"type": "tool-call", **named, "input": {}, "providerExecuted": True})
            content.append(
                {"type": "tool-result", **named, "output": {"type": "json", "value": []}}
            )
        content += [{"type": "text", "text": turn.text}] if turn.text else []
        for tool in tools:
            named = {"toolCallId": tool.id, "toolName": tool.name}
            content.append({"type": "tool-call", **named, "input": arguments_object(tool)})
        messages.append({"role": "assistant", "content": content})
        messages += [{"role": "tool", "content": [*map(result, tools)]}] if tools else []
    return messages


def langchain(script):
    """As `model_dump` gives the messages of `ChatAnthropic`, where each call stands twice."""
    messages = []
    for message in anthropic(script):
        role, content = message["role"], message["content"]
        if role == "assistant":
            uses = (block for block in content if block["type"] == "tool_use")
            calls = [{"id": use["id"], "name": use["name"], "args": use["input"]} for use in uses]
            messages.append({"type": "ai", "content": content, "tool_calls": calls})
        elif isinstance(content, str):
            messages.append({"type": "human", "content": content})
        else:
            messages += [
                {
                    "type": "tool",
                    "tool_call_id": result["tool_use_id"],
                    "content": result["content"],
                    "status": "error" if result.get("is_error") else "success",
                }
                for result in content
            ]
    return messages
