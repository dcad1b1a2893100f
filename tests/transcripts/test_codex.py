"""Codex rollouts: what is still in context, and the copy that resumes it."""

import gzip
import io
import json

import pytest

from ctxjev_core.errors import FormatError, OptionError
from ctxjev_core.transcripts import load_transcript
from ctxjev_core.transcripts.saving import save_copy
from tests.histories import (
    ROLLOUT_NAME,
    SESSION_ID,
    Reply,
    codex_record,
    codex_rollout,
    jsonl,
    lines,
    openai_responses,
    read,
    session,
    words_in,
)
from tests.invariants import checked

FORK_ID = SESSION_ID.replace("abcd", "f0f0")


def turn(name):
    return [f"Ask {name}.", Reply(read("a.py", lines(name), id=name)), Reply(f"Did {name}.")]


def load(records):
    return load_transcript(io.BytesIO(jsonl(records)))


def asked(transcript):
    return [text for role, text in words_in(transcript.messages) if role == "user"]


def records_of(copy):
    return [json.loads(line) for line in copy.data.splitlines()]


@pytest.fixture
def parent(tmp_path):
    path = tmp_path / "sessions/2026/01/02" / ROLLOUT_NAME
    path.parent.mkdir(parents=True)
    path.write_bytes(jsonl(codex_rollout(turn("one") + turn("later"))))
    return path


@pytest.fixture
def fork(parent):
    base = {"thread_id": SESSION_ID, "end_byte_offset": len(jsonl(codex_rollout(turn("one"))))}
    path = parent.parent.with_name("03") / ROLLOUT_NAME.replace(SESSION_ID, FORK_ID)
    path.parent.mkdir()
    path.write_bytes(jsonl(codex_rollout(turn("fork"), session_id=FORK_ID, history_base=base)))
    return path


def test_the_history_is_the_response_items_and_not_what_is_shown():
    shown = codex_record("event_msg", type="item_completed", item={"aggregated_output": "x"})

    transcript = load([*codex_rollout(turn("one")), shown])

    assert transcript.messages == openai_responses(turn("one"))
    assert transcript.model == "gpt-5.5"


@pytest.mark.parametrize(
    "payload", [{"replacement_history": openai_responses(["Summary."])}, {"message": "Summary."}]
)
def test_a_compaction_replaces_what_came_before_it(payload):
    compacted = codex_record("compacted", **payload)

    transcript = load([*codex_rollout(turn("one")), compacted, *codex_rollout(turn("two"))[1:]])

    assert asked(transcript) == ["Summary.", "Ask two."]
    assert asked(transcript.before_compaction()) == ["Ask one."]


def test_a_rollout_whose_first_line_is_damaged_still_gives_a_session():
    damaged = {"type": "session_meta", "payload": None}
    setting = codex_record("turn_context", cwd="/project", model="gpt-5.5")

    copy = load([damaged, setting, codex_record("compacted", message="Summary.")]).copy({})

    meta = records_of(copy)[0]["payload"]
    assert (meta["id"], meta["cwd"]) == (copy.session_id, "/project")


def test_calls_inside_a_replacement_history_are_cut_there():
    items = openai_responses(session())
    metadata = [{"place": place} for place in range(len(items))]
    record = codex_record(
        "compacted", replacement_history=items, replacement_history_metadata=metadata
    )
    transcript = load([*codex_rollout([]), record])

    result = checked(transcript.messages, keep=0)

    payload = records_of(transcript.copy(result.replacements))[1]["payload"]
    assert payload["replacement_history"] == result.messages
    assert len(payload["replacement_history_metadata"]) == len(result.messages) < len(items)


def test_turns_that_were_rolled_back_are_not_in_context():
    rollback = codex_record("event_msg", type="thread_rolled_back", num_turns=2)
    before = codex_rollout(turn("one") + turn("two") + turn("three"))

    transcript = load([*before, rollback, *codex_rollout(turn("retry"))[1:]])

    assert asked(transcript) == ["Ask one.", "Ask retry."]


def test_a_fork_holds_its_parents_history_up_to_the_fork(fork):
    assert asked(load_transcript(fork)) == ["Ask one.", "Ask fork."]


def test_the_copy_of_a_fork_stands_alone(fork):
    copy = load_transcript(fork).copy({})

    assert asked(load_transcript(io.BytesIO(copy.data))) == ["Ask one.", "Ask fork."]


def test_the_copy_of_a_fork_cannot_overwrite_its_parent(fork, parent):
    with pytest.raises(OptionError, match="never overwritten"):
        save_copy(load_transcript(fork), {}, parent)


def test_a_fork_finds_a_parent_that_was_compressed(fork, parent):
    parent.with_name(f"{parent.name}.gz").write_bytes(gzip.compress(parent.read_bytes()))
    parent.unlink()

    assert asked(load_transcript(fork)) == ["Ask one.", "Ask fork."]


def test_a_fork_that_was_compacted_needs_its_parent_only_for_what_came_before(fork):
    with fork.open("ab") as file:
        file.write(jsonl([codex_record("compacted", message="Summary.")]))

    transcript = load_transcript(fork)

    assert (asked(transcript), transcript.model) == (["Summary."], "gpt-5.5")
    assert asked(transcript.before_compaction()) == ["Ask one.", "Ask fork."]


def test_a_fork_whose_parent_is_gone_is_refused(fork, parent):
    parent.unlink()

    with pytest.raises(FormatError, match=f"fork of '{SESSION_ID}', whose rollout was not found"):
        load_transcript(fork)


def test_a_fork_whose_parent_has_shrunk_is_refused(fork, parent):
    parent.write_bytes(jsonl(codex_rollout(["Ask one."])))

    with pytest.raises(FormatError, match="it has changed since the fork"):
        load_transcript(fork)


@pytest.mark.parametrize("thread", [SESSION_ID, "*", "../x"])
def test_a_fork_of_itself_or_of_a_pattern_is_refused(parent, thread):
    parent.write_bytes(jsonl(codex_rollout(turn("one"), history_base={"thread_id": thread})))

    with pytest.raises(FormatError, match="was not found"):
        load_transcript(parent)


def test_a_copy_is_a_new_session_that_codex_can_find(parent):
    usage = codex_record("event_msg", type="token_count", info={"total": 150_000})
    parent.write_bytes(jsonl([*codex_rollout(session()), usage]))
    transcript = load_transcript(parent)

    copy = transcript.copy(checked(transcript.messages, keep=0).replacements)

    assert copy.path == parent.with_name(ROLLOUT_NAME.replace(SESSION_ID, copy.session_id))
    assert transcript.resume_command(copy, copy.path) == ["codex", "resume", copy.session_id]
    assert [r["ordinal"] for r in records_of(copy)] == list(range(len(records_of(copy))))
    assert SESSION_ID.encode() not in copy.data
    assert b"token_count" not in copy.data


@pytest.mark.parametrize("record", [{"type": "new", "payload": [1]}, {"payload": "untyped"}])
def test_an_unknown_record_passes_through(record):
    assert record in records_of(load([*codex_rollout(turn("one")), record]).copy({}))


def test_a_malformed_record_is_named_by_line():
    records = codex_rollout(turn("one"))
    records[3]["payload"] = None

    with pytest.raises(FormatError, match="line 4 is not a valid record of a Codex log"):
        load(records)
