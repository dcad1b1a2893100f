"""Failures that users of other history pruners report, each as the smallest scenario."""

import hashlib
import io
import json

import pytest

from ctxjev_core import compact_messages, estimate_tokens
from ctxjev_core.archive import Archive
from ctxjev_core.transcripts import load_transcript
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    anthropic_split,
    bash,
    calls_in,
    claude_code_log,
    edit,
    every_format,
    filler,
    jsonl,
    lines,
    openai_chat,
    openai_responses,
    read,
    session,
    words_in,
    write,
)
from tests.invariants import checked, note_ids, violations
from tests.request_rules import assert_valid


def grown(messages, render, step):
    """The history after another request and its work, with call ids of their own."""
    tools = [
        read(f"s{step}_{n}.py", lines(f"s{step}_{n}", 25), id=f"c{step}_{n}") for n in range(4)
    ]
    return messages + render([f"Step {step}.", *map(Reply, tools), Reply("Done.")])


def test_the_goal_is_what_the_user_asked_for_and_not_what_the_host_said():
    goals = []

    def scorer(goal, entries, context):
        goals.append(goal)
        return [0.5] * len(entries)

    echo = "<command-name>/compact</command-name><command-args>keep the plan</command-args>"
    notices = ["<task-notification>Build finished</task-notification>", Reply("Noted."), echo]
    messages = anthropic(["Migrate the users table.", *filler(3), Reply("Done."), *notices])

    checked(messages, scorer=scorer)
    checked(messages, goal="keep the plan", scorer=scorer)

    assert goals == ["Migrate the users table.", "keep the plan"]


@every_format
def test_a_value_that_the_user_quotes_from_an_old_read_survives(render):
    setting = "retry_backoff_ms = 7350"
    config = read("limits.toml", f"{lines('top', 40)}\n\n{setting}\n\n{lines('end', 40)}")
    question = "Why is retry_backoff_ms 7350?"
    messages = render(["Tune it.", Reply(config), *filler(12), Reply("Read."), question])

    result = checked(messages)

    assert result.tokens_after < result.tokens_before / 2
    assert setting in json.dumps(result.messages)


@every_format
def test_a_report_of_work_does_not_outlive_its_call(render):
    opening = Reply("Opened the PR.", bash("gh pr create", lines("pr")))

    left = calls_in(checked(render(session(*filler(3, "early"), opening)), keep=0).messages)

    assert left["call_3"].arguments == {"command": "gh pr create"}


@every_format
@pytest.mark.parametrize("keep", [0, 0.2, 0.6])
def test_no_marker_gets_into_an_argument_that_a_model_might_copy(render, keep):
    content = lines("module", 110)
    script = [*session(Reply(write("a.py", content)), later=1), "Write a.py again."]

    arguments = calls_in(checked(render(script), keep=keep).messages)["call_0"].arguments

    assert arguments in ({"file_path": "a.py"}, {"file_path": "a.py", "content": content})


@every_format
def test_a_result_that_a_rerun_would_not_give_can_be_recalled(render):
    runs = [Reply(bash("./quote", lines(name))) for name in ("monday", "tuesday")]

    result = checked(render(session(*runs)), keep=0)

    first = next(decision for decision in result.decisions if decision.entry_id == "tool:call_0")
    assert result.recall(first.cut_ids[0]) == lines("monday")


@every_format
def test_the_users_answer_in_a_tool_result_survives(render):
    question = Tool("AskUserQuestion", {"question": "Which database?"}, "Postgres")

    left = calls_in(checked(render(session(Reply(question), later=30)), keep=0).messages)

    assert left["call_0"].output == "Postgres"


@every_format
def test_a_standing_rule_survives_three_compactions(render):
    messages = render([*session(later=2), "Never touch migrations/.", Reply("Understood.")])

    for step in range(3):
        before = grown(messages, render, step)
        messages = compact_messages(before, keep=0).messages
        assert messages != before

    assert ("user", "Never touch migrations/.") in words_in(messages)


@every_format
def test_a_read_and_a_listing_that_the_model_has_not_answered_stay_whole(render):
    listing = "\n".join(f"handler_{n}.py" for n in range(200))
    script = ["Go.", *filler(8), Reply(read("a.py", lines("a")), bash("ls", listing))]

    left = calls_in(checked(render(script), keep=0).messages)

    assert (left["call_8"].output, left["call_9"].output) == (lines("a"), listing)


@every_format
def test_a_shortened_listing_still_holds_whole_file_names(render):
    names = [f"handler_{n}.py" for n in range(400)]

    result = checked(render(["Go.", Reply(bash("ls", "\n".join(names))), Reply("Ok.")]), keep=0.3)

    shown = set(calls_in(result.messages)["call_0"].output.split("\n")[1:]) - {"[…]"}
    assert len(shown) > 50
    assert shown < set(names)


