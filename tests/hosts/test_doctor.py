"""`ctxjev doctor` on plugins that the real clients installed."""

import json
import shutil

import pytest


def doctor(client, subject):
    """The details of what it found, by status."""
    report = client.execute("sh", "-c", "ctxjev doctor --json || true").stdout
    return {f["status"]: f["detail"] for f in json.loads(report) if f["subject"] == subject}


def test_it_follows_the_claude_code_plugin_through_its_faults(claude):
    subject = "Claude Code plugin"
    assert doctor(claude, "Claude Code").keys() == {"ok"}
    assert "engine runs" in doctor(claude, subject)["ok"]

    next(claude.config.glob("plugins/cache/*/*/*/engine/ctxjev.pyz")).write_text("damaged")
    assert "engine failed" in doctor(claude, subject)["problem"]
    shutil.rmtree(claude.plugin.parents[1])
    assert "is gone" in doctor(claude, subject)["problem"]
    claude.run("plugin", "disable", "ctxjev@ctxjev-plugins")
    assert "disabled" in doctor(claude, subject)["problem"]


@pytest.mark.parametrize("plain_codex", [None], indirect=True)
def test_it_says_that_the_codex_hook_must_be_trusted(codex):
    found = doctor(codex, "Codex plugin")

    assert "engine runs" in found["ok"]
    assert "not trusted" in found["problem"]
