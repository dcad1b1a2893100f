"""Where Gemini CLI's requests are sent, and what becomes of its home. Nothing is started."""

import json
import os
import shutil
from pathlib import Path

import pytest

from ctxjev_proxy.hosts import gemini
from ctxjev_proxy.hosts.launch import Start

pytestmark = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
START = Start("gemini", [], "http://127.0.0.1:1", "http://127.0.0.1:1/mcp")
SETTINGS = '// Mine.\n{"ui": {"theme": "a//b"}, "mcpServers": {"mine": {}}}'
GATEWAY = "https://gateway.example"


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("GEMINI", "GOOGLE", "CODE_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    (tmp_path / ".gemini").mkdir()
    (tmp_path / ".gemini/settings.json").write_text(SETTINGS)
    return tmp_path / ".gemini"


def shown(launch):
    return Path(launch.environment["GEMINI_CLI_HOME"], ".gemini")


def upstreams():
    """By the variable that leads to each."""
    with gemini.launch(START) as launch:
        urls = {START.base_url + route.prefix: str(route.upstream) for route in launch.routes}
        return {name: urls[url] for name, url in launch.environment.items() if url in urls}


def save_by_renaming(path, text):
    path.with_suffix(".tmp").write_text(text)
    path.with_suffix(".tmp").replace(path)


def test_it_sees_the_users_home_with_one_more_server(home):
    (home / "GEMINI.md").write_text("Be brief.")

    with gemini.launch(START) as launch:
        settings = json.loads((shown(launch) / "settings.json").read_text())
        assert (shown(launch) / "GEMINI.md").read_text() == "Be brief."
        assert (shown(launch) / "tmp").resolve() == home.resolve() / "tmp"

    assert (settings["ui"], [*settings["mcpServers"]]) == (
        {"theme": "a//b"},
        ["mine", "ctxjev-proxy"],
    )
    assert (home / "settings.json").read_text() == SETTINGS


def test_what_it_saves_and_deletes_is_carried_back(home):
    for name in ("projects.json", "oauth_creds.json"):
        (home / name).write_text("old")

    with gemini.launch(START) as launch:
        save_by_renaming(shown(launch) / "projects.json", "new")
        (shown(launch) / "commands").mkdir()
        (shown(launch) / "commands/a.toml").write_text("made")
        (shown(launch) / "oauth_creds.json").unlink()
        (shown(launch).parent / ".agents").mkdir()

    assert (home / "projects.json").read_text() == "new"
    assert (home / "commands/a.toml").read_text() == "made"
    assert (home.parent / ".agents").is_dir()
    assert not (home / "oauth_creds.json").exists()


def test_a_changed_setting_is_carried_back_without_the_added_ones(home):
    with gemini.launch(START) as launch:
        path = shown(launch) / "settings.json"
        save_by_renaming(path, path.read_text().replace("a//b", "dark"))
        (home / "settings.json").write_text(SETTINGS.replace("mine", "renamed meanwhile"))

    assert json.loads((home / "settings.json").read_text()) == {
        "ui": {"theme": "dark"},
        "mcpServers": {"renamed meanwhile": {}},
    }
    assert (home / "settings.json.orig").read_text().startswith("// Mine.")


def test_what_a_killed_run_left_is_carried_back_by_the_next(home):
    with gemini.launch(START) as launch:
        pass
    (shown(launch) / "state.json").write_text("left")

    with gemini.launch(START):
        assert (home / "state.json").read_text() == "left"


def test_deleting_the_mirror_takes_nothing_from_the_home(home, state_dir):
    (home / "oauth_creds.json").write_text("kept")

    with gemini.launch(START):
        shutil.rmtree(state_dir)

    assert (home / "oauth_creds.json").read_text() == "kept"


@pytest.mark.parametrize(("rule", "url"), [("TRUST_FOLDER", GATEWAY), ("DO_NOT_TRUST", None)])
def test_only_a_trusted_folder_can_say_where_the_key_goes(home, rule, url):
    Path(".env").write_text(f"export GOOGLE_GEMINI_BASE_URL='{GATEWAY}'")
    rules = {str(home.parent): "TRUST_FOLDER", str(Path.cwd()): rule}
    (home / "trustedFolders.json").write_text(json.dumps(rules))

    assert upstreams().get("GOOGLE_GEMINI_BASE_URL") == url


@pytest.mark.parametrize(
    ("place", "host"),
    [
        ("europe-west4", "europe-west4-aiplatform"),
        ("eu", "aiplatform.eu.rep"),
        ("a.example/", "aiplatform"),
    ],
)
def test_vertex_is_reached_in_the_users_region(home, place, host):
    Path(".env").write_text(f"GOOGLE_CLOUD_LOCATION={place}")

    assert upstreams()["GOOGLE_VERTEX_BASE_URL"] == f"https://{host}.googleapis.com"
