"""`ctxjev compact` and `ctxjev recall`."""

import gzip
import json
import re
import shlex

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core import compact_messages
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError, RecallError
from ctxjev_core.transcripts import load_transcript
from tests.histories import (
    ROLLOUT_NAME,
    Reply,
    Tool,
    anthropic,
    calls_in,
    claude_code_log,
    codex_rollout,
    jsonl,
    lines,
    png,
    read,
    session,
)
from tests.invariants import violations

MESSAGES = anthropic(session(Reply("Reading.", read("a.py", lines("a"), image=png()))))


def ctxjev(*arguments, stdin=None):
    run = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert run.exit_code == 0, run.stderr
    return run


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.fixture
def history(tmp_path):
    return saved(tmp_path / "my [histöry]/a b.json", json.dumps(MESSAGES).encode())


@pytest.fixture
def cut_ids(history):
    """The ids of the text and of the image of `a.py`."""
    report = json.loads(ctxjev("compact", history, "--keep", 0, "--json").stdout)
    return next(row["cutIds"][:2] for row in report["decisions"] if row["cutIds"])


def test_messages_go_to_stdout_the_report_to_stderr_and_cuts_to_the_archive(history):
    run = ctxjev("compact", history)

    assert not list(violations(MESSAGES, json.loads(run.stdout), Archive().recall))
    assert re.match(r"[\d,]+ → [\d,]+ tokens \(\d+% smaller\)", run.stderr)
    assert ctxjev("recall", re.search(r"ctxjev recall (c\d+)", run.stderr)[1]).stdout_bytes


def test_a_dash_is_stdin(history):
    piped = ctxjev("compact", "-", stdin=history.read_bytes())

    assert piped.stdout == ctxjev("compact", history).stdout


def test_the_json_report_holds_the_messages_unless_they_go_to_a_file(history, tmp_path):
    out = tmp_path / "new/out.json"

    inline = json.loads(ctxjev("compact", history, "--target-tokens", 3000, "--json").stdout)
    apart = ctxjev("compact", history, "--target-tokens", 3000, "--json", "--out", out)

    assert inline["tokensAfter"] <= inline["targetTokens"] == 3000
    assert inline["messages"] == json.loads(out.read_bytes())
    assert "messages" not in json.loads(apart.stdout)


def test_a_dry_run_lists_every_decision_and_writes_nothing(history, tmp_path, state_dir):
    run = ctxjev("compact", history, "--dry-run", "--pin", "call_3", "--out", tmp_path / "out")

    assert all(f"tool:{name} " in run.stderr for name in calls_in(MESSAGES))
    assert re.search(r"tool:call_3 +keep .* pinned", run.stderr)
    assert not (run.stdout or state_dir.exists() or (tmp_path / "out").exists())


@pytest.mark.parametrize(
    ("name", "render", "host"),
    [
        ("it's here/a.jsonl", claude_code_log, "claude"),
        (f"sessions/{ROLLOUT_NAME}", codex_rollout, "codex"),
    ],
)
def test_a_session_log_becomes_a_new_session_beside_it(name, render, host, tmp_path):
    data = jsonl(render(session()))
    log = saved(tmp_path / name, data)

    run = ctxjev("compact", log)

    (copy,) = set(log.parent.iterdir()) - {log}
    command = shlex.split(run.stderr.partition("Resume with: ")[2])
    assert command[0] == host
    assert command[-1] in str(copy)
    assert log.read_bytes() == data
    original, compacted = (load_transcript(path).messages for path in (log, copy))
    assert compacted != original
    assert not list(violations(original, compacted, Archive().recall))


def test_a_session_with_nothing_to_cut_is_not_copied(tmp_path):
    log = saved(tmp_path / "a.jsonl", jsonl(claude_code_log(session())))

    assert "Nothing was changed" in ctxjev("compact", log, "--keep", 1).stderr
    assert list(tmp_path.iterdir()) == [log]


