"""Rule 1: the provider accepts the output."""

import json

import pytest

from ctxjev_core import compact_messages
from tests.histories import (
    CACHE,
    Reply,
    System,
    Tool,
    anthropic,
    anthropic_split,
    bash,
    calls_in,
    every_format,
    filler,
    lines,
    openai_chat,
    openai_responses,
    read,
    session,
    write,
)
from tests.invariants import checked, note_ids
from tests.request_rules import assert_valid, blocks, listed, problems


def thinking_in(request):
    every = (block for message in listed(request) for block in blocks(message))
    return [block["thinking"] for block in every if block["type"] == "thinking"]


def thoughtful(*names):
    return [Reply(read(f"{name}.py", lines(name)), thinking=name) for name in names]


def test_a_request_body_keeps_its_other_fields():
    body = {"model": "m", "system": "Be brief.", "messages": anthropic(session()), "new": [1]}

    result = checked(body)

    assert {**result.messages, "messages": None} == {**body, "messages": None}


def test_the_system_prompt_and_the_tools_count_towards_the_budget():
    messages = anthropic(session())
    body = {"system": lines("rule"), "tools": [{"name": lines("tool")}], "messages": messages}

    extra = compact_messages(body).tokens_before - compact_messages(messages).tokens_before

    assert extra > 1500


@every_format
def test_unknown_fields_survive_on_what_is_shortened(render):
    messages = render(session(Reply("Writing.", write("a.py", lines("a"))), Reply(write("b", "b"))))
    for holder in calls_in(messages)["call_0"].raw:
        holder["vendor"] = {"trace": 7}

    call = calls_in(checked(messages, keep=0).messages)["call_0"]

    assert call.arguments == {"file_path": "a.py"}
    assert [holder["vendor"] for holder in call.raw] == [{"trace": 7}] * 2


def test_a_result_with_an_unknown_block_is_left_alone():
    messages = anthropic(session(Reply(read("a.py", lines("a"), as_blocks=True))))
    messages[2]["content"][0]["content"].append({"type": "tool_reference", "tool_name": "x"})

    assert checked(messages, keep=0).messages[2] is messages[2]


def test_a_round_whose_server_tool_is_still_running_is_left_alone():
    messages = anthropic(session(Reply(read("a.py", lines("a")), searches=True)))
    messages[3]["content"].insert(0, messages[1]["content"].pop(1))

    assert checked(messages, keep=0).messages[:5] == messages[:5]


def test_a_system_message_keeps_its_neighbours():
    messages = anthropic(session(*filler(2, "early"), System("Be brief.")))

    assert list(calls_in(checked(messages, keep=0).messages)) == ["call_1", "call_2"]


@every_format
def test_a_call_that_still_waits_for_its_result_is_left_alone(render):
    messages = render(["Go.", *filler(5), Reply(write("a.py", lines("a")))])[:-1]

    assert checked(messages, keep=0, keep_rounds=0).messages[-1] is messages[-1]


def test_an_output_whose_call_is_on_the_server_is_left_alone():
    orphan = {"type": "function_call_output", "call_id": "earlier", "output": lines("a")}
    body = {"previous_response_id": "resp_1", "input": [orphan, *openai_responses(session())]}

    assert checked(body, keep=0).messages["input"][0] is orphan


def test_ids_that_a_server_reuses_are_paired_in_order():
    script = [Reply(f"Step {n}.", read(f"{n}.py", lines(f"f{n}"), id="call_0")) for n in range(5)]

    result = checked(openai_chat(["Go.", *script]), keep=0)

    cuts = [result.recall(d.cut_ids[0]) for d in result.decisions if d.cut_ids]
    assert cuts == [lines(f"f{n}") for n in range(4)]


def test_a_cache_marker_stays_on_a_shortened_result():
    messages = anthropic(session(Reply("Reading.", read("a.py", lines("a"), cached=True))))

    result = checked(messages, keep=0).messages[2]["content"][0]

    assert result["content"].startswith("[ctxjev")
    assert result["cache_control"] == CACHE["cache_control"]


