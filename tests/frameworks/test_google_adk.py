import asyncio

import pytest
from google.adk import Agent
from google.adk.apps import App
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.genai import Client, types

from ctxjev_core import Compactor
from ctxjev_core.adapters.google_adk import CompactionPlugin
from examples.frameworks.survey import TASK, read_module
from tests.frameworks.model import ANSWER, RECALL, TRIGGER


def run(compactor, **options):
    agent = Agent(name="reader", instruction="Be thorough.", tools=[read_module], **options)
    app = App(name="survey", root_agent=agent, plugins=[CompactionPlugin(compactor)])
    return asyncio.run(InMemoryRunner(app=app).run_debug(TASK, quiet=True))


def test_the_session_keeps_the_whole_history(model):
    events = run(Compactor(trigger_tokens=TRIGGER, archive=False))

    assert events[-1].content.parts[-1].text == ANSWER
    assert not any("[ctxjev" in event.model_dump_json() for event in events)
    assert RECALL not in str(model.requests[-1])
    model.assert_sound_loop(recalls=False)


@pytest.mark.parametrize("name", ["claude-opus-5-5", "claude-haiku-4-5"])
def test_claude_through_litellm(name, model):
    run(Compactor(trigger_tokens=TRIGGER), model=LiteLlm(f"anthropic/{name}", api_base=model.url))

    assert model.refusals == []
    assert model.recalled
    assert not model.unread


def test_a_loop_written_by_hand_with_the_sdks_own_objects(model):
    compactor, client = Compactor(trigger_tokens=TRIGGER), Client()
    tool = types.FunctionDeclaration.from_callable_with_api_option(callable=read_module)
    tools = [types.Tool(function_declarations=[tool]), compactor.recall_tool("gemini")]
    config = types.GenerateContentConfig(system_instruction="Be thorough.", tools=tools)
    request = {"model": "gemini-3.5-flash", "config": config, "contents": [types.UserContent(TASK)]}

    def answer(call):
        if call.name == RECALL:
            return compactor.recall(request, call)
        output = {"output": read_module(**call.args)}
        return types.Part(function_response={"id": call.id, "name": call.name, "response": output})

    while (
        reply := client.models.generate_content(**(request := compactor.apply(request)))
    ).function_calls:
        results = types.Content(role="user", parts=[*map(answer, reply.function_calls)])
        request["contents"] = [*request["contents"], reply.candidates[0].content, results]

    assert all(isinstance(content, types.Content) for content in request["contents"])
    model.assert_sound_loop()