@pytest.mark.parametrize("command", ["compact", "analyze", "prune"])
def test_the_report_mentions_a_torn_last_line(command, tmp_path):
    log = saved(tmp_path / "a.jsonl", jsonl(claude_code_log(session()))[:-9])

    assert "the last, is incomplete" in ctxjev(command, log).output


def test_a_history_with_nothing_to_cut_comes_back_with_a_note():
    messages = anthropic(["Hi.", Reply("Hello.")])

    run = ctxjev("compact", "-", stdin=json.dumps(messages))

    assert json.loads(run.stdout) == messages
    assert "Note: this history has no tool calls" in run.stderr


@pytest.mark.parametrize("flag", ["--out", "--html"])
@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("other.jsonl", jsonl(claude_code_log(session())), "is a Claude Code session"),
        ("other.html", jsonl(codex_rollout(session()))[:-9], "is a Codex session"),
        ("other.jsonl.gz", gzip.compress(jsonl(codex_rollout(session()))), "is a Codex session"),
        ("notes.md", b"My notes", "exists and is not"),
    ],
    ids=range(4),
)
def test_an_output_never_replaces_a_session_or_an_unlike_file(
    flag, name, data, cause, history, tmp_path, state_dir
):
    (tmp_path / "link").symlink_to(saved(tmp_path / name, data))

    with pytest.raises(OptionError, match=cause):
        ctxjev("compact", history, flag, tmp_path / "link")

    assert (tmp_path / name).read_bytes() == data
    assert not state_dir.exists()


def test_an_earlier_copy_can_be_replaced_until_it_has_been_resumed(tmp_path):
    log, out = saved(tmp_path / "a.jsonl", jsonl(claude_code_log(session()))), tmp_path / "b.jsonl"

    assert "was replaced" not in ctxjev("compact", log, "--out", out).stderr
    assert "was replaced" in ctxjev("compact", log, "--out", out).stderr
    saved(out, out.read_bytes() + jsonl(claude_code_log(["More."], prefix="more")))
    with pytest.raises(OptionError, match="never overwritten"):
        ctxjev("compact", log, "--out", out)


def test_a_rollout_that_codex_cannot_find_comes_with_a_hint(tmp_path):
    log = saved(tmp_path / ROLLOUT_NAME, jsonl(codex_rollout(session())))

    report = ctxjev("compact", log).stderr

    assert "move it under Codex's sessions folder" in report
    assert "Resume with: codex resume" in report


@pytest.mark.parametrize("command", ["compact", "prune"])
@pytest.mark.parametrize("alias", ["same", "roundabout", "symlink_to", "hardlink_to"])
def test_out_cannot_be_the_input_under_any_name(command, alias, history, tmp_path):
    names = {"same": history, "roundabout": history.parent / "missing/.." / history.name}
    out = names.get(alias, tmp_path / "link")
    if alias not in names:
        getattr(out, alias)(history)

    with pytest.raises(OptionError, match="never overwritten"):
        ctxjev(command, history, "--out", out)
    assert json.loads(history.read_bytes()) == MESSAGES


@pytest.mark.parametrize("flags", [["compact"], ["compact", "--dry-run"], ["analyze"], ["prune"]])
def test_history_text_cannot_drive_the_terminal(flags, tmp_path):
    text = "\x1b[2J\x1b]0;title\x07\x9b\r\u202e\u200f\u061c[/bold][link=x]"
    tool = Tool(text, {"file_path": text}, text + lines("a", 300), id=text)
    path = saved(tmp_path / "a.json", json.dumps(anthropic(session(text, Reply(tool)))).encode())

    out = [] if flags == ["analyze"] else ["--out", tmp_path / "out"]
    run = ctxjev(*flags, path, *out)

    assert run.output.replace("\n", "").isprintable()
    assert flags == ["prune"] or "]0;title" in run.output


