"""The recall tool gives every cut back."""

import base64
import os
import re
import time

import pytest

from tests.hosts.anthropic_server import blocks, call, result_of
from tests.hosts.client import DEADLINE_SECONDS
from tests.hosts.scenes import RECALL, SMALL_WINDOW, explore, one_by_one, output_id, reads, recall
from tests.plugin.sources import module, png


def compacted(claude, session, functions=60):
    """The id of a cut, and the text that the model first read."""
    [cut] = reads(claude, [40], functions)
    session.say("Read this.", ["Reading.", cut])
    original = result_of(claude.api.turns[-1], cut)
    explore(claude, session)
    session.say("/compact")
    return output_id(session.next_request(), cut), original


def test_a_cut_comes_back_after_more_compactions_a_resume_a_fork_and_a_summary(claude):
    with claude.session() as session:
        cut_id, original = compacted(claude, session)
        assert recall(session, id=cut_id) == original
        explore(claude, session, range(50, 80))
        session.say("/compact")
        assert recall(session, id=cut_id) == original
    with claude.session("--resume", session.id) as session:
        assert recall(session, id=cut_id) == original
    assert not claude.api.summaries
    claude.env["CTXJEV_MODE"] = "digest"
    with claude.session("--resume", session.id, "--fork-session") as session:
        assert recall(session, id=cut_id) == original
        session.say("/compact")
        assert recall(session, id=cut_id) == original
    assert claude.api.summaries


def test_a_long_cut_is_paged_and_searchable(claude):
    with claude.session() as session:
        cut_id, original = compacted(claude, session, functions=130)
        pages = [recall(session, id=cut_id, page=page) for page in (1, 2)]
        found = recall(session, id=cut_id, grep="-77 is over")
        lines = recall(session, id=cut_id, lines="3:4")
        missing = recall(session, id="c" + "0" * 18)

    assert (
        "".join(re.sub(r"\n\[page \d of 2\].*", "", page, flags=re.S) for page in pages) == original
    )
    assert len(found.splitlines()) == 1
    assert "-77 is over" in found
    assert lines.startswith("\n".join(original.splitlines()[2:4]))
    assert "there is no cut" in missing


def test_a_cut_image_comes_back_as_an_image(claude):
    claude.env["CTXJEV_KEEP"] = "0.01"
    (picture := claude.project / "screen.png").write_bytes(png(900))
    look = call("Read", file_path=str(picture))
    with claude.session() as session:
        session.say("Look.", ["Looking.", look])
        explore(claude, session)
        session.say("/compact")
        [cut_id] = re.findall(r"image\S* (c\d+)", result_of(session.next_request(), look))
        recall(session, id=cut_id)

    parts = blocks(claude.api.turns[-1], "tool_result")[-1]["content"]
    [image] = [part for part in parts if part["type"] == "image"]
    assert base64.b64decode(image["source"]["data"]) == picture.read_bytes()


def test_a_sweep_spares_the_cuts_that_only_a_fork_still_names(claude):
    with claude.session() as parent:
        cut_id, original = compacted(claude, parent)
    with claude.session("--resume", parent.id, "--fork-session") as fork:
        fork.next_request()
    claude.transcript(parent).unlink()
    (orphan := claude.state / "cuts" / f"c{'1' * 18}.txt").write_text("named by nothing")
    for path in claude.state.rglob("*"):
        os.utime(path, (0, 0))
    with claude.session() as session:
        session.say("Hello.")
        session.say("/compact")
        deadline = time.monotonic() + 30  # the sweep runs in the background
        while orphan.exists() and time.monotonic() < deadline:
            time.sleep(0.05)

        assert not orphan.exists()
        assert recall(session, id=cut_id) == original


def search(session, number):
    """Whether one query finds a function of the module with this number."""
    name = module(number).split("def ")[31].partition("(")[0]
    return f"def {name}(" in recall(session, query=name)


def summarize(claude, *arguments, numbers):
    claude.env["CTXJEV_MODE"] = "digest"
    with claude.session(*arguments) as session:
        explore(claude, session, numbers)
        session.say("/compact")
    del claude.env["CTXJEV_MODE"]
    return session