def test_the_cache_marker_of_a_dropped_result_moves_back():
    messages = anthropic(session(Reply(read("a.py", lines("a"), cached=True))))

    compacted = checked(messages, keep=0).messages

    assert "call_0" not in calls_in(compacted)
    assert compacted[0]["content"] == [{"type": "text", "text": "Fix the build.", **CACHE}]


def test_the_cache_cost_starts_at_the_first_change():
    messages = anthropic(session(*filler(2, "pinned")))

    result = checked(messages, keep=0, pin=["call_0", "call_1"])

    assert result.cache.first_changed_message == 5
    assert result.messages[:5] == messages[:5]
    assert 0 < result.cache.invalidated_tokens < result.tokens_after / 2


@pytest.mark.parametrize(
    ("model", "binds"),
    [
        (None, True),
        ("a-model-nobody-knows", True),
        ("claude-opus-5-5", True),
        ("us.anthropic.claude-fable-5-1-v1:0", True),
        ("claude-sonnet-4-5-20250929", False),
        ("claude-sonnet-4-20250514", False),
        ("claude-3-7-sonnet-latest", False),
    ],
)
def test_thinking_after_the_first_edit_goes_where_the_model_binds_it(model, binds):
    messages = anthropic(["Go.", *thoughtful("a", "b", "c")])

    result = checked({"model": model, "messages": messages}, keep=0.6, pin=["call_0"])

    assert thinking_in(result.messages) == (["a", "b"] if binds else ["a", "b", "c"])
    assert bool(result.thinking_tokens_removed) == binds


@pytest.mark.parametrize(("thinking", "left"), [("strip", ["a"]), ("keep", ["a", "b"])])
def test_the_caller_can_decide_about_thinking(thinking, left):
    model = "claude-opus-5-5" if thinking == "keep" else "claude-sonnet-4-5"

    result = checked(anthropic(["Go.", *thoughtful("a", "b")]), model=model, thinking=thinking)

    assert thinking_in(result.messages) == left


def test_thinking_stays_where_the_server_is_asked_to_drop_what_is_void():
    settings = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    body = {"thinking": settings, "messages": anthropic(["Go.", *thoughtful("a", "b")])}

    assert thinking_in(checked(body).messages) == ["a", "b"]


@pytest.mark.parametrize("model", ["claude-haiku-5-5", "claude-sonnet-4-5", "my-gateway-alias"])
def test_an_open_loop_with_manual_thinking_still_opens_with_it(model):
    script = ["Go.", *filler(2, "old"), Reply("Done."), "Next.", *thoughtful("opening"), *filler(6)]
    settings = {"type": "enabled", "budget_tokens": 2000}
    body = {"model": model, "thinking": settings, "messages": anthropic(script)}

    result = checked(body, keep=0)

    assert thinking_in(result.messages) == ["opening"]
    assert_valid(result.messages, body, bound_thinking=model != "claude-sonnet-4-5")


@pytest.mark.parametrize(("model", "left"), [("gpt-5.5", ["rs_1", "rs_3"]), ("gpt-6.2", ["rs_1"])])
def test_reasoning_after_the_first_edit_goes_where_the_model_would_drop_it(model, left):
    first = Reply("Reading.", read("a.py", lines("a")), thinking="a")
    items = openai_responses(["Go.", first, *thoughtful("b", "c")])

    compacted = checked(items, keep=0, model=model).messages

    assert [item["id"] for item in compacted if item["type"] == "reasoning"] == left


def test_claudes_thinking_in_chat_messages_follows_the_same_rule():
    messages = openai_chat(["Go.", *filler(3)])
    messages[-2]["thinking_blocks"] = [{"type": "thinking", "thinking": "x", "signature": "s"}]

    assert "thinking_blocks" not in checked(messages, model="claude-opus-5-5").messages[-2]
    assert "thinking_blocks" in checked(messages, model="claude-sonnet-4-5").messages[-2]


