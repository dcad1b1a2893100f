"""Thinking off the main routes. tests/compact has the rules for Claude and GPT themselves."""

import pytest

from ctxjev_core import Compactor, _formats
from ctxjev_core._history.steps import Constraint
from tests.formats import edits
from tests.formats.edits import remove_all, shorten_calls, written
from tests.histories import (
    Reply,
    ai_sdk,
    anthropic,
    bedrock,
    deepseek_chat,
    filler,
    gemini,
    langchain,
    lines,
    openai_chat,
    openai_responses,
    read,
)

CARRIERS = [anthropic, openai_responses, bedrock, ai_sdk, langchain]
SCRIPT = [
    "Go.",
    *(Reply("On.", read("a", "x"), read("b", "y"), thinking=f"Idea {n}.") for n in range(4)),
]


def thoughts(messages):
    return len(edits.read(messages).thinking_tokens)


@pytest.mark.parametrize("render", CARRIERS)
@pytest.mark.parametrize(
    "model", ["deepseek-v4-pro", "moonshotai/Kimi-K2.6", "glm-5", "gpt-oss-120b"]
)
def test_another_vendors_model_keeps_its_thinking(render, model):
    assert thoughts(written(render(SCRIPT), shorten_calls, model=model)) == 4


@pytest.mark.parametrize("render", CARRIERS)
def test_bound_thinking_goes_after_the_first_edit_or_everywhere_if_all_is_void(render):
    def voiding(history):
        history.voids_all_thinking = True
        return {}

    assert thoughts(written(render(SCRIPT), shorten_calls, model="claude-opus-5-5")) == 1
    assert thoughts(written(render(SCRIPT), voiding, model="claude-opus-5-5")) == 0


@pytest.mark.parametrize("render", [deepseek_chat, gemini])
def test_thinking_that_is_not_bound_stays_even_for_an_unknown_model(render):
    assert thoughts(written(render(SCRIPT), shorten_calls, model="my-alias")) == 4


@pytest.mark.parametrize("render", [anthropic, bedrock, ai_sdk, langchain, deepseek_chat, gemini])
def test_readable_thinking_is_found_in_every_format(render):
    texts = edits.read(render(SCRIPT)).thinking_texts

    assert list(texts.values()) == [f"Idea {n}." for n in range(4)]


@pytest.mark.parametrize("render", [openai_responses, deepseek_chat, gemini])
def test_kept_thinking_ties_its_round_and_goes_with_it(render):
    history = edits.read(render(SCRIPT), thinking="keep")

    assert {step.constraint for step in history.steps if step.round == 2} == {Constraint.WITH_ROUND}
    assert thoughts(written(render(SCRIPT), remove_all, thinking="keep")) == 2


def test_the_model_that_a_response_names_counts_where_none_is_given():
    messages = anthropic(SCRIPT)
    messages[-2]["model"] = "deepseek-v4-pro"

    assert thoughts(written(messages, shorten_calls)) == 4


def through_openrouter(vendor):
    messages = openai_chat(SCRIPT)
    for message in (message for message in messages if message["role"] == "assistant"):
        detail = {"text": lines("idea", 9), "signature": "sig", "format": f"{vendor}-v1"}
        message.update(reasoning=detail["text"], reasoning_details=[detail])
    return messages


def test_openrouters_reasoning_is_counted_once_and_follows_its_vendors_rule():
    claudes, geminis = through_openrouter("anthropic-claude"), through_openrouter("google-gemini")

    assert edits.read(claudes, count_tokens=len).thinking_tokens[1] == len(lines("idea", 9))
    assert thoughts(written(claudes, shorten_calls, model="anthropic/claude-opus-5.5")) == 1
    assert thoughts(written(geminis, shorten_calls)) == 4
    assert edits.read(geminis).calls[2].constraint is Constraint.WITH_ROUND


SIGNED = {"thought_signature": "sig"}


@pytest.mark.parametrize(
    ("render", "sign"),
    [
        (openai_chat, lambda m: m[3]["tool_calls"][0].update(extra_content={"google": SIGNED})),
        (openai_responses, lambda m: m[3].update(provider_data=SIGNED)),
        (bedrock, lambda m: m[3]["content"][0]["toolUse"].update(reasoningSignature="sig")),
        (
            ai_sdk,
            lambda m: m[3]["content"][0].update(
                providerOptions={"google": {"thoughtSignature": "sig"}}
            ),
        ),
        (
            langchain,
            lambda m: m[3].update(
                additional_kwargs={"__gemini_function_call_thought_signatures__": {"call_1": "sig"}}
            ),
        ),
    ],
)
def test_geminis_signed_call_ties_its_siblings_in_every_wrapping(render, sign):
    sign(messages := render(["Go.", *filler(1), Reply(read("a", "x"), read("b", "y"))]))

    _, first, second = edits.read(messages).calls

    assert first.constraint is second.constraint is Constraint.WITH_ROUND
    assert (first.arguments_editable, second.arguments_editable) == (False, True)


@pytest.mark.parametrize("render", [anthropic, bedrock])
def test_a_loop_with_manual_thinking_keeps_its_opening_also_in_a_compactor(render):
    script = ["Go.", *filler(3, "old"), Reply("Done."), "Next.", SCRIPT[1], *filler(9)]
    manual = {"thinking": {"type": "enabled", "budget_tokens": 2000}}
    body = manual if render is anthropic else {"additionalModelRequestFields": manual}
    body = {**body, "model": "arn:aws:bedrock:profile/abc", "messages": render(script)}

    sent = Compactor(trigger_tokens=8000, archive=False).apply(body)

    assert _formats.read(sent).tokens <= 8000
    assert thoughts(sent) == 1
