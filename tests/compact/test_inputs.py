"""What `compact_messages` accepts, and how it refuses the rest."""

import io
import json

import pytest

from ctxjev_core import compact_messages
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts import load_transcript
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    bash,
    calls_in,
    claude_code_log,
    every_format,
    jsonl,
    lines,
    openai_chat,
    openai_responses,
    read,
    session,
    write,
)
from tests.invariants import checked

SCRIPT = session(Reply("Writing.", write("a.py", lines("a")), thinking="First, a."))


def nested(levels):
    return json.loads('{"a":' * levels + json.dumps(lines("deep")) + "}" * levels)


def assert_same_as_for_dicts(objects, dicts):
    def dumped(value):
        return value.model_dump(exclude_unset=True)

    result = compact_messages(objects, keep=0.1)

    assert (
        json.loads(json.dumps(result.messages, default=dumped)) == checked(dicts, keep=0.1).messages
    )
    assert result.messages[-1] is objects[-1]


def test_anthropics_content_blocks():
    from anthropic.types import Message

    dicts = anthropic(SCRIPT)
    objects = [
        {**m, "content": Message.construct(**m).content} if m["role"] == "assistant" else m
        for m in dicts
    ]

    assert type(objects[1]["content"][2]).__name__ == "ToolUseBlock"
    assert_same_as_for_dicts(objects, dicts)


def test_openais_chat_messages():
    from openai.types.chat import ChatCompletionMessage

    dicts = openai_chat(SCRIPT)
    objects = [ChatCompletionMessage(**m) if m["role"] == "assistant" else m for m in dicts]

    assert_same_as_for_dicts(objects, dicts)


def test_openais_response_items():
    from openai.types.responses import Response

    dicts = openai_responses(SCRIPT)
    objects = [Response.construct(output=[m]).output[0] if "id" in m else m for m in dicts]

    assert type(objects[3]).__name__ == "ResponseFunctionToolCall"
    assert_same_as_for_dicts(objects, dicts)


def test_an_sdk_object_may_hold_half_a_surrogate_pair():
    from openai.types.chat import ChatCompletionMessage

    dicts = openai_chat(session(Reply("Writing \ud83d.", write("a.py", lines("a")))))
    objects = [
        ChatCompletionMessage.construct(**m) if m["role"] == "assistant" else m for m in dicts
    ]

    assert_same_as_for_dicts(objects, dicts)


@pytest.mark.parametrize(
    ("render", "name"),
    [
        (anthropic, "Anthropic Messages"),
        (openai_chat, "OpenAI Chat Completions"),
        (openai_responses, "OpenAI Responses"),
    ],
)
def test_the_format_is_told_from_the_content(render, name):
    assert compact_messages(tuple(render(SCRIPT))).format == name


@pytest.mark.parametrize("messages", [[], [{"role": "user", "content": "Hello."}]])
def test_a_history_with_nothing_to_cut_comes_back_as_it_is(messages):
    assert compact_messages(messages).messages == messages


def test_arguments_that_a_model_left_unfinished_are_no_obstacle():
    messages = openai_chat(SCRIPT)
    messages[1]["tool_calls"][0]["function"]["arguments"] = '{"file_path": "a.py", "cont'

    checked(messages, keep=0)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("Hello.", "unknown format"),
        (None, "unknown format"),
        ({"turns": [{"role": "user", "content": "Hello."}]}, "unknown format"),
        ([{"role": "user", "blocks": [{"text": "Hello."}]}], "unknown format"),
        ([{"role": "user", "content": "Hello."}, 7], "message 1 is not an object"),
        ([{"role": "user", "content": 7}], "message 0: its content must be"),
        ([{"role": "assistant", "content": [{"type": "tool_use"}]}], 'message 0: "id" must be'),
        ([{**openai_chat(SCRIPT)[1], "role": "AI"}], 'its role is not "assistant"'),
        (anthropic(SCRIPT) + openai_chat(SCRIPT), "mixes Anthropic Messages and OpenAI Chat"),
    ],
    ids=range(9),
)
def test_what_is_not_a_history_is_refused_with_the_cause(given, cause):
    with pytest.raises(FormatError, match=cause):
        compact_messages(given)


@every_format
def test_nesting_is_accepted_up_to_the_limit(render):
    checked(render(session(Reply(Tool("store", nested(190), "ok")))), keep=0)

    with pytest.raises(FormatError, match="nested more than 200 levels"):
        compact_messages(render(session(Reply(Tool("store", nested(201), "ok")))))


def test_a_history_that_holds_itself_is_refused():
    messages = anthropic(SCRIPT)
    messages[0]["thread"] = [messages, messages]

    with pytest.raises(FormatError, match="nested more than"):
        compact_messages(messages)


def test_a_log_that_ends_in_half_a_record_gives_a_whole_copy():
    records = claude_code_log(session())

    transcript = load_transcript(io.BytesIO(jsonl(records)[:-40]))
    copy = transcript.copy(checked(transcript.messages).replacements)

    assert transcript.notices == [f"line {len(records)}, the last, is incomplete and was left out"]
    assert not load_transcript(io.BytesIO(copy.data)).notices


@every_format
def test_a_cut_never_splits_a_character_or_json_arguments(render):
    emoji = "a😀" * 3000
    script = ["Go.", Reply(bash(emoji[:1000], emoji)), Reply("Done.")]

    compacted = checked(render(script), keep=0.3).messages

    assert "😀".encode() in repr(calls_in(compacted)["call_0"][:3]).encode()
    assert json.dumps(compacted, ensure_ascii=False).encode()  # half a pair would raise
    assert emoji.startswith(calls_in(compacted)["call_0"].arguments["command"])


@every_format
def test_half_a_pair_in_the_input_goes_through_a_file_and_back(render):
    messages = render(session("Look: \ud83d", Reply(read("a.py", lines("a") + "\ud83d"))))
    transcript = load_transcript(io.BytesIO(json.dumps(messages).encode()))

    result = checked(transcript.messages)

    assert json.loads(transcript.copy(result.replacements).data.decode()) == result.messages


@every_format
def test_a_result_is_cut_alike_as_a_string_and_as_a_list(render):
    def left(**shape):
        script = ["Go.", Reply(read("a.py", lines("a"), **shape)), Reply("Done.")]
        return calls_in(checked(render(script), keep=0.5).messages)["call_0"].output

    assert left(as_blocks=True) == left()
