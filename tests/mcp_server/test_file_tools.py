import json
import os
import re
from pathlib import Path

import mcp
import pytest

from ctxjev_core.errors import StorageError
from ctxjev_mcp.project import Project
from tests.histories import (
    ROLLOUT_NAME,
    SESSION_ID,
    Reply,
    anthropic,
    bash,
    calls_in,
    claude_code_log,
    codex_rollout,
    filler,
    jsonl,
    lines,
)
from tests.request_rules import assert_valid

SCRIPT = ["Fix it.", Reply(bash("make", lines("big", 300))), *filler(6), Reply("Done.")]
MESSAGES = json.dumps(anthropic(SCRIPT)).encode()
OUTSIDE = "is neither under"


def saved(path, data=MESSAGES):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def claude_session(home, folder):
    name = "".join(character if character.isalnum() else "-" for character in str(folder))
    return saved(home / ".claude/projects" / name / "one.jsonl", jsonl(claude_code_log(SCRIPT)))


def codex_session(home, folder):
    path = home / ".codex/sessions/2026/01" / folder.name / ROLLOUT_NAME
    return saved(path, jsonl(codex_rollout(SCRIPT, cwd=str(folder))))


def test_analyze_lists_the_largest_entries_a_page_at_a_time(server, project):
    saved(project / "logs/chat.json")

    first = server.reply("analyze_transcript", path="logs/chat.json", limit=2)
    second = server.reply("analyze_transcript", path="logs/chat.json", limit=1, offset=1)

    assert first["entries"][0]["excerpt"].startswith("Bash(make): big_item_0")
    assert second["entries"] == first["entries"][1:]
    assert (first["scorer"], first["savings"]["totalEntries"]) == ("local", 9)


def test_an_excerpt_is_masked_and_always_encodable(server, project):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    entry = {"id": "\ud83d", "role": "user", "content": f"\ud83d {secret}", "timestamp": 0}
    saved(project / "entries.json", json.dumps([entry]).encode())

    row = server.reply("analyze_transcript", path="entries.json")["entries"][0]

    assert (row["id"], row["excerpt"]) == ("\\ud83d", "\\ud83d [REDACTED]")


def test_compact_writes_a_new_copy_each_time_and_recall_gives_back_a_cut(server, project):
    original = saved(project / "run.json")

    replies = [server.reply("compact_transcript", path="run.json", keep=0.5) for _ in range(2)]

    outs = [Path(reply["out"]) for reply in replies]
    assert outs == [project / "run.compacted.json", project / "run.compacted-2.json"]
    assert original.read_bytes() == MESSAGES
    assert replies[0]["tokensAfter"] <= replies[0]["targetTokens"] < replies[0]["tokensBefore"]
    copy = json.loads(outs[0].read_bytes())
    assert_valid(copy)
    notes = {
        name: re.search(r"full output (c\d+)", call.output) for name, call in calls_in(copy).items()
    }
    name, cut = next((name, found[1]) for name, found in notes.items() if found)
    whole = calls_in(anthropic(SCRIPT))[name].output
    assert server.reply("recall", id=cut)["text"] == whole
    assert server.reply("recall", id=cut, lines="2:2")["text"] == whole.split("\n")[1]
    assert server.reply("recall", id=cut, grep="ITEM_7 ")["text"].startswith("8:")


def test_fold_meets_a_target_that_the_text_alone_would_pass(server, project):
    turns = ((f"Explain part {n}.", Reply(lines(f"said{n}"))) for n in range(30))
    saved(project / "talk.json", json.dumps(anthropic([s for t in turns for s in t])).encode())

    replies = [
        server.reply("compact_transcript", path="talk.json", targetTokens=12_000, fold=fold)
        for fold in (False, True)
    ]

    assert [reply["overBudget"] for reply in replies] == [True, False]


def test_nothing_is_written_when_nothing_is_cut(server, project):
    saved(project / "small/run.json")

    assert "out" not in server.reply("compact_transcript", path="small/run.json", keep=1)
    assert len(list((project / "small").iterdir())) == 1


