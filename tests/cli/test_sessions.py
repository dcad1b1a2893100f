"""Finding a session with no path: the latest, by id, and `ctxjev sessions`."""

import gzip
import json
import os
import re
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core.errors import OptionError, StorageError
from ctxjev_core.evaluation.runs import distinct_runs, logs_under
from ctxjev_core.transcripts.sessions import latest_session, session_folders
from tests.histories import claude_code_log, codex_rollout, jsonl, session

FIRST, SECOND, THIRD = (
    f"{start}-0000-4000-8000-000000000000" for start in ("aaaa1111", "aaaa2222", "bbbb3333")
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "my 📦/src").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "my 📦")
    return Path.cwd()


def saved(path, records, hours):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jsonl(records))
    os.utime(path, (time.time() - hours * 3600,) * 2)
    return path


def claude(name, folder, hours=1, request="Fix it.", **fields):
    dashed = re.sub("[^A-Za-z0-9]", "-", str(folder).replace("📦", "--"))
    dashed = dashed if len(dashed) <= 200 else f"{dashed[:200]}-1a2b3c"
    script = ["<local-command-stdout>ok</local-command-stdout>", request, *session()[1:]]
    records = [{"cwd": str(folder), **record, **fields} for record in claude_code_log(script)]
    return saved(session_folders()[0] / dashed / f"{name}.jsonl", records, hours)


def codex(name, folder, hours=1, **meta):
    path = session_folders()[1] / f"2026/01/02/rollout-2026-01-02T03-04-05-{name}.jsonl"
    script = ["Port it.", *session()[1:]]
    return saved(path, codex_rollout(script, session_id=name, cwd=str(folder), **meta), hours)


def ctxjev(*arguments):
    run = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert run.exit_code == 0, run.stderr
    return run


def taken(*arguments):
    return re.match(r"Session (\S+)", ctxjev(*arguments).stderr)[1]


def listed(*flags):
    return [row["id"] for row in json.loads(ctxjev("sessions", "--json", *flags).stdout)]


@pytest.mark.parametrize("command", ["compact", "analyze", "prune"])
def test_with_no_argument_it_takes_the_projects_latest_session(command, project):
    claude(FIRST, project, hours=3)
    codex(SECOND, project, hours=2)
    codex(THIRD, project.parent, hours=1)

    assert taken(command) == taken(command, "latest") == SECOND
    assert taken(command, project.parent) == THIRD


def test_a_copy_is_the_latest_session_only_once_it_has_been_resumed(project):
    claude(FIRST, project)
    copy = Path(json.loads(ctxjev("compact", "--json").stdout)["out"])

    assert taken("analyze") == FIRST
    assert latest_session(project, unused_copies=True).path == copy
    with copy.open("ab") as file:
        file.write(jsonl(claude_code_log(["More."], prefix="more")))
    assert taken("analyze") == copy.stem


def test_in_a_subfolder_it_looks_up_to_the_top_of_the_repository(project, monkeypatch):
    claude(FIRST, project)
    monkeypatch.chdir("src")

    with pytest.raises(StorageError, match="has no Claude Code or Codex session"):
        ctxjev("compact")
    (project / ".git").mkdir()
    assert taken("analyze") == FIRST


def test_an_id_or_its_start_names_a_session_of_any_project(project):
    claude(FIRST, project)
    codex(SECOND, project.parent)
    claude(THIRD, project.parent)

    assert [taken("analyze", name) for name in (FIRST, "aaaa", "AAAA2", "bb")] == [
        FIRST,
        FIRST,
        SECOND,
        THIRD,
    ]


def test_a_start_that_fits_two_sessions_or_none_is_an_error(project):
    claude(FIRST, project)
    codex(SECOND, project)

    with pytest.raises(OptionError, match=f"2 sessions .* {FIRST}, {SECOND}"):
        ctxjev("compact", "aaaa")
    with pytest.raises(StorageError, match="neither a file nor a session's id"):
        ctxjev("compact", "cccc")


def test_a_file_wins_over_an_id(project):
    claude(FIRST, project)
    Path("aaaa").write_bytes(jsonl(codex_rollout(session())))

    assert json.loads(ctxjev("compact", "aaaa", "--dry-run", "--json").stdout)["format"] == "Codex"


def test_the_list_gives_age_size_and_first_request_newest_first(project):
    size = claude(FIRST, project, hours=50, request="Fix\n\x1b[2Jit.").stat().st_size
    codex(SECOND, project, hours=2.5)

    rows = [re.split(" {2,}", line) for line in ctxjev("sessions").stdout.splitlines()[1:]]

    assert rows[0][:3] + rows[0][4:] == ["aaaa2222", "Codex", "2 h", "Port it."]
    assert rows[1] == [
        "aaaa1111",
        "Claude Code",
        "2 d",
        f"{size / 1000:.1f} kB",
        "Fix \ufffd[2Jit.",
    ]


def test_the_list_of_every_projects_sessions_names_each_ones_project(project, tmp_path):
    claude(FIRST, project, hours=2)
    codex(SECOND, tmp_path / "shop\x1b[2J")

    rows = [re.split(" {2,}", line) for line in ctxjev("sessions", "--all").stdout.splitlines()]
    listed = json.loads(ctxjev("sessions", "--all", "--json").stdout)

    assert [row[4] for row in rows] == ["project", "shop\ufffd[2J", "my 📦"]
    assert [each["project"] for each in listed] == [str(tmp_path / "shop\x1b[2J"), str(project)]


def test_the_listed_ids_are_long_enough_to_tell_sessions_apart(project):
    codex(FIRST, project)
    codex(FIRST.replace("-0000", "-0100"), project, hours=2)

    assert ctxjev("sessions", "--limit", 1).stdout.splitlines()[1].split()[0] == "aaaa1111-00"


def test_subagents_and_files_that_hold_no_conversation_are_not_sessions(project):
    log = claude(FIRST, project)
    claude("agent-1", project, isSidechain=True)
    codex(SECOND, project, source={"subagent": "review"})
    codex(THIRD, "\ud800\0")
    log.with_name("empty.jsonl").touch()
    log.with_name("folder.jsonl").mkdir()
    log.with_name("gone.jsonl").symlink_to("nowhere")
    log.with_name("title.jsonl").write_text('{"type": "summary"}\n')

    assert listed() == [FIRST]


@pytest.mark.parametrize(
    "names", [("商店", "给料"), ("a/b", "a-b"), ("x" * 200 + "a", "x" * 200 + "b")]
)
def test_projects_that_share_a_folder_name_do_not_share_sessions(names, project, monkeypatch):
    own, other = (project / name for name in names)
    own.mkdir(parents=True)
    monkeypatch.chdir(own)
    claude(FIRST, own, cwd=str(own / "src"))
    claude(SECOND, other, hours=2, cwd=str(other / "src"))

    assert (listed(), listed("--all")) == ([FIRST], [FIRST, SECOND])


def test_a_compressed_session_is_found_and_its_copy_is_one_that_codex_can_resume(project):
    log = codex(FIRST, project)
    log.with_name(f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()

    report = json.loads(ctxjev("compact", "--json").stdout)

    assert report["out"] == str(log).replace(FIRST, report["resume"].split()[-1])
    assert not report["notices"]


@pytest.mark.parametrize("host", [claude, codex])
def test_eval_leaves_out_the_copies(host, project):
    log = host(FIRST, project)
    ctxjev("compact", "--keep", 0)
    ctxjev("prune", "--no-protect-last-turn")

    logs = logs_under([log.parent])

    assert (len(logs), [path for path, _ in distinct_runs(logs)]) == (3, [log])
