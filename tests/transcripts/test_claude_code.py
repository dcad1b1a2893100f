"""Claude Code session logs: what is still in context, and the copy that resumes it."""

import io
import json

import pytest

from ctxjev_core import compact_messages
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts import load_transcript
from tests.histories import (
    SESSION_ID,
    Reply,
    calls_in,
    claude_code_log,
    jsonl,
    lines,
    read,
    session,
    words_in,
)
from tests.invariants import checked


def load(records):
    return load_transcript(io.BytesIO(jsonl(records)))


def said(records):
    return [text for _, text in words_in(load(records).messages)]


def turn(name, after=None):
    script = [f"Ask {name}.", Reply(read("a.py", lines(name), id=name)), Reply(f"Did {name}.")]
    return claude_code_log(script, parent=after and after[-1]["uuid"], prefix=name)


def boundary(**metadata):
    record = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "parentUuid": None}
    return [{**record, "compactMetadata": metadata}]


def summary():
    (record,) = claude_code_log(["Summary."], parent="b", prefix="summary")
    return [{**record, "isCompactSummary": True}]


def attachment(after, **fields):
    link = {"uuid": fields["type"], "parentUuid": after[-1]["uuid"]}
    return [{"type": "attachment", **link, "attachment": fields}]


def copied(records, **options):
    transcript = load(records)
    copy = transcript.copy(checked(transcript.messages, **options).replacements)
    return [json.loads(line) for line in copy.data.splitlines()]


def test_bookkeeping_and_subagents_are_not_in_context():
    blob = {"type": "api-request-blob", "message": {"role": "user", "content": "Again."}}
    subagent = [{**record, "isSidechain": True} for record in turn("sub")]

    assert said([*turn("one"), blob, {"type": "mode"}, *subagent]) == ["Ask one.", "Did one."]
    assert said(subagent) == ["Ask sub.", "Did sub."]


def test_the_model_is_the_latest_real_one():
    first = turn("one")
    error = claude_code_log([Reply("API Error")], parent=first[-1]["uuid"], model="<synthetic>")

    assert load(first + error).model == "claude-opus-5-5"


@pytest.mark.parametrize("model", ["deepseek-v4-pro", "moonshotai/kimi-k2", "gpt-6.2"])
def test_the_model_may_be_of_any_family(model):
    assert load(claude_code_log(["Go.", Reply("Done.")], model=model)).model == model


def test_different_records_with_one_id_are_both_kept():
    first = turn("one")
    second = turn("two", first)
    second[0]["uuid"] = second[1]["parentUuid"] = first[0]["uuid"]

    transcript = load(first + second)

    assert said(first + second) == ["Ask one.", "Did one.", "Ask two.", "Did two."]
    assert "share an id" in transcript.notices[0]
    assert len({json.loads(line)["uuid"] for line in transcript.copy({}).data.splitlines()}) == 8


def test_a_repeated_record_counts_once():
    assert said(turn("one") * 2) == ["Ask one.", "Did one."]


def test_parallel_results_are_found_though_each_hangs_from_its_own_call():
    script = ["Go.", Reply(*(read(name, name) for name in "abc")), Reply("Done.")]

    calls = calls_in(load(claude_code_log(script)).messages)

    assert [call.output for call in calls.values()] == ["a", "b", "c"]


def test_a_call_that_comes_after_the_first_result_is_in_the_same_round():
    *older, one, two, first, second = claude_code_log(
        [*session(), "Next.", Reply(read("a.py", lines("a")), read("b.py", lines("b")))]
    )

    result = checked(load([*older, one, first, two, second]).messages, keep=0)

    assert [decision.action for decision in result.decisions[-2:]] == ["keep", "keep"]


def test_an_attachment_does_not_part_a_text_from_its_call():
    prompt, text, *rest = claude_code_log(session(Reply("Reading.", read("a.py", lines("a")))))
    between = attachment([text], type="file", content="x")

    compacted = checked(load([prompt, text, *between, *rest]).messages, keep=0).messages

    assert "call_0" in calls_in(compacted)


def test_a_result_that_was_logged_before_its_call_is_put_after_it():
    prompt, call, result, answer = turn("one")

    assert load([prompt, result, call, answer]).messages == load(turn("one")).messages


def test_a_lost_result_does_not_merge_two_responses():
    script = ["Go.", Reply(read("a", "lost")), Reply("Reading b.", read("b", lines("b")))]
    records = claude_code_log([*script, Reply(read("c", "c"))])
    del records[2]

    assert "call_1" in calls_in(checked(load(records).messages, keep=0).messages)


@pytest.mark.parametrize("to_the_start", [False, True])
def test_what_the_user_rewound_past_is_not_in_context(to_the_start):
    first = turn("one")
    retry = turn("retry", after=None if to_the_start else first)

    earlier = [] if to_the_start else ["Ask one.", "Did one."]
    assert said(first + turn("undone", first) + retry) == [*earlier, "Ask retry.", "Did retry."]