def test_a_search_covers_what_went_before_each_summary_and_goes_with_a_fork(claude):
    with claude.session() as parent:
        explore(claude, parent)
        parent.say("/compact")
        assert search(parent, 2)
    summarize(claude, "--resume", parent.id, numbers=[20])
    with claude.session("--resume", parent.id) as parent:
        assert "recall tool a query" in parent.next_request()
        assert search(parent, 3) and search(parent, 20)
        explore(claude, parent, range(30, 46))
        parent.say("/compact")
    with claude.session("--resume", parent.id, "--fork-session") as fork:
        fork.next_request()
    summarize(claude, "--resume", parent.id, numbers=[50])

    with claude.session("--resume", fork.id) as fork:
        assert [search(fork, number) for number in (4, 20, 31, 50)] == [True, True, True, False]
    with claude.session("--resume", parent.id, "--fork-session") as later:
        assert search(later, 5) and search(later, 50)
    with claude.session() as other:
        assert not search(other, 5)
    assert "module_6.py" in claude.execute("ctxjev", "search", "6-30 is over", fork.id).stdout


@pytest.mark.parametrize("model", [[], ["--model=claude-sonnet-4-5"]], ids=["default", "older"])
def test_a_fork_can_search_after_a_summary_in_the_middle_of_a_turn(claude, model):
    claude.env |= SMALL_WINDOW | {"CTXJEV_MODE": "digest"}
    with claude.session(*model) as parent:
        explore(claude, parent, range(20))
    assert claude.api.summaries

    with claude.session(*model, "--resume", parent.id, "--fork-session") as fork:
        assert search(fork, 1)


@pytest.mark.parametrize("mode", ["replace", "digest"])
def test_a_subagent_searches_its_own_losses_alone(claude, mode):
    claude.env |= SMALL_WINDOW | {"CTXJEV_MODE": mode}
    task = call("Agent", description="Survey", prompt="Survey.", run_in_background=False)
    own, others = call(RECALL, query="1-30 is over"), call(RECALL, query="51-30 is over")
    with claude.session() as session:
        explore(claude, session, range(50, 58))
        session.say("/compact")
        script = one_by_one(reads(claude, range(20)))
        session.say("Delegate.", [task], *script, [own, others], ["Surveyed."], ["Done."])
        subagent = claude.api.turns[-2]
        assert search(session, 51) and not search(session, 1)

    assert "module_1.py" in result_of(subagent, own)
    assert "module_51.py" not in result_of(subagent, others)


def wait_for_the_server(claude):
    """Claude Code defers the tools of a server that connects after the first request."""
    log, deadline = claude.folder / "debug.log", time.monotonic() + DEADLINE_SECONDS
    while not (log.exists() and b"Connection established" in log.read_bytes()):
        assert time.monotonic() < deadline, "the MCP server did not connect"
        time.sleep(0.1)


def test_the_plugin_and_the_mcp_server_work_together(claude):
    claude.run("mcp", "add", "ctxjev", "--", "ctxjev-mcp")
    with claude.session() as session:
        wait_for_the_server(claude)
        cut_id, original = compacted(claude, session)
        assert recall(session, id=cut_id) == original
        assert search(session, 2)

    listed = {tool["name"]: tool for tool in claude.api.turns[-1].body["tools"]}
    assert not listed[RECALL].get("defer_loading")
    assert "already has an MCP server" not in (claude.folder / "debug.log").read_text()
    assert claude.execute("ctxjev", "recall", cut_id).stdout == original


@pytest.mark.parametrize("mods", [False])
def test_without_the_mod_the_mcp_server_searches_the_session_that_calls_it(claude):
    claude.run("mcp", "add", "ctxjev", "--", "ctxjev-mcp")
    first = summarize(claude, numbers=[1])
    summarize(claude, numbers=[2])

    with claude.session("--allowedTools=mcp__ctxjev", "--resume", first.id) as session:
        assert search(session, 1) and not search(session, 2)
