"""`ctxjev doctor`. tests/hosts runs it on what the real clients install."""

import json
import os

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core.files import claude_home, codex_home
from tests.histories import ROLLOUT_NAME, codex_record, codex_rollout, jsonl, session


@pytest.fixture(autouse=True)
def nothing_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def findings(status):
    run = CliRunner().invoke(cli, ["doctor", "--json"], catch_exceptions=False)
    found = json.loads(run.stdout)
    assert run.exit_code == any(each["status"] == "problem" for each in found)
    return {each["subject"]: each["detail"] for each in found if each["status"] == status}


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def test_what_is_optional_and_absent_is_no_problem_and_nothing_is_left_behind(state_dir):
    assert not findings("problem")
    assert findings("absent").keys() >= {"Claude Code plugin", "Codex plugin", "Sessions", "Jev"}
    assert findings("absent")["Codex"] == "codex is not on PATH"
    assert "ctxjev-cli" in findings("ok")["Packages"]
    assert not list(state_dir.parent.iterdir())


def test_an_archive_that_cannot_be_written_comes_with_its_remedy(state_dir):
    state_dir.write_text("a file")

    run = CliRunner().invoke(cli, ["doctor"])

    assert run.exit_code == 1
    assert "problem  Archive: cannot write" in run.stdout
    assert "→ set CTXJEV_STATE_DIR" in run.stdout


def test_it_reads_the_latest_session(tmp_path):
    records = codex_rollout(session(), cwd=str(tmp_path))
    log = saved(codex_home() / "sessions" / ROLLOUT_NAME, jsonl(records))
    assert "can be read" in findings("ok")["Sessions"]

    saved(log, jsonl([*records, codex_record("response_item") | {"payload": 7}]))
    assert "is not a valid record" in findings("problem")["Sessions"]


@pytest.mark.skipif(os.name == "nt", reason="a shell script stands in for the client")
def test_a_claude_code_that_is_too_old_for_the_plugin_is_a_problem(tmp_path):
    saved(tmp_path / "claude", b"#!/bin/sh\necho '2.1.99 (Claude Code)'").chmod(0o755)

    assert findings("problem") == {"Claude Code": "2.1.99 lets no plugin replace its summary"}


def test_damaged_settings_are_named():
    toml = saved(codex_home() / "config.toml", b"[")
    saved(claude_home() / "plugins/installed_plugins.json", b"[]")

    problems = findings("problem")

    assert problems.keys() == {"Claude Code plugin", "Codex plugin"}
    assert str(toml) in problems["Codex plugin"]
