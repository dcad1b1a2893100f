"""The build and the launcher. Nothing is vendored here, which the offline path must not need."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from scripts import build_zipapp
from scripts.build_zipapp import ROOT
from tests.plugin import oldest_python
from tests.plugin.events import GOAL, compaction, reading, user

ZIPAPP = "plugins/claude-code/engine/ctxjev.pyz"


@pytest.fixture(scope="module")
def python():
    """tests/hosts fetches Python 3.9 where it is missing; these stay offline."""
    return oldest_python.find() or sys.executable


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(build_zipapp, "vendored", lambda: tmp_path / "nothing")
    build_zipapp.write(tmp_path / "a $folder")
    return tmp_path / "a $folder"


@pytest.fixture
def tools(tmp_path):
    if sys.platform == "win32":
        pytest.skip("the launcher needs sh and its tools")
    folder = tmp_path / "bin"
    folder.mkdir()
    for command in ("dirname", "mkdir"):
        (folder / command).symlink_to(shutil.which(command))
    return folder


@pytest.fixture
def launch(root, tools, home):
    def run(verb, request):
        env = {"PATH": str(tools), "HOME": str(home), "PLUGIN_DATA": str(home / "data")}
        command = [shutil.which("sh"), (root / ZIPAPP).with_name("launch.sh"), verb]
        return subprocess.run(
            command, input=request, env=env, cwd=home, capture_output=True, text=True
        )

    return run


def test_concurrent_sessions_compact_from_the_zip_into_one_state_folder(
    launch, tools, python, home
):
    (tools / "python3").symlink_to(python)
    (home / "json.py").write_text("raise SystemExit('a file of the project was imported')")
    event = compaction([user(GOAL), *reading(range(10))])
    requests = [json.dumps(event | {"session_id": f"../{n}"}) for n in range(4)]

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda request: launch("compact", request), requests))

    assert {run.stderr for run in runs} == {""}
    [answer] = {run.stdout for run in runs}
    assert json.loads(answer)["rows"]
    assert len(list(home.glob(".claude/ctxjev/sessions/*/run.json"))) == 4


def test_cached_bytecode_is_used_only_while_it_is_whole_and_its_source_unchanged(
    launch, tools, python, root
):
    (tools / "python3").symlink_to(python)
    request = json.dumps({"session_id": "s", "command_name": "ctxjev:status"})
    first, cache = launch("command", request).stdout, (root / ZIPAPP).with_name("__pycache__")
    [cached] = cache.glob("ctxjev_plugin.commands.*")
    written = cached.stat().st_mtime_ns

    assert launch("command", request).stdout == first
    assert cached.stat().st_mtime_ns == written
    cached.write_bytes(cached.read_bytes().replace(b"No compaction", b"No complaints"))
    assert launch("command", request).stdout == first
    (root / ZIPAPP).write_bytes((root / ZIPAPP).read_bytes().replace(b"Scorer: ", b"Ranker: "))
    assert "Ranker: " in launch("command", request).stdout
    shutil.rmtree(cache)
    cache.write_text("in the way")
    assert "Ranker: " in launch("command", request).stdout


def test_an_interpreter_that_does_not_work_is_passed_over(launch, tools, python):
    (tools / "python3").write_text("#!/bin/sh\necho 'Install me from the store'; exit 49\n")
    (tools / "python3").chmod(0o755)
    (tools / "python3.12").symlink_to(python)

    done = launch("command", json.dumps({"session_id": "s", "command_name": "ctxjev:status"}))

    assert "No compaction yet" in json.loads(done.stdout)["reason"]


def test_with_no_python_the_launcher_says_so_once(launch):
    runs = [
        launch(verb, "{}") for verb in ("before-summary", "sweep", *["after-codex-summary"] * 2)
    ]

    assert [(run.returncode, bool(run.stdout)) for run in runs] == [(0, 0), (0, 0), (0, 1), (0, 0)]
    assert "no Python 3.9" in json.loads(runs[2].stdout)["systemMessage"]


@pytest.mark.parametrize(("verb", "given"), [("compact", "{"), ("sweep", "[]"), ("other", "{}")])
def test_bad_input_gets_one_line_and_never_the_exit_code_that_blocks(
    launch, tools, python, verb, given
):
    (tools / "python3").symlink_to(python)

    done = launch(verb, given)

    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)


def test_another_python_builds_the_same_bytes(root, python):
    program = (
        "import sys; from scripts import build_zipapp as build;"
        "build.vendored = lambda: build.ROOT / 'nothing'; sys.stdout.buffer.write(build.zipapp())"
    )

    assert (
        subprocess.check_output([python, "-B", "-c", program], cwd=ROOT)
        == (root / ZIPAPP).read_bytes()
    )


def test_the_check_names_each_file_that_is_out_of_date(root):
    assert build_zipapp.stale(root) == []
    (root / ZIPAPP).write_bytes(b"old")
    (root / "plugins/codex/engine/launch.sh").unlink()

    assert build_zipapp.stale(root) == [ZIPAPP, "plugins/codex/engine/launch.sh"]


def test_the_zip_holds_the_cores_data_but_no_vocabulary(root):
    data = {name for name in zipfile.ZipFile(root / ZIPAPP).namelist() if "/data/" in name}
    source = ROOT / "packages/core/src"

    assert data == {p.relative_to(source).as_posix() for p in source.glob("*/data/*.json")}


def test_the_plugins_carry_the_engines_version():
    """Neither host updates a plugin whose version has not changed."""
    engine = tomllib.loads((build_zipapp.ENGINE / "pyproject.toml").read_text())
    manifests = ROOT.glob("plugins/*/.*-plugin/plugin.json")

    versions = [json.loads(path.read_text())["version"] for path in manifests]
    assert versions == [engine["project"]["version"]] * 2
