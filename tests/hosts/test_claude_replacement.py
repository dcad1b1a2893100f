"""The mod's compacted history, as the real Claude Code goes on to send it."""

import json
import re

import pytest

from tests.hosts.anthropic_server import blocks, call, history_size, result_of, thinking
from tests.hosts.scenes import (
    DIGEST,
    RULE,
    SMALL_WINDOW,
    assert_paired,
    explore,
    one_by_one,
    output_id,
    reads,
)
from tests.plugin.sources import module


def test_compact_sends_no_summary_request_and_shrinks_the_history_by_60_percent(claude):
    with claude.session() as session:
        calls = explore(claude, session, range(30))
        before = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert history_size(after) <= 0.4 * history_size(before)
    assert RULE in after
    assert "I have read them." in after
    assert result_of(after, calls[-1]) == result_of(before, calls[-1])
    assert DIGEST not in after
    assert_paired(after)
    [line] = session.notices
    assert "no summary" in line
    assert line not in after


@pytest.mark.parametrize("model", ["claude-opus-5-6", "claude-sonnet-4-5"])
def test_hidden_text_survives_two_compactions_and_a_resume(claude, model):
    claude.write(".claude/skills/deploy/SKILL.md", "---\ndescription: Deploy\n---\nSKILL BODY")
    claude.write("vendor/CLAUDE.md", "NESTED RULES")
    claude.write("plan.txt", "MENTIONED FILE")
    nested = call("Read", file_path=claude.write("vendor/lib.py", module(90)))
    first, second, third = reads(claude, range(91, 94))
    hidden = ["SKILL BODY", "NESTED RULES", "MENTIONED FILE", "TYPED MID-TURN"]

    with claude.session("--model", model) as session:

        def interrupted(_):
            session.type("TYPED MID-TURN")
            return [call("Bash", command="sleep 1; cat src/module_91.py")]

        skill = call("Skill", skill="deploy")
        session.say("Follow @plan.txt", [nested, first], [skill, second], [third], interrupted)
        for start in (0, 30):
            explore(claude, session, range(start, start + 30))
            before = claude.api.turns[-1]
            session.say("/compact")
            after = session.next_request()
            assert history_size(after) < 0.6 * history_size(before)
            assert [after.count(text) for text in hidden] == [1, 1, 1, 1]
    with claude.session("--model", model, "--resume", session.id) as session:
        resumed = session.next_request()

    assert not claude.api.summaries
    assert [resumed.count(text) for text in hidden] == [1, 1, 1, 1]


def test_a_mid_turn_message_survives_beside_a_routine_reminder(claude):
    with claude.session() as session:

        def interrupted(number):
            def reply(_):
                session.type(f"TYPED DURING CALL {number}.")
                return [call("Bash", command=f"sleep 0.4; seq {number} 1500")]

            return reply

        # The host's reminder to keep the user informed comes at every fifth silent call.
        script = [[each] for each in reads(claude, range(40, 44))] + [interrupted(5)]
        session.say("Count.", *script, interrupted(6))
        explore(claude, session)
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert "TYPED DURING CALL 5." in after
    assert "TYPED DURING CALL 6." in after


def test_routine_reminders_go_with_their_results(claude):
    with claude.session("--settings", json.dumps({"outputStyle": "Explanatory"})) as session:
        explore(claude, session, range(30))
        before = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()

    for reminder in ("heard from you", "output style is active"):
        assert after.count(reminder) < before.count(reminder) / 2


def test_thinking_after_the_first_edit_goes(claude):
    early, late = thinking("Before any edit."), thinking("After the edits.")
    with claude.session() as session:
        session.say("Hello.", [early, "Hello."])
        rounds = [[thinking("Next file."), each] for each in reads(claude, range(16))]
        session.say(RULE, *rounds, [late, "Read."])
        assert late in blocks(session.next_request(), "thinking")
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert early in blocks(after, "thinking")
    assert after.count("Next file.") <= 1
    assert "After the edits." not in after


def test_parallel_calls_stay_together_when_some_are_shortened(claude):
    claude.env["CTXJEV_SCORER"] = "recency"  # which shortens the middle of a history
    first, last = reads(claude, range(40, 42))
    group = [first, call("Read", file_path=claude.write("small.txt", "tiny")), last]
    with claude.session() as session:
        explore(claude, session, range(8))
        session.say("Read these.", ["Reading three.", *group])
        explore(claude, session, range(10, 20))
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert output_id(after, first)
    assert output_id(after, last)
    assert_paired(after)
    [response] = [m for m in after.body["messages"] if "Reading three." in json.dumps(m)]
    assert response["content"][1:] == group


