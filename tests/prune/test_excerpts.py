import json

import pytest

from ctxjev_core import (
    estimate_tokens,
    messages_to_entries,
    parse_claude_code_transcript,
    resolve_claude_code_goal,
)
from ctxjev_core.errors import FormatError
from tests.histories import FORMATS, Reply, System, Tool, anthropic, bash, claude_code_log, jsonl


def content_of(tool):
    return messages_to_entries(anthropic(["Go.", Reply(tool)]))[1].content


def log(*script):
    return jsonl(claude_code_log(script)).decode()


def test_each_text_and_each_pair_is_an_entry_stamped_with_its_message():
    entries = messages_to_entries(anthropic(["Go.", Reply("On\n it.", bash("ls", "a\nb"))]))

    assert [(e.id, e.role, e.tool_name, e.timestamp, e.content) for e in entries] == [
        ("msg:0", "user", None, 0, "Go."),
        ("msg:1:0", "assistant", None, 1, "On it."),
        ("tool:call_0", "tool", "Bash", 1, "Bash(ls): a b"),
    ]
    parts = ("Bash", json.dumps({"command": "ls"}), "a\nb")
    assert entries[2].source_tokens == sum(map(estimate_tokens, parts))


@pytest.mark.parametrize("render", FORMATS)
def test_instructions_and_thinking_are_not_entries(render):
    script = ["Go.", System("Be brief."), Reply("Done.", thinking="Hmm.")]

    assert [entry.content for entry in messages_to_entries(render(script))] == ["Go.", "Done."]


def test_a_long_text_keeps_its_start():
    assert messages_to_entries(anthropic(["ab " * 300]))[0].content == ("ab " * 300)[:599] + "…"


def test_a_long_result_keeps_both_ends():
    whole = "Bash(ls): " + "-".join(map(str, range(400)))

    assert content_of(bash("ls", whole[10:])) == f"{whole[:360]} … {whole[-237:]}"


@pytest.mark.parametrize(
    ("tool", "expected"),
    [
        (bash("make", "boom", failed=True), "Bash(make) [error]: boom"),
        (Tool("Grep", {"pattern": "x", "path": "src", "command": ""}, "ok"), "Grep(x): ok"),
        (Tool("Sum", {"n": 1}, "ok"), 'Sum({"n": 1}): ok'),
        (bash("y " * 100, "ok"), f"Bash({('y ' * 100)[:159]}…): ok"),
    ],
)
def test_a_call_is_shown_by_its_most_telling_argument(tool, expected):
    assert content_of(tool) == expected


def test_a_secret_on_the_cut_is_masked_first():
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

    assert "ghp_" not in content_of(bash("env", f"{'x ' * 170}{secret} {'y ' * 300}"))


def test_a_claude_code_log_gives_its_entries_and_goal():
    text = log("Fix login.", Reply(bash("ls", "a")), "And tests.", Reply("Ok."), "Now docs.")

    assert parse_claude_code_transcript(text)[1].content == "Bash(ls): a"
    assert resolve_claude_code_goal(text) == "Fix login.\n\nNow docs."


def test_a_goal_that_was_set_outranks_later_instructions():
    command = "<command-name>/ctxjev:set-goal</command-name>\n<command-args>ship v2</command-args>"

    assert resolve_claude_code_goal(log("Fix login.", command, Reply("Ok."), "Go on.")) == "ship v2"


def test_another_format_is_not_taken_for_a_claude_code_log():
    with pytest.raises(FormatError, match="not a Claude Code"):
        parse_claude_code_transcript(json.dumps(anthropic(["Go."])))
