import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core.errors import OptionError, StorageError
from tests.histories import Reply, anthropic, bash, claude_code_log, filler, jsonl

SAMPLES = Path(__file__).parents[2] / "examples/sample-transcripts"
both_commands = pytest.mark.parametrize("command", ["compact", "analyze"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = anthropic(["Go", *filler(12), "Go on", Reply(bash("cat x", "</script><!--"))])
    Path("in.json").write_text(json.dumps(history))


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def contents():
    page = Path("page.html").read_text("utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def names():
    return sorted(path.name for path in Path().iterdir())


@both_commands
def test_the_page_is_one_private_file_and_the_output_is_as_without_it(command):
    done = run(command, "in.json", "--html", "page.html")

    assert done.stdout == run(command, "in.json").stdout
    assert "Wrote page.html" in done.stderr
    assert names() == ["in.json", "page.html"]
    assert os.name == "nt" or Path("page.html").stat().st_mode & 0o777 == 0o600
    assert contents()["entries"][-1]["passages"][-1] == ["output", "kept", "</script><!--"]


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_format_has_a_row_for_each_verdict(sample):
    report = json.loads(run("analyze", sample, "--json", "--html", "page.html").stdout)

    assert [
        (row["id"], row["status"].replace("stays", "drop")) for row in contents()["entries"]
    ] == [(decision["entryId"], decision["action"]) for decision in report["decisions"]]


def test_the_sizes_of_an_analysis_are_what_prune_would_leave():
    flags = ("--summarize-excerpts", "--no-marker", "--json", "--html", "page.html")
    pruned = json.loads(run("analyze", "in.json", *flags).stdout)["prune"]

    rows = contents()["entries"]
    assert pruned["removed"] and pruned["summarized"]
    assert [row["id"] for row in rows if not row["after"]] == pruned["removed"]
    assert sum(row["before"] - row["after"] for row in rows) == pruned["savedTokens"]


def test_a_dry_run_writes_the_page_and_nothing_else(state_dir):
    done = run("compact", "in.json", "--dry-run", "--out", "out.json", "--html", "page.html")

    assert "nothing but the page was written" in done.stderr
    assert names() == ["in.json", "page.html"]
    assert not state_dir.exists()


@both_commands
def test_showing_the_requests_writes_no_page(command):
    done = run(command, "in.json", "--scorer=jev", "--show-requests", "--html", "page.html")

    assert json.loads(done.stdout)
    assert names() == ["in.json"]


@both_commands
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_page_cannot_replace_the_input_under_another_name(command, link):
    link("in.json", "page.html")

    with pytest.raises(OptionError, match="is the input"):
        run(command, "in.json", "--html", "page.html")


def test_the_page_cannot_be_the_output():
    with pytest.raises(OptionError, match="same file"):
        run("compact", "in.json", "--out", "both", "--html", Path("both").resolve())
    assert names() == ["in.json"]


@pytest.mark.parametrize("name", ["-", "out.json", "missing/../out.json"])
def test_the_page_cannot_take_the_place_of_stdout(name):
    command = [shutil.which("ctxjev", path=Path(sys.executable).parent), "compact", "in.json"]
    with Path("out.json").open("wb") as out:
        done = subprocess.run([*command, "--html", name], stdout=out, stderr=subprocess.PIPE)

    assert (done.returncode, Path("out.json").read_bytes()) == (2, b"")
    assert b"a file of its own" in done.stderr


def test_a_page_that_cannot_be_written_leaves_no_new_session():
    log = jsonl(claude_code_log(["Go", *filler(12)]))
    Path("log.jsonl").write_bytes(log if isinstance(log, bytes) else log.encode())

    with pytest.raises(StorageError, match="cannot write"):
        run("compact", "log.jsonl", "--html", "in.json/page.html")
    assert names() == ["in.json", "log.jsonl"]
