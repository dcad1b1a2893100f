"""Each client resumes the session that `ctxjev compact` wrote, by the command that it prints."""

import json
import re
import shlex

import pytest

from ctxjev_core.transcripts import load_transcript
from ctxjev_core.transcripts.saving import save_copy
from tests.hosts import responses_server
from tests.hosts.anthropic_server import blocks, call, history_size, result_of, thinking
from tests.hosts.scenes import RULE, assert_paired, explore, output_id, reads, recall
from tests.plugin.sources import module


def compact(client, transcript, *flags):
    """The command that resumes the new session. `ctxjev` finds the transcript by itself."""
    original = transcript.read_bytes()
    report = client.execute("ctxjev", "compact", *flags).stderr
    assert transcript.read_bytes() == original
    return shlex.split(report.partition("Resume with: ")[2])


def edited(transcript, change):
    """The command that resumes a copy in which each message is what `change` makes of it."""
    log = load_transcript(transcript)
    changed = {i: new for i, old in enumerate(log.messages) if (new := change(old)) != old}
    return shlex.split(save_copy(log, changed).resume)


def folded(message):
    """Removes a whole turn, and rewrites some text."""
    text = json.dumps(message)
    return None if "GONE" in text else json.loads(text.replace("OLD WORDS", "NEW WORDS"))


def written_items(path):
    records = map(json.loads, path.read_text().splitlines())
    return [record["payload"] for record in records if record["type"] == "response_item"]


@pytest.mark.parametrize("model", [None, "claude-sonnet-4-5"])
def test_claude_code_sends_the_compacted_history(plain_claude, model):
    claude = plain_claude
    claude.env |= {"ANTHROPIC_MODEL": model} if model else {}
    with claude.session() as session:

        def interrupted(_):
            session.type("TYPED MID-TURN")
            return [call("Bash", command="sleep 0.5; seq 3000")]

        [cut] = reads(claude, [40])
        parallel = [thinking("STALE THOUGHT"), *reads(claude, range(41, 44))]
        session.say("Look.", ["Looking.", cut], parallel, interrupted)
        calls = explore(claude, session)
        before = claude.api.turns[-1]

    command = compact(claude, claude.transcript(session))
    assert command[:2] == ["claude", "--resume"]
    with claude.session(*command[1:]) as resumed:
        after = resumed.next_request()

    assert not claude.api.summaries
    assert history_size(after) < 0.4 * history_size(before)
    assert all(text in after for text in (RULE, "Looking.", "TYPED MID-TURN", "I have read them."))
    assert model or not blocks(after, "thinking")
    assert_paired(after)
    assert any(result_of(after, each) for each in calls)
    recalled = claude.execute("ctxjev", "recall", output_id(after, cut)).stdout
    # For the older model, the client trims a result and adds a reminder.
    assert recalled.strip() == result_of(before, cut).partition("<system-reminder>")[0].strip()


def test_a_session_that_the_mod_compacted_can_be_compacted_and_recalled_again(claude):
    with claude.session() as session:
        explore(claude, session)
        session.say("/compact")
        [cut] = reads(claude, [40])
        session.say("Look.", ["Looking.", cut])
        explore(claude, session, range(20, 36))
        before = claude.api.turns[-1]

    with claude.session(*compact(claude, claude.transcript(session))[1:]) as resumed:
        after = resumed.next_request()
        assert recall(resumed, id=output_id(after, cut)) == result_of(before, cut)

    assert history_size(after) < 0.5 * history_size(before)
    assert_paired(after)


def test_codex_sends_the_compacted_history(plain_codex):
    codex = plain_codex
    files = [codex.write(f"module_{n}.py", module(n)) for n in range(16)]
    calls = [codex.shell(f"cat {file}") for file in files]
    codex.say(RULE, ["Looking.", calls[0]], calls[1:4], *([each] for each in calls[4:]), ["Read."])
    before, [original] = codex.api.turns[-1], codex.rollouts

    command = compact(codex, original)
    assert command[:2] == ["codex", "resume"]
    [copy] = set(codex.rollouts) - {original}
    outputs = [item["output"] for item in written_items(copy) if "output" in item]
    codex.say("Carry on.", options=command[1:])  # as `codex exec resume`, which needs no terminal
    after = codex.api.turns[-1]

    assert not codex.api.summaries
    assert [item["output"] for item in after.body["input"] if "output" in item] == outputs
    assert len(json.dumps(after.body["input"])) < 0.5 * len(json.dumps(before.body["input"]))
    assert all(text in after for text in (RULE, "Looking.", "Read."))
    cut_id = re.search(r"output (c\d+)", responses_server.output_of(after, calls[0]))[1]
    recalled = codex.execute("ctxjev", "recall", cut_id).stdout
    assert module(0) in recalled


def test_claude_code_sends_a_copy_that_lost_a_turn_and_has_rewritten_text(plain_claude):
    claude = plain_claude
    with claude.session() as session:

        def interrupted(_):
            session.type("TYPED OLD WORDS")
            return [call("Bash", command="sleep 0.5")]

        session.say("ASKED OLD WORDS", interrupted, ["SAID OLD WORDS"])
        session.say("GONE", ["GONE", call("Bash", command="echo GONE")], ["GONE"])
        session.say("Last.", ["Done."])

    with claude.session(*edited(claude.transcript(session), folded)[1:]) as resumed:
        after = resumed.next_request()

    assert all(f"{how} NEW WORDS" in after for how in ("ASKED", "TYPED", "SAID"))
    assert not ("GONE" in after or "OLD WORDS" in after)
    assert_paired(after)


@pytest.mark.parametrize("first_line", ["whole", "torn"])
def test_codex_sends_a_copy_that_lost_a_turn_and_has_rewritten_text(plain_codex, first_line):
    codex = plain_codex
    codex.say("ASKED OLD WORDS", ["SAID OLD WORDS"])
    codex.say("GONE", ["GONE", codex.shell("echo GONE")], ["GONE"], options=["resume", "--last"])
    [original] = codex.rollouts
    if first_line == "torn":
        original.write_bytes(original.read_bytes()[40:])

    codex.say("Carry on.", options=edited(original, folded)[1:])

    after = codex.api.turns[-1]
    assert all(f"{how} NEW WORDS" in after for how in ("ASKED", "SAID"))
    assert not ("GONE" in after or "OLD WORDS" in after)