def test_recall_prints_the_original_exactly(cut_ids):
    assert [ctxjev("recall", name).stdout_bytes for name in cut_ids] == [lines("a").encode(), png()]


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        (["--lines", "2:3"], "{1}\n{2}\n"),
        (["--lines", "60:"], "{59}\n"),
        (["--lines", "5"], "{4}\n"),
        (["--grep", "A_ITEM_7 "], "8:{7}\n"),
        (["--grep", "a(1", "--lines", ":11"], "2:{1}\n11:{10}\n"),
    ],
)
def test_recall_prints_part_of_a_cut(flags, shown, cut_ids):
    assert ctxjev("recall", cut_ids[0], *flags).stdout == shown.format(*lines("a").split("\n"))


@pytest.mark.parametrize("lines", ["3:2", "0:2", "a:b", "-1"])
def test_recall_refuses_a_bad_range(lines, cut_ids):
    with pytest.raises(OptionError, match="lines"):
        ctxjev("recall", cut_ids[0], "--lines", lines)


def test_recall_says_where_it_looked(cut_ids, tmp_path):
    with pytest.raises(RecallError, match=re.escape(f"no cut {cut_ids[0]} in {tmp_path}")):
        ctxjev("recall", cut_ids[0], "--archive", tmp_path)


@pytest.mark.parametrize("render", [claude_code_log, codex_rollout])
def test_with_fold_old_conversation_goes_too_and_the_copy_is_what_the_report_says(render, tmp_path):
    turns = (
        (f"Look at part {n}.", Reply(read(f"{n}.py", lines(f"p{n}"))), Reply(lines(f"said{n}")))
        for n in range(30)
    )
    log = saved(tmp_path / "a.jsonl", jsonl(render([step for turn in turns for step in turn])))
    plain, folded = (
        json.loads(ctxjev("compact", log, "--target-tokens", 12_000, "--json", *flags).stdout)
        for flags in ([], ["--fold"])
    )

    assert (plain["overBudget"], folded["overBudget"]) == (True, False)
    copy = load_transcript(folded["out"]).messages
    assert compact_messages(copy, keep=1).tokens_before == folded["tokensAfter"]
    assert "was folded" in ctxjev("compact", log, "--target-tokens", 12_000, "--fold").stderr


def test_a_result_that_was_shortened_earlier_is_not_called_whole(history):
    first = ctxjev("compact", history)
    second = ctxjev("compact", "-", "--keep", 1, stdin=first.stdout)

    counts = [re.search(r"(\d+) whole, (\d+) shortened", run.stderr) for run in (first, second)]
    assert counts[0].groups() == counts[1].groups()
    assert int(counts[1][2])


def test_a_pin_can_be_a_glob(history):
    report = json.loads(ctxjev("compact", history, "--keep", 0, "--pin", "Re*", "--json").stdout)

    assert {row["action"] for row in report["decisions"] if row["toolName"] == "Read"} == {"keep"}


def test_a_pin_that_matches_no_call_is_an_error(history):
    with pytest.raises(OptionError, match="--pin Reed is not"):
        ctxjev("compact", history, "--pin", "Read", "--pin", "Reed")


def test_a_report_that_is_over_the_target_offers_fold_unless_it_was_given(history):
    plain, folded = (
        ctxjev("compact", history, "--target-tokens", 1, "--dry-run", *flags).stderr
        for flags in ([], ["--fold"])
    )

    assert re.search("Over the target by .* --fold", plain)
    assert "Over the target by" in folded and "--fold" not in folded


def test_the_totals_tell_text_from_what_is_in_no_entry():
    tools = [{"name": "Read", "description": lines("manual"), "input_schema": {}}]
    body = {"tools": tools, "messages": MESSAGES}
    result = compact_messages(body)
    text = sum(each.tokens_before for each in result.decisions if each.role != "tool")
    rest = result.tokens_before - sum(each.tokens_before for each in result.decisions)

    report = ctxjev("compact", "-", stdin=json.dumps(body)).stderr

    assert re.search(rf"^text +{text:,} ", report, re.MULTILINE)
    assert re.search(rf"^thinking, attachments and the rest +{rest:,} ", report, re.MULTILINE)
