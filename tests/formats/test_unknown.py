"""What ctxjev does not know is opaque: it passes through, and is never a reason to refuse."""

import types
import typing
from collections.abc import Mapping

import pytest
from anthropic.types.beta import BetaContentBlockParam, BetaMessageParam
from anthropic.types.beta.beta_tool_result_block_param import Content
from openai.types.chat import ChatCompletionContentPartParam, ChatCompletionMessageParam
from openai.types.responses import ResponseInputContentParam, ResponseInputItemParam
from typing_extensions import get_type_hints, is_typeddict

from ctxjev_core import Compactor, _formats, compact_messages, prune_messages
from ctxjev_core.errors import FormatError
from tests.formats.edits import read, remove_all, written
from tests.histories import (
    Reply,
    ai_sdk,
    anthropic,
    bedrock,
    filler,
    gemini,
    langchain,
    lines,
    openai_chat,
    openai_responses,
)
from tests.request_rules import blocks, problems

SCRIPT = ["Go.", *filler(6, size=20), Reply("Done."), "Next.", *filler(2, "later", 20)]


def smallest(kind):
    """The smallest value of an SDK's type."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Literal:
        return arguments[0]
    if origin in (typing.Required, typing.Annotated, typing.Union, types.UnionType):
        return smallest(arguments[0])
    if is_typeddict(kind):
        fields = get_type_hints(kind, include_extras=True).items()
        return {k: smallest(v) for k, v in fields if typing.get_origin(v) is typing.Required}
    if origin in (dict, Mapping) or kind is object:
        return {}
    return [] if origin else {int: 0, bool: True, float: 0.0}.get(kind, "x")


def each_type(union, render, place):
    kinds = filter(is_typeddict, typing.get_args(union))
    return [pytest.param(render, place, smallest(kind), id=kind.__name__) for kind in kinds]


def as_message(messages, value):
    messages.insert(5, value)


def in_response(messages, value):
    messages[3]["content"].insert(0, value)


def in_result(messages, value):
    messages[4]["content"][0]["content"] = [value]


def in_prompt(messages, value):
    messages[-5]["content"] = [*blocks(messages[-5]), value]


@pytest.mark.parametrize(
    ("render", "place", "value"),
    [
        *each_type(ResponseInputItemParam, openai_responses, as_message),
        *each_type(ResponseInputContentParam, openai_responses, in_prompt),
        *each_type(ChatCompletionMessageParam, openai_chat, as_message),
        *each_type(ChatCompletionContentPartParam, openai_chat, in_prompt),
        *each_type(BetaMessageParam, anthropic, as_message),
        *each_type(BetaContentBlockParam, anthropic, in_response),
        *each_type(Content, anthropic, in_result),
    ],
)
def test_every_type_of_the_installed_sdks_is_accepted(render, place, value):
    messages = render(SCRIPT)
    place(messages, value)
    size = read(messages).tokens

    compacted = compact_messages(messages, scorer="recency").messages
    pruned = prune_messages(messages, scorer="recency").messages
    sent = Compactor(trigger_tokens=size * 3 // 4, scorer="recency", archive=False).apply(messages)

    for output in (compacted, pruned, sent):
        assert read(output).tokens < size
        assert set(problems(output)) <= set(problems(messages))


NOVEL = {"type": "hologram", "scene": lines("scene", 200)}


@pytest.mark.parametrize("render", [anthropic, openai_chat, ai_sdk, langchain, bedrock, gemini])
def test_an_unknown_part_stays_when_all_around_it_goes_and_is_named_in_a_notice(render):
    messages = render(SCRIPT)
    key = "parts" if render is gemini else "content"
    part = {"hologram": NOVEL["scene"]} if render in (bedrock, gemini) else NOVEL
    messages[3][key] = [part, *(messages[3][key] or ())]

    sent = written(messages, remove_all)

    assert any(part in message[key] for message in sent if isinstance(message[key], list))
    assert len(sent) < len(messages) / 2
    [notice] = read(messages).notices
    assert notice.endswith("% of this history is in parts that ctxjev cannot shorten: hologram")


def test_an_unknown_item_keeps_the_reasoning_that_led_to_it():
    reasoning = {"type": "reasoning", "id": "rs_x", "summary": [], "encrypted_content": "sealed"}
    items = openai_responses(SCRIPT)
    items[5:5] = [reasoning, {**NOVEL, "id": "holo_1"}]

    sent = _formats.write(history := read(items, model="gpt-6.2"), remove_all(history))

    assert not sent.keys() & {5, 6}


def test_an_unknown_kind_of_chat_call_stays_with_its_result():
    messages = openai_chat(SCRIPT)
    messages[3]["tool_calls"] = [{"id": "call_1", **NOVEL}]

    assert written(messages, remove_all)[1:3] == messages[3:5]


def test_codexs_tools_are_counted_as_the_systems_and_cause_no_notice():
    tools = [{"type": "custom", "name": "exec", "description": lines("manual", 300)}]
    items = [{"type": "additional_tools", "role": "developer", "tools": tools}]

    history = read(items + openai_responses(SCRIPT))

    assert (history.message_sides[0], history.notices) == ("system", [])
    assert history.message_tokens[0] > 4000


@pytest.mark.parametrize(
    "body",
    [
        {"input": "Hello."},
        {"contents": "Hello."},
        {"prompt": {"id": "pmpt_1"}},
        {"previous_response_id": "resp_1", "input": []},
        {"thread": {"type": "create"}, "messages": anthropic(SCRIPT)},
    ],
)
def test_a_request_whose_history_is_elsewhere_passes_through(body):
    assert Compactor(trigger_tokens=100).apply(body) == body


def test_another_formats_word_for_a_thread_is_only_a_field():
    assert _formats.has_history({"conversation": "mine", "messages": anthropic(SCRIPT)})


@pytest.mark.parametrize(
    "messages",
    [
        [{"type": "UserMessage", "source": "user", "content": "Hello."}],
        [{"type": "message", "role": "user", "contents": [{"text": "Hello."}]}],
        {"messages": "Hello."},
    ],
)
def test_a_framework_of_which_nothing_is_known_is_refused_and_not_passed_in_silence(messages):
    with pytest.raises(FormatError, match="unknown format"):
        Compactor().apply(messages)