@pytest.mark.parametrize(
    ("session", "host"), [(claude_session, "claude"), (codex_session, "codex")]
)
def test_the_projects_own_session_becomes_one_to_resume(server, home, project, session, host):
    path = session(home, project)

    reply = server.reply("compact_transcript", path=str(path))

    assert Path(reply["out"]).parent == path.parent
    assert reply["resume"].startswith(host)


def test_without_a_path_it_takes_the_projects_newest_session(server, home, project):
    own, other = codex_session(home, project), codex_session(home, home / "other")
    os.utime(own, (2**32, 2**32))
    os.utime(other, (2**33, 2**33))

    assert server.reply("analyze_transcript")["path"] == str(own)
    assert server.reply("compact_transcript")["path"] == str(own)
    assert server.reply("analyze_transcript", path=SESSION_ID[:8])["path"] == str(own)


@pytest.mark.parametrize("tool", ["analyze_transcript", "compact_transcript"])
def test_files_of_other_projects_are_refused_however_they_are_named(server, home, project, tool):
    outside = saved(home / "other/chat.json")
    (project / f"{tool}.json").symlink_to(outside)
    (project / f"{tool}-loop").symlink_to(f"{tool}-loop")
    paths = [
        f"{tool}-loop/../{tool}.json",
        outside,
        "../other/chat.json",
        "~/other/chat.json",
        "../other/missing.json",
        f"{tool}.json",
        saved(home / "my.project2/chat.json"),
        claude_session(home, home / "other"),
        codex_session(home, home / "other"),
    ]

    for path in paths:
        assert OUTSIDE in server.error(tool, path=str(path))


def test_a_session_of_a_project_with_a_like_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    records = [{**r, "cwd": str(tmp_path / "a_b")} for r in claude_code_log(SCRIPT)]
    log = saved(claude_session(tmp_path, tmp_path / "a_b"), jsonl(records))

    assert Project(tmp_path / "a_b").transcript(str(log)) == log
    with pytest.raises(StorageError, match=OUTSIDE):
        Project(tmp_path / "a.b").transcript(str(log))


def test_an_unknown_tool_is_an_error_of_the_protocol(server):
    with pytest.raises(mcp.MCPError, match="no tool 'compact'") as raised:
        server.error("compact")

    assert raised.value.code == -32602


def test_a_server_started_in_the_home_folder_does_not_reach_every_session(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / ".claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / ".codex"))

    for session in (claude_session, codex_session):
        with pytest.raises(StorageError, match=OUTSIDE):
            Project(tmp_path).transcript(str(session(tmp_path, tmp_path / "other")))


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("analyze_transcript", {"path": "missing.json"}, "not a file"),
        ("analyze_transcript", {"path": "."}, "not a file"),
        ("analyze_transcript", {"path": "x" * 4000}, "not a file"),
        ("analyze_transcript", {"path": "a\0b"}, "null character"),
        ("analyze_transcript", {"path": "notes.txt"}, "not valid JSON"),
        ("analyze_transcript", {"path": "good.json", "scorer": "jev"}, "--allow-jev-for-files"),
        ("compact_transcript", {"path": "good.json", "scorer": "jev"}, "--allow-jev-for-files"),
        ("compact_transcript", {"path": "good.json", "out": "notes.txt"}, "out"),
        ("compact_transcript", {"path": "good.json", "keep": 0.1, "targetTokens": 9}, "not both"),
        ("recall", {"id": "../notes.txt"}, "not a cut id"),
        ("recall", {"id": "c" + "0" * 18}, "no cut"),
    ],
)
def test_a_bad_call_is_named_and_the_next_is_served(server, project, tool, arguments, cause):
    saved(project / "notes.txt", b"hello")
    saved(project / "good.json")

    assert cause in server.error(tool, **arguments)
    assert server.reply("analyze_transcript", path="good.json", limit=0)["entries"] == []
