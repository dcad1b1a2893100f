"""In every adapter, a refusal for length gets one retry, and a fault of ctxjev fails no request."""

import asyncio

import pytest
from anthropic import Anthropic, AsyncAnthropic, beta_tool
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

from ctxjev_core import Compactor, estimate_tokens
from ctxjev_core.adapters.anthropic import CompactionMiddleware, tool_runner
from ctxjev_core.archive.tool import DESCRIPTION
from examples.frameworks.survey import TASK, read_module
from tests.frameworks import (
    test_google_adk,
    test_langchain,
    test_openai_agents,
    test_pydantic_ai,
    test_strands,
)
from tests.frameworks.model import size_of
from tests.histories import anthropic, calls_in, session

BOUND = "claude-opus-5-5"
START = {"messages": [{"role": "user", "content": TASK}]}


def with_anthropic(compactor):
    options = {"model": BOUND, "max_tokens": 100, "tools": [beta_tool(read_module)], **START}
    tool_runner(Anthropic(), compactor, **options).until_done()


RETRYING = {
    "anthropic": with_anthropic,
    "google_adk": test_google_adk.run,
    "langchain": lambda c: test_langchain.agent_for(ChatOpenAI(model="gpt-4.1"), c).invoke(START),
    "langchain, async": lambda c: asyncio.run(
        test_langchain.agent_for(ChatAnthropic(model=BOUND), c).ainvoke(START)
    ),
    "pydantic_ai": lambda c: asyncio.run(
        test_pydantic_ai.agent_for(f"anthropic:{BOUND}", c).run(TASK)
    ),
    "strands": lambda c: test_strands.agent_for(c)(TASK),
}
ALL = RETRYING | {"openai_agents": lambda c: test_openai_agents.run("gpt-5.5", compactor=c)}


@pytest.mark.parametrize("name", RETRYING)
def test_a_window_below_the_trigger_costs_a_retry_now_and_then(name, model):
    model.window, model.unread = 9000, model.unread[:16]

    RETRYING[name](Compactor())

    assert (model.unread, model.refusals) == ([], [])
    assert 1 <= model.too_long <= 3


@pytest.mark.parametrize("name", RETRYING)
def test_a_request_that_cannot_be_made_smaller_is_not_sent_again(name, model):
    model.window = 10

    with pytest.raises(Exception, match="too long"):
        RETRYING[name](Compactor())

    assert model.too_long == 1


def test_the_async_middleware_retries_only_once(model):
    model.window = 10
    client = AsyncAnthropic(middleware=[CompactionMiddleware(Compactor())])

    with pytest.raises(Exception, match="too long"):
        asyncio.run(
            client.messages.create(model=BOUND, max_tokens=9, messages=anthropic(session()))
        )

    assert model.too_long == 2


@pytest.mark.parametrize("name", ALL)
def test_a_failure_inside_ctxjev_is_logged_and_the_request_goes_on(name, model, caplog):
    def broken(_):
        raise ZeroDivisionError("no count today")

    model.unread = model.unread[:3]

    ALL[name](Compactor(trigger_tokens=1000, count_tokens=broken))

    assert size_of(model.requests[-1]) > 2000
    assert "a request goes on as it came: no count today" in caplog.text


@pytest.mark.parametrize("name", [name for name in ALL if "async" not in name])
def test_a_recalls_answer_is_sized_for_the_room_that_the_tools_leave(name, model):
    def count(text):
        return estimate_tokens(text) + 60_000 * (DESCRIPTION in text)

    model.modules = dict.fromkeys(map(str, range(40)))  # so that it soon recalls
    model.unread = model.unread[:12]

    ALL[name](Compactor(trigger_tokens=63_000, count_tokens=count))

    seen = next(calls for calls in map(calls_in, model.requests) if "call_recall" in calls)
    assert seen["call_recall"].output.endswith("[page 1 of 2]")
