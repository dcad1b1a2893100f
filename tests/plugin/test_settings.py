import json

import pytest

from ctxjev_plugin.settings import load_settings
from scripts.build_zipapp import ROOT


def test_the_manifest_states_the_engines_defaults():
    manifest = json.loads((ROOT / "plugins/claude-code/.claude-plugin/plugin.json").read_text())
    defaults = {name: field.get("default", "") for name, field in manifest["userConfig"].items()}

    assert load_settings(defaults) == load_settings({})


def test_a_variable_beats_an_option_which_beats_the_default(monkeypatch):
    assert load_settings({}).preserve_limit == 0
    monkeypatch.setenv("CLAUDE_PLUGIN_OPTION_PRESERVE_LIMIT", "7")
    assert load_settings({}).preserve_limit == 7
    assert load_settings({"preserve_limit": 8}).preserve_limit == 8
    monkeypatch.setenv("CTXJEV_PRESERVE_LIMIT", "50")
    assert load_settings({"preserve_limit": 8}).preserve_limit == 50


@pytest.mark.parametrize("value", ["nan", "inf", "-1", "1e9", "five", "", "${UNSET}"])
def test_nonsense_is_the_default(value):
    names = ["mode", "scorer", "keep", "keep_rounds", "fold", "min_reduction", "preserve_limit"]

    assert load_settings(dict.fromkeys(names, value)) == load_settings({})


def test_a_key_alone_does_not_choose_jev(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "dummy")

    assert load_settings({}).scorer == "reuse"


def test_the_state_folder_is_never_relative_to_the_project(home, monkeypatch):
    assert load_settings({}).state_dir == home / ".claude/ctxjev"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert load_settings({}).state_dir == home / "work/ctxjev"
    for chosen in ("~/state", "state", str(home / "state")):
        assert load_settings({"state_dir": chosen}).state_dir == home / "state"
