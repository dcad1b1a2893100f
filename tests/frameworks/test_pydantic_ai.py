import asyncio
from dataclasses import replace

import pytest
from openai import AsyncOpenAI
from pydantic_ai import Agent, BinaryContent, UsageLimits
from pydantic_ai.messages import (
    ModelRequest,
    ModelResponse,
    RetryPromptPart,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.moonshotai import MoonshotAIProvider

from ctxjev_core import Compactor, _formats
from ctxjev_core._history.steps import Rewrite
from ctxjev_core.adapters._pydantic_ai_messages import carried_back, shown
from ctxjev_core.adapters.pydantic_ai import CompactionCapability
from ctxjev_core.archive import cut_ids_in
from examples.frameworks.survey import TASK, read_module
from tests.frameworks.model import ANSWER, RECALL, TRIGGER
from tests.histories import lines, png

LIMITS = UsageLimits(request_limit=100)
IMAGE = BinaryContent(png(2000, 2000), media_type="image/png")


def exchange(name, arguments, output, **extras):
    return [
        ModelResponse([TextPart("Next.", id="t"), ToolCallPart(name, arguments, f"call_{name}")]),
        ModelRequest([ToolReturnPart(name, output, f"call_{name}", **extras)]),
    ]


def prompt(content):
    return ModelRequest([UserPromptPart(content)])


EARLIER = [
    prompt("Have a look."),
    *exchange("look", {}, read_module("argparse")),
    ModelResponse([TextPart("I have.")]),
]


def agent_for(name, compactor=None):
    capability = CompactionCapability(compactor or Compactor(trigger_tokens=TRIGGER))
    return Agent(name, instructions="Be thorough.", tools=[read_module], capabilities=[capability])


@pytest.mark.parametrize(
    "name",
    [
        "anthropic:claude-opus-5-5",
        "anthropic:claude-haiku-4-5",
        "openai-responses:gpt-6.2-sol",
        "openai-responses:gpt-5.5",
        "openai-chat:gpt-4.1",
    ],
)
def test_the_loop(name, model):
    running = agent_for(name).run(TASK, message_history=EARLIER, usage_limits=LIMITS)

    result = asyncio.run(running)

    assert result.output == ANSWER
    parts = (part for message in result.all_messages() for part in message.parts)
    assert not any(str(getattr(part, "content", "")).startswith("[ctxjev: ") for part in parts)
    model.assert_sound_loop()


@pytest.mark.parametrize(
    "chosen",
    [
        lambda url: GoogleModel("gemini-3.5-flash", provider=GoogleProvider(base_url=url)),
        lambda _: OpenAIChatModel(
            "kimi-k2.6", provider=MoonshotAIProvider(openai_client=AsyncOpenAI())
        ),
    ],
    ids=["gemini", "kimi"],
)
def test_the_loop_of_a_model_that_wants_all_its_thinking_back(chosen, model):
    asyncio.run(agent_for(chosen(model.url)).run(TASK, usage_limits=LIMITS))

    model.assert_sound_loop()


def sent_for(history, **options):
    """The first request, and the parts that come of recalling every id in it."""
    seen = []

    def recall_all(messages, _):
        ids = () if seen else sorted(cut_ids_in(str(messages)))
        seen.append(messages)
        return ModelResponse([TextPart("Fine."), *(ToolCallPart(RECALL, {"id": i}) for i in ids)])

    compactor = Compactor(trigger_tokens=9000, target_tokens=1000, **options)
    agent = agent_for(FunctionModel(recall_all), compactor)
    result = asyncio.run(agent.run(message_history=history))
    return seen[0], [part.content for part in result.all_messages()[-2].parts]


def edited(messages, choose):
    history = _formats.read(shown(messages))
    return carried_back(messages, _formats.write(history, choose(history)))


def test_what_messages_carry_beyond_text_survives():
    arguments = '{"sum": 1.10, "memo": "long"}'
    call, result = exchange("pay", arguments, "No.", metadata={"rows": 3}, outcome="failed")
    call = replace(call, metadata={"trace": 1})

    sent = edited(
        [prompt("Pay."), call, result], lambda h: {h.calls[0]: Rewrite("Less.", {"sum": 1.1})}
    )

    assert sent[1] == replace(
        call, parts=[call.parts[0], replace(call.parts[1], args='{"sum": 1.10}')]
    )
    assert sent[2].parts == [replace(result.parts[0], content="Less.")]


def test_a_retry_prompt_is_a_failed_result_and_a_denial_is_left_alone():
    call, _ = exchange("pay", {}, "")
    retry = ModelRequest([RetryPromptPart("Too much.", tool_name="pay", tool_call_id="call_pay")])
    messages = [prompt("Pay."), call, retry, *exchange("remove", {}, "No.", outcome="denied")]

    refused, denied = _formats.read(shown(messages)).calls

    assert (refused.failed, refused.output, refused.fixed_because) == (True, "Too much.", "")
    assert denied.fixed_because
    assert edited(messages, lambda h: {h.calls[0]: None})[2:] == messages[3:]


def test_a_prompts_picture_can_give_way_to_text_and_the_system_prompt_stays():
    opening = ModelRequest([SystemPromptPart("Be brief."), UserPromptPart(["Look.", IMAGE])])

    [sent] = edited([opening], lambda h: {h.pictures[0]: Rewrite("[a picture]")})

    assert [part.content for part in sent.parts] == ["Be brief.", ["Look."], ["[a picture]"]]


def test_an_image_is_cut_and_recalled():
    history = [prompt("Look."), *exchange("shot", {}, IMAGE), *exchange("big", {}, lines("b", 700))]

    sent, recalled = sent_for(history)

    assert sent[2].parts[0].files == []
    assert [item.data for item in recalled if isinstance(item, BinaryContent)] == [IMAGE.data]


def test_a_summary_takes_the_place_of_older_words():
    words = [lines(f"w{n}", 60) for n in range(6)]
    turns = [turn for text in words for turn in (ModelResponse([TextPart(text)]), prompt(text))]

    sent, _ = sent_for([prompt(["Chat.", IMAGE]), *turns], summarize=lambda _: "We chatted.")

    opening, attached = sent[0].parts[0].content
    assert opening.startswith("Chat.\n\n[ctxjev: ")
    assert attached == IMAGE
    assert len(sent) < 8
