import asyncio

import pytest
from anthropic import Anthropic, AsyncAnthropic, beta_async_tool, beta_tool

from ctxjev_core import Compactor
from ctxjev_core.adapters.anthropic import CompactionMiddleware, tool_runner
from examples.frameworks.survey import read_module
from tests.frameworks.model import ANSWER, SECOND_TURN, TRIGGER, size_of
from tests.histories import anthropic, session

REQUEST = {"max_tokens": 100, "system": "Be thorough.", "messages": SECOND_TURN}


@pytest.mark.parametrize(
    ("name", "stream"), [("claude-opus-5-5", True), ("claude-haiku-4-5", False)]
)
def test_the_runner(name, stream, model):
    compactor, tools = Compactor(trigger_tokens=TRIGGER), [beta_tool(read_module)]

    runner = tool_runner(Anthropic(), compactor, model=name, tools=tools, stream=stream, **REQUEST)

    assert runner.until_done().content[-1].text == ANSWER
    model.assert_sound_loop()


def test_the_async_runner(model):
    @beta_async_tool(name="read_module")
    async def read(name: str) -> str:
        """Show a module."""
        return read_module(name)

    compactor = Compactor(trigger_tokens=TRIGGER)
    runner = tool_runner(
        AsyncAnthropic(), compactor, model="claude-opus-5-5", tools=[read], **REQUEST
    )

    asyncio.run(runner.until_done())

    model.assert_sound_loop()


@pytest.mark.parametrize("in_client", [True, False])
def test_a_loop_written_by_hand_with_the_sdks_own_objects(in_client, model):
    compactor = Compactor(trigger_tokens=TRIGGER)
    client = Anthropic(middleware=[CompactionMiddleware(compactor)] if in_client else [])
    tools = [beta_tool(read_module).to_dict(), compactor.recall_tool("anthropic")]
    request = {**REQUEST, "model": "claude-opus-5-5", "tools": tools, "messages": [*SECOND_TURN]}

    def run(call):
        if call.name == compactor.recall_tool_name:
            return compactor.recall(request, call)
        return {"type": "tool_result", "tool_use_id": call.id, "content": read_module(**call.input)}

    while True:
        request = request if in_client else compactor.apply(request)
        reply = client.messages.create(**request)
        if not (results := [run(block) for block in reply.content if block.type == "tool_use"]):
            break
        request["messages"] = [
            *request["messages"],
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": results},
        ]

    model.assert_sound_loop()


def test_a_thread_on_the_server_goes_on_with_a_warning(model, caplog):
    client = Anthropic(middleware=[CompactionMiddleware(Compactor(trigger_tokens=500))])
    thread = {"extra_body": {"thread": {"type": "create"}}}

    client.messages.create(model="claude-opus-5-5", **REQUEST, **thread)

    assert model.requests[0]["messages"] == SECOND_TURN
    assert "thread=False" in caplog.text


def test_a_count_of_tokens_is_of_what_would_be_sent(model):
    client = Anthropic(middleware=[CompactionMiddleware(Compactor(trigger_tokens=4000))])

    counted = client.messages.count_tokens(model="claude-opus-5-5", messages=anthropic(session()))

    assert counted.input_tokens <= 4000 < size_of(anthropic(session()))