def test_only_what_follows_the_last_compaction_is_in_context():
    records = turn("one") + boundary() + summary() + turn("two", summary())

    assert said(records) == ["Summary.", "Ask two.", "Did two."]
    assert list(calls_in(load(records).before_compaction().messages)) == ["one"]


@pytest.mark.parametrize("form", ["list", "segment"])
def test_the_tail_that_a_summary_preserved_follows_it(form):
    tail = turn("tail", turn("one"))
    ids = [record["uuid"] for record in tail]
    listed = {"preservedMessages": {"uuids": ids}}
    segment = {"preservedSegment": {"headUuid": ids[0], "tailUuid": ids[-1]}}
    start = boundary(**listed if form == "list" else segment)
    records = turn("one") + tail + start + summary() + turn("two", summary())

    expected = ["Summary.", "Ask tail.", "Did tail.", "Ask two.", "Did two."]
    assert said(records) == expected
    assert said(copied(records)) == expected
    assert copied(records)[0]["compactMetadata"] == {}


def test_a_tail_can_be_preserved_twice_and_can_name_a_record_that_was_never_written():
    tail = turn("tail")
    start = boundary(preservedMessages={"uuids": ["unwritten", *(r["uuid"] for r in tail)]})

    assert said(tail + (start + summary()) * 2) == ["Summary.", "Ask tail.", "Did tail."]


def test_a_subagents_compaction_does_not_end_the_main_context():
    subagent = [{**record, "isSidechain": True} for record in boundary() + summary()]

    assert said(turn("one") + subagent) == ["Ask one.", "Did one."]


def test_a_copy_can_lose_whole_turns_and_hold_rewritten_text():
    first = turn("one")
    second = turn("two", attachment(first, type="file", content="x"))
    transcript = load(first + attachment(first, type="file", content="x") + second)
    attached = transcript.messages[4]
    note = {"type": "text", "text": "A note."}
    replacements = dict.fromkeys(range(1, 4)) | {
        0: {"role": "user", "content": "Ask."},
        4: {**attached, "content": [*attached["content"], note]},
    }

    copy = [json.loads(line) for line in transcript.copy(replacements).data.splitlines()]

    assert said(copy) == ["Ask.", "A note.", "Ask two.", "Did two."]
    assert copy[1]["attachment"] == {"type": "file", "content": "x"}
    assert [r["parentUuid"] for r in copy] == [None, *(r["uuid"] for r in copy[:-1])]


def test_rows_that_a_mod_copied_are_read_though_their_parents_are_older():
    first = turn("one")
    copies = [{**r, "uuid": f"copy-{r['uuid']}", "copyOf": r["uuid"]} for r in first]
    copies[0]["parentUuid"] = "b"

    transcript = load(first + boundary() + copies)

    assert transcript.messages == load(first).messages


def test_a_message_typed_mid_turn_is_the_users_and_survives_its_neighbours():
    start = claude_code_log(["Go.", Reply(read("a.py", lines("a"), id="dropped"))], prefix="s")
    typed = attachment(start, type="queued_command", prompt="Use tabs.")
    records = start + typed + claude_code_log(session()[1:], parent="queued_command")

    copy = copied(records, keep=0)

    assert said(copy) == ["Go.", "Use tabs.", "Done."]
    assert copy[1]["attachment"] == typed[0]["attachment"]


def test_an_attached_file_counts_towards_the_size():
    first = turn("one")
    attached = first + attachment(first, type="file", content=lines("attached"))

    sizes = [
        compact_messages(load(records).messages).tokens_before for records in (first, attached)
    ]

    assert sizes[1] - sizes[0] > 800


def test_a_copy_is_a_new_session_in_one_chain_without_the_old_token_counts():
    copy = copied(claude_code_log(session()), keep=0)

    assert [r["parentUuid"] for r in copy] == [None, *(r["uuid"] for r in copy[:-1])]
    (session_id,) = {record["sessionId"] for record in copy}
    assert session_id != SESSION_ID
    assert copy[-1]["message"]["usage"]["cache_read_input_tokens"] == 0
    assert "_item_" not in str(copy)


@pytest.mark.parametrize("record", [7, {"type": "user"}, {"type": "assistant", "message": {}}])
def test_a_malformed_record_is_named_by_line(record):
    records = turn("one")
    records.insert(2, record)

    with pytest.raises(FormatError, match="line 3 is not a valid record of a Claude Code log"):
        load(records)


@pytest.mark.parametrize(
    "damage",
    [
        {"parentUuid": {"a": 1}},
        {"message": {"id": [], "content": "Hi."}},
        {"message": {"content": [None]}},
    ],
)
def test_a_malformed_record_before_a_compaction_is_an_error_only_when_it_is_read(damage):
    """Found by fuzzing."""
    earlier = turn("one")
    earlier[1] |= damage
    transcript = load(earlier + boundary() + summary())

    with pytest.raises(FormatError, match="a record of this Claude Code log is malformed"):
        transcript.before_compaction()
