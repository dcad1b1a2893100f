"""When the built-in summary runs, a digest follows it and the status says why."""

import shutil

import pytest

from tests.hosts.anthropic_server import SUMMARY, call
from tests.hosts.scenes import (
    DIGEST,
    FINDING,
    RULE,
    SMALL_WINDOW,
    assert_summarized,
    explore,
    find_something,
    one_by_one,
    reads,
)


def test_a_reduction_under_the_minimum(claude):
    claude.env["CTXJEV_FOLD"] = "false"
    with claude.session() as session:
        find_something(claude, session)
        session.say("Here is the brief. " + "Words always stay. " * 4000)
        explore(claude, session, range(4), prompt="Look around.")
        session.say("/compact")

        assert_summarized(claude, session, "under the minimum of 25%")


def test_a_result_too_near_the_threshold(claude):
    claude.env |= SMALL_WINDOW | {"CTXJEV_MIN_REDUCTION": "0.05", "CTXJEV_FOLD": "false"}
    with claude.session() as session:
        find_something(claude, session)
        session.say("Here is the brief. " + "Words always stay. " * 7000)
        session.say("Look around.", *one_by_one(reads(claude, range(12), functions=30)))

        assert_summarized(claude, session, "too near")


def test_a_context_that_refills_at_once_is_summarized_and_the_turn_completes(claude):
    claude.env |= SMALL_WINDOW | {"CTXJEV_KEEP_ROUNDS": "1"}
    with claude.session() as session:
        session.say(RULE, *one_by_one(reads(claude, range(16), functions=260)))

    assert any("filled again" in line for line in session.notices)


def test_with_folding_off_words_are_summarized_in_the_end_and_replacement_resumes(claude):
    claude.env |= SMALL_WINDOW
    claude.run("plugin", "install", "ctxjev@ctxjev-plugins", "--config", "fold=false")
    with claude.session() as session:
        for turn in range(8):
            calls = reads(claude, range(10 * turn, 10 * turn + 10), functions=40)
            session.say(f"Part {turn}. " + "Words always stay. " * 900, *one_by_one(calls))

    kinds = "".join("r" if "no summary" in line else "s" for line in session.notices)
    assert len(kinds) == len(session.compactions)
    assert "rsr" in kinds


@pytest.mark.parametrize(
    ("mods", "mode", "reason"),
    [(True, "digest", "the mode is digest"), (False, "replace", "mods are off")],
)
def test_digest_mode_or_no_mods(claude, mode, reason):
    claude.env["CTXJEV_MODE"] = mode
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        session.say("/compact")

        assert_summarized(claude, session, reason)


def test_the_summary_can_be_asked_for_once(claude):
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        session.say("/compact Summarize only the payout")
        assert_summarized(claude, session, "you asked for it")
        explore(claude, session, range(20, 36))
        session.say("/compact only the payout")

    [summary] = claude.api.summaries
    assert "only the payout" in summary
    [_, line] = session.notices
    assert "Your text only guided what stays" in line


def test_an_archive_that_cannot_be_written(claude):
    claude.state.mkdir()
    (claude.state / "cuts").write_text("in the way")
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        session.say("/compact")

        assert_summarized(claude, session, "cannot write")


def test_an_engine_that_hangs(claude):
    mod = claude.plugin / "hooks/register.js"
    mod.write_text(mod.read_text().replace("TIMEOUT_MS = 40_000", "TIMEOUT_MS = 4_000"))
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        stall = claude.tools / "stall"
        stall.write_text('#!/bin/sh\n[ "$4" = compact ] && exec sleep 30\nexec python3 "$@"\n')
        stall.chmod(0o755)
    claude.env["CTXJEV_PYTHON"] = str(stall)
    with claude.session("--continue") as session:
        session.say("/compact")

        assert_summarized(claude, session, "did not finish")


def test_a_replacement_after_a_summary_adds_no_second_digest(claude):
    with claude.session() as session:
        find_something(claude, session)
        session.say("/compact")
        explore(claude, session, range(24))
        session.say("/compact")
        request = session.next_request()

    assert len(claude.api.summaries) == 1
    assert len(session.compactions) == 2
    assert request.count(DIGEST) <= 1


def test_a_digest_holds_only_what_came_since_the_last_compaction(claude):
    claude.env["CTXJEV_MODE"] = "digest"
    with claude.session() as session:
        find_something(claude, session)
        session.say("Anything else?", ["No."])
        session.say("/compact")
        session.say("Test.", [call("Bash", command="echo duplicate payout test PASSED")], ["Good."])
        session.say("Thanks.")
        session.say("/compact")
        request = session.next_request()

    assert "> Never touch migrations/." in request
    assert "duplicate payout test PASSED" in request
    assert FINDING not in request


@pytest.mark.parametrize("mods", [True, False])
def test_a_subagent_gets_its_own_digest(claude):
    claude.env |= SMALL_WINDOW | {"CTXJEV_MODE": "digest"}
    task = call("Agent", description="Survey", prompt="Survey the quota.", run_in_background=False)
    with claude.session() as session:
        find_something(claude, session)
        script = one_by_one(reads(claude, range(16)))
        session.say("Delegate.", [task], *script, ["Surveyed."], ["Done."])
        subagent, main = claude.api.turns[-2:]
        status = session.say("/ctxjev:status")

    assert DIGEST in subagent
    assert FINDING not in subagent
    assert DIGEST not in main
    assert "No compaction yet" in status
    assert "Last compaction of a subagent" in status


def leave_only(claude, *commands):
    """Leaves these commands, and no Python, on the client's PATH."""
    (claude.tools / "python3").unlink()
    for command in commands:
        (claude.tools / command).symlink_to(shutil.which(command))
    claude.env["PATH"] = str(claude.tools)


@pytest.mark.parametrize("mods", [True, False])
def test_with_no_python_it_says_so_once_and_the_host_compacts_as_usual(claude):
    leave_only(claude, "sh", "dirname", "mkdir")
    with claude.session() as session:
        for _ in range(2):
            explore(claude, session, range(4))
            session.say("/compact")
        assert SUMMARY in session.next_request()
        [line] = session.notices

        assert "no Python 3.9" in line
        assert "no Python 3.9" in session.say("/ctxjev:status")
    assert len(claude.api.summaries) == 2


def test_with_no_sh_as_on_windows_the_mod_finds_the_py_launcher(claude, python39):
    leave_only(claude)
    launcher = claude.tools / "py"
    launcher.write_text(f'#!/bin/sh\n[ "$1" = -3 ] && shift && exec "{python39}" "$@"\n')
    launcher.chmod(0o755)
    with claude.session() as session:
        explore(claude, session)
        session.say("/compact")

    assert session.compactions
    assert not claude.api.summaries