@every_format
def test_an_unchanged_stub_does_not_stand_in_for_the_read_before_it(render):
    stub = read("a.py", "File unchanged since last read. Refer to the earlier result.")
    script = ["Go.", *filler(4), Reply(read("a.py", lines("a"))), Reply(stub), Reply("Ok.")]

    view = calls_in(checked(render(script), keep=0.4).messages)["call_4"].output

    assert "a_item_" in view
    assert "changed later" not in view


@every_format
def test_finished_steps_and_the_last_test_result_survive(render):
    steps = [Reply(edit(f"step{n}.py", lines(f"old{n}"), lines(f"new{n}"))) for n in range(3)]
    tests = Reply(bash("pytest", f"{lines('log')}\n2 failed, 3 passed"))

    left = calls_in(checked(render(session(*steps, tests)), keep=0).messages)

    paths = [call.arguments["file_path"] for call in left.values() if call.name == "Edit"]
    assert paths == ["step0.py", "step1.py", "step2.py"]
    assert "2 failed, 3 passed" in left["call_3"].output


@every_format
def test_a_target_that_cannot_be_met_is_reported_and_not_chased(render):
    first = checked(render(session(lines("specification", 200))), target_tokens=1000)

    second = compact_messages(first.messages, target_tokens=1000)

    assert first.over_budget
    assert second.over_budget
    assert not second.replacements


@pytest.mark.parametrize("render", [anthropic, openai_responses])
def test_the_floor_does_not_swallow_the_budget_in_forty_rounds(render, tmp_path):
    original, messages = [], []
    for step in range(40):
        original = grown(original, render, step)
        result = compact_messages(
            grown(messages, render, step), target_tokens=3000, archive=tmp_path
        )
        messages = result.messages
        assert not result.over_budget

    assert not compact_messages(messages, target_tokens=3000).replacements
    assert not list(violations(original, messages, Archive(tmp_path).recall))


@every_format
def test_parallel_calls_stay_together_when_the_middle_one_is_shortened(render):
    reads = [read(f"{name}.py", lines(name)) for name in "abc"]
    messages = render(["Go.", Reply(*reads), Reply("Done.")])

    result = checked(messages, keep=0.3, pin=["call_0", "call_2"])

    assert len(result.messages) == len(messages)
    assert [bool(note_ids(call)) for call in calls_in(result.messages).values()] == [0, 1, 0]


def test_a_log_that_ends_in_half_a_record_gives_a_whole_copy():
    records = claude_code_log(session())

    transcript = load_transcript(io.BytesIO(jsonl(records)[:-40]))
    copy = transcript.copy(checked(transcript.messages).replacements)

    assert transcript.notices == [f"line {len(records)}, the last, is incomplete and was left out"]
    assert not load_transcript(io.BytesIO(copy.data)).notices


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
    both = Reply(read("a.py", lines("a")), write("b.py", "b = 1"))
    messages = openai_chat(session(both))
    messages[1]["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "opaque"}}

    assert checked(messages, keep=0).messages[1] == messages[1]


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


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("".join(chr(0x4E00 + n * 7) for n in range(1000)), 1000),
        ("\n".join(hashlib.sha1(bytes([n])).hexdigest() for n in range(100)), 2000),
        ("\n".join(f"-rw-r--r-- 1 root root {n * 977} Jan {n} 09:41 f{n}" for n in range(30)), 600),
    ],
    ids=["han", "hashes", "listing"],
)
def test_dense_text_is_not_counted_as_four_characters_a_token(text, least):
    assert estimate_tokens(text) >= least > 1.5 * len(text) / 4


@every_format
def test_a_result_is_cut_alike_as_a_string_and_as_a_list(render):
    def left(**shape):
        script = ["Go.", Reply(read("a.py", lines("a"), **shape)), Reply("Done.")]
        return calls_in(checked(render(script), keep=0.5).messages)["call_0"].output

    assert left(as_blocks=True) == left()


@every_format
@pytest.mark.parametrize("pin", ["call_0", "tool:call_0", "Bash"])
def test_a_user_can_see_pin_and_recover(render, pin):
    messages = render(session(Reply(bash("env", lines("env"))), Reply(read("a.py", lines("a")))))

    result = checked(messages, keep=0, pin=[pin])

    pinned, cut, *_ = (decision for decision in result.decisions if decision.role == "tool")
    assert all(decision.reason for decision in result.decisions)
    assert (pinned.action, pinned.reason) == ("keep", "pinned")
    assert result.recall(cut.cut_ids[0]) == lines("a")