@pytest.mark.parametrize("characters_per_token", [4, 2])
def test_the_size_that_is_reported_is_the_hosts_own(claude, characters_per_token):
    claude.api.characters_per_token = characters_per_token
    with claude.session() as session:
        explore(claude, session, range(30))
        before = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()

    reported = [int(n.replace(",", "")) for n in re.findall(r"\d+,\d+", session.notices[0])]
    counted = [claude.api.tokens(request.body) for request in (before, after)]
    assert reported == pytest.approx(counted, rel=0.15)


@pytest.mark.parametrize("seconds_per_block", [0, 0.3])
def test_calls_of_one_response_keep_their_results_when_some_are_cut(claude, seconds_per_block):
    claude.env |= {"CTXJEV_KEEP": "0.05", "CTXJEV_PIN": "Agent, Ba*"}
    calls = [call("Bash", command=f"seq {n} 500") for n in range(5)]
    for n in (1, 3):
        calls[n] = call("Write", file_path=str(claude.project / f"{n}.py"), content=module(n, 100))
    with claude.session() as session:
        claude.api.seconds_per_block = seconds_per_block
        session.say("Write these.", ["Writing two.", *calls])
        claude.api.seconds_per_block = 0
        explore(claude, session)
        session.say("/compact")
        live = session.next_request()
    with claude.session("--resume", session.id) as session:
        resumed = session.next_request()

    for request in (live, resumed):
        assert_paired(request)
        whole = [each in blocks(request, "tool_use") for each in calls]
        assert not any(output_id(request, each) for each in calls[::2])
        assert whole == [True, False, True, False, True]


def test_a_bulky_write_is_shortened_with_no_marker_in_its_arguments(claude):
    files = [str(claude.project / f"new_{n}.py") for n in range(12)]
    writes = [call("Write", file_path=file, content=module(n)) for n, file in enumerate(files)]
    with claude.session() as session:
        session.say(RULE, *one_by_one(writes))
        before = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert history_size(after) < 0.6 * history_size(before)
    assert all(f"new_{n}.py" in after for n in range(12))
    assert "ctxjev" not in json.dumps([block["input"] for block in blocks(after, "tool_use")])


def test_a_shortened_file_can_be_read_again_in_full_and_edited(claude):
    with claude.session() as session:
        calls = explore(claude, session)
        original = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()
        shortened = next(each for each in calls if output_id(after, each))
        again = call("Read", **shortened["input"])
        edit = call("Edit", **shortened["input"], old_string="billing", new_string="payments")
        session.say("Rename it.", [again], [edit])

    assert result_of(claude.api.turns[-1], again) == result_of(original, shortened)
    assert "updated" in result_of(claude.api.turns[-1], edit)


@pytest.mark.parametrize("arguments", [[], ["--fork-session"]])
def test_a_resumed_session_is_still_compacted(claude, arguments):
    with claude.session() as session:
        calls = explore(claude, session)
        session.say("/compact")
        live = session.next_request()
    with claude.session("--resume", session.id, *arguments) as session:
        resumed = session.next_request()

    assert any(output_id(resumed, each) for each in calls)
    assert [result_of(resumed, each) for each in calls] == [result_of(live, each) for each in calls]
    assert history_size(resumed) < 1.1 * history_size(live)


def test_a_prompt_that_is_too_long_is_compacted_and_sent_again(claude):
    claude.api.context_window = 80_000
    with claude.session() as session:
        explore(claude, session, range(24))

    assert session.compactions
    assert not claude.api.summaries
    assert RULE in claude.api.turns[-1]


def test_a_subagent_is_compacted_apart_from_the_main_conversation(claude):
    claude.env |= SMALL_WINDOW
    task = call("Agent", description="Survey", prompt="SURVEY TASK", run_in_background=False)
    calls = reads(claude, range(20))
    with claude.session() as session:
        session.say(RULE, [task], *one_by_one(calls), ["Surveyed."], ["Done."])
        subagent = claude.api.turns[-2]
        status = session.say("/ctxjev:status")

    assert not claude.api.summaries
    assert any(line.startswith("In a subagent: Compacted") for line in session.notices)
    assert "SURVEY TASK" in subagent
    assert any(output_id(subagent, each) for each in calls)
    assert "No compaction yet" in status
    assert "Last compaction of a subagent" in status
