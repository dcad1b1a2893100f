import asyncio

import pytest
from agents import Agent, OpenAIChatCompletionsModel, RunConfig, Runner, function_tool
from agents.extensions.models.litellm_model import LitellmModel
from agents.model_settings import ModelSettings
from openai import AsyncOpenAI

from ctxjev_core import Compactor
from ctxjev_core.adapters.openai_agents import CompactionFilter
from examples.frameworks.survey import TASK, read_module
from tests.frameworks.model import ANSWER, TRIGGER


def run(name, *, streamed=False, settings=None, compactor=None, **options):
    compaction = CompactionFilter(compactor or Compactor(trigger_tokens=TRIGGER, **options))
    agent = Agent(
        "Reader",
        instructions="Be thorough.",
        model=name,
        model_settings=settings or ModelSettings(),
        tools=[function_tool(read_module), compaction.recall_tool],
    )
    config = {"run_config": RunConfig(call_model_input_filter=compaction), "max_turns": 100}

    async def finished():
        if not streamed:
            return await Runner.run(agent, TASK, **config)
        result = Runner.run_streamed(agent, TASK, **config)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(finished())


@pytest.mark.parametrize(("name", "streamed"), [("gpt-6.2-sol", True), ("gpt-5.5", False)])
def test_responses(name, streamed, model):
    result = run(name, streamed=streamed)

    assert result.final_output == ANSWER
    assert "[ctxjev" not in str(result.to_input_list())
    model.assert_sound_loop()


@pytest.mark.parametrize("name", ["gpt-4.1", "deepseek-v4-pro", "gemini-3.5-flash"])
def test_chat_completions(name, model):
    run(OpenAIChatCompletionsModel(name, AsyncOpenAI()))

    model.assert_sound_loop()


@pytest.mark.parametrize("name", ["claude-opus-5-5", "claude-haiku-4-5"])
def test_claude_through_litellm(name, model):
    settings = ModelSettings(reasoning={"effort": "low"}, max_tokens=4000)

    run(LitellmModel(f"anthropic/{name}", base_url=model.url), settings=settings)

    model.assert_sound_loop()
