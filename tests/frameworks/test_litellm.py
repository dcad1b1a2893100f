"""The real proxy, started on the example's configuration."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import httpx
import pytest
import yaml

from examples.frameworks.survey import read_module
from tests.frameworks.model import ANSWER, SECOND_TURN
from tests.histories import Reply, Tool, openai_chat, openai_responses

CONFIG = Path(__file__).parents[2] / "examples/frameworks/litellm_proxy/config.yaml"
PORT = 4000  # the tests have a network of their own
KEY = "sk-dummy-key-for-the-tests-of-the-proxy"
SCHEMA = {"type": "object", "properties": {"name": {"type": "string"}}}
TOOL = {"name": "read_module", "description": "Show a module."}
SCRIPT = [
    "Have a look.",
    Reply(Tool("read_module", {"name": "x"}, read_module("argparse"), id="call_early")),
    Reply("I have."),
    SECOND_TURN[-1]["content"],
]


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    variables = {
        "LITELLM_MASTER_KEY": KEY,
        "CTXJEV_STATE_DIR": str(folder),
        "ANTHROPIC_API_BASE": server.url,
    }
    # LiteLLM's own Gemini route takes its address from the configuration alone.
    config = yaml.safe_load(CONFIG.read_text())
    gemini = {"model": "gemini/gemini-3.5-flash", "api_base": server.url, "api_key": "dummy"}
    config["model_list"].append({"model_name": "gemini", "litellm_params": gemini})
    shutil.copy(CONFIG.with_name("compaction.py"), folder)
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = ["litellm", "--config", "config.yaml", "--host", "127.0.0.1", "--port", str(PORT)]
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{PORT}", headers={"authorization": f"Bearer {KEY}"}, timeout=60
    )
    with client, (log := folder / "log").open("w") as output:
        process = subprocess.Popen(
            command, env=os.environ | variables, cwd=folder, stdout=output, stderr=output
        )
        try:
            deadline = time.monotonic() + 180
            while not is_up(client):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield client
        finally:
            process.kill()
            process.wait()


def is_up(client):
    try:
        return client.get("/health/liveliness").is_success
    except httpx.TransportError:
        return False


def post(proxy, path, **body):
    response = proxy.post(path, json=body)
    assert response.is_success, response.text
    return response.json()


@pytest.mark.parametrize("alias", ["large", "small"])
def test_messages_with_a_moving_cache_marker(alias, proxy, model):
    messages = [*SECOND_TURN]
    options = {"model": alias, "max_tokens": 4000, "tools": [{**TOOL, "input_schema": SCHEMA}]}
    marked = messages[-1]

    while True:
        reply = post(proxy, "/v1/messages", messages=[*messages[:-1], marked], **options)
        results = [
            {"type": "tool_result", "tool_use_id": b["id"], "content": read_module(**b["input"])}
            for b in reply["content"]
            if b["type"] == "tool_use"
        ]
        if not results:
            break
        messages += [
            {"role": "assistant", "content": reply["content"]},
            {"role": "user", "content": results},
        ]
        last = {**results[-1], "cache_control": {"type": "ephemeral"}}
        marked = {"role": "user", "content": [*results[:-1], last]}

    for request in model.requests[1:]:
        assert request["messages"][-1]["content"][-1].pop("cache_control")
    model.assert_sound_loop(recalls=False)


@pytest.mark.parametrize("alias", ["large", "small", "gpt"])
def test_chat_completions(alias, proxy, model):
    messages = openai_chat(SCRIPT)
    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]

    while messages[-1]["content"] != ANSWER:
        reply = post(proxy, "/v1/chat/completions", model=alias, messages=messages, tools=tools)
        messages.append(message := reply["choices"][0]["message"])
        for call in message.get("tool_calls") or ():
            output = read_module(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": output})

    model.assert_sound_loop(recalls=False)


def test_responses(proxy, model):
    items, tools = openai_responses(SCRIPT), [{"type": "function", **TOOL, "parameters": SCHEMA}]

    while ANSWER not in str(items[-1]):
        produced = post(proxy, "/v1/responses", model="gpt", input=items, tools=tools)["output"]
        items += produced
        for call in (item for item in produced if item["type"] == "function_call"):
            output = read_module(**json.loads(call["arguments"]))
            items.append(
                {"type": "function_call_output", "call_id": call["call_id"], "output": output}
            )

    model.assert_sound_loop(recalls=False)


def test_generate_content(proxy, model):
    contents = [{"role": "user", "parts": [{"text": SCRIPT[-1]}]}]
    tools = [{"functionDeclarations": [{**TOOL, "parameters": SCHEMA}]}]

    while True:
        reply = post(proxy, "/v1beta/models/gemini:generateContent", contents=contents, tools=tools)
        contents.append(content := reply["candidates"][0]["content"])
        if not (calls := [p["functionCall"] for p in content["parts"] if "functionCall" in p]):
            break
        outputs = (
            {"id": c["id"], "name": c["name"], "response": {"output": read_module(**c["args"])}}
            for c in calls
        )
        contents.append({"role": "user", "parts": [{"functionResponse": each} for each in outputs]})

    model.assert_sound_loop(recalls=False)


def test_what_is_no_history_goes_on_as_it_came(proxy, model):
    odd = [{"role": "user", "content": [{"type": "text", "text": ["not", "text"]}]}]

    post(proxy, "/v1/chat/completions", model="gpt", messages=odd)

    assert model.requests[0]["messages"] == odd