def test_an_escaped_half_pair_in_arguments_is_never_decoded_into_the_request():
    tool = Tool("Write", {"file_path": "a\ud83d.py", "content": lines("a")}, "ok")

    result = checked(openai_chat(session(Reply("Writing.", tool))), keep=0)

    assert b"a\\\\ud83d.py" in json.dumps(result.messages, ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("render", "removed", "problem"),
    [
        (anthropic, 1, "has no call"),
        (anthropic, 2, "needs exactly one result"),
        (openai_chat, 1, "answers no call"),
        (openai_chat, 2, "has no result"),
        (openai_responses, 1, "keeps its id without its reasoning"),
        (openai_responses, 2, "lost the item that followed it"),
        (openai_responses, 3, "has no output"),
    ],
)
def test_the_validator_behind_these_tests_notices_a_missing_message(render, removed, problem):
    messages = render(["Go.", *thoughtful("a", "b")])

    found = problems(messages[:removed] + messages[removed + 1 :], messages)

    assert any(problem in text for text in found)


@every_format
def test_parallel_calls_stay_together_when_the_middle_one_is_shortened(render):
    reads = [read(f"{name}.py", lines(name)) for name in "abc"]
    messages = render(["Go.", Reply(*reads), Reply("Done.")])

    result = checked(messages, keep=0.3, pin=["call_0", "call_2"])

    assert len(result.messages) == len(messages)
    assert [bool(note_ids(call)) for call in calls_in(result.messages).values()] == [0, 1, 0]


@every_format
@pytest.mark.parametrize("keep_rounds", [0, 1, 2])
def test_keeping_the_last_messages_never_orphans_a_result(render, keep_rounds):
    messages = render(["Go.", Reply(read("a.py", lines("a"))), Reply("Done.")])

    result = compact_messages(messages, keep=0, keep_rounds=keep_rounds)

    assert_valid(result.messages)
    assert bool(result.replacements) == (keep_rounds < 2)


@pytest.mark.parametrize("render", [anthropic, anthropic_split])
def test_no_thinking_is_left_after_a_shortened_result(render):
    messages = render(["Go.", *(Reply(read(n, lines(n)), thinking=n) for n in "ab")])

    result = checked(messages, keep=0.3, model="claude-opus-5-5")

    assert_valid(result.messages, messages, bound_thinking=True)
    assert result.messages[1] is messages[1]
    assert result.thinking_tokens_removed


def test_reasoning_and_a_calls_signature_stay_with_their_turn():
    items = openai_responses(session(Reply("Reading.", read("a.py", lines("a")), thinking="Hm.")))
    items[3]["thought_signature"] = "opaque"

    assert checked(items, keep=0, model="gpt-5.5").messages[:4] == items[:4]


def test_a_response_that_is_signed_on_its_first_call_keeps_that_call():
    both = Reply(read("a.py", lines("a")), bash("pytest", "3 passed"))
    messages = openai_chat(session(both))
    messages[1]["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "opaque"}}

    assert checked(messages, keep=0).messages[1] == messages[1]


def test_thinking_goes_with_its_call_where_results_divide_a_response():
    def exchange(response, call_id, name, *before):
        use = {"type": "tool_use", "id": call_id, "name": name, "input": {"file_path": call_id}}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": f"{call_id} " * 400}
        return [
            {"role": "assistant", "id": response, "content": [*before, use]},
            {"role": "user", "content": [result]},
        ]

    thinking = {"type": "thinking", "thinking": "Read both.", "signature": "c2lnbmVk"}
    reminder = {"type": "text", "text": "<system-reminder>A hook ran.</system-reminder>"}
    first = exchange("msg_1", "a.py", "Read", thinking)
    first[1]["content"].append(reminder)
    messages = [
        {"role": "user", "content": "Look at the files."},
        *first,
        *exchange("msg_1", "b.py", "View"),
        {"role": "assistant", "content": [{"type": "text", "text": "Seen."}]},
        {"role": "user", "content": "Now the other two."},
        *exchange("msg_2", "c.py", "Read"),
        *exchange("msg_3", "d.py", "Read"),
    ]

    after = compact_messages(messages, keep=0, pin=["b.py"], thinking="keep").messages

    endings = [m["content"][-1] for m in after if m["role"] == "assistant"]
    assert endings[0].get("id") == "b.py"
