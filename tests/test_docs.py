"""Every Python and console example of the manual runs, and prints what the page shows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("packages/*/README.md")]
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def text_of(page):
    return page.read_text(encoding="utf-8")


def assert_prints(command, shown):
    """A line of three dots stands for any lines."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONIOENCODING": "utf-8", "UV_NO_SYNC": "1"}
    done = subprocess.run(
        command, shell=True, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    printed = "".join(f"{line.rstrip()}\n" for line in done.stdout.decode().splitlines())
    lines = (line.rstrip() for line in shown.splitlines())
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + "\n" for line in lines
    )
    assert done.returncode == 0, printed
    assert re.fullmatch(pattern, printed), f"$ {command}\n{printed}"


@pytest.mark.skipif(os.name == "nt", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=name_of)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "run.py").symlink_to(ROOT / "run.py")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}

    for language, code in EXAMPLE.findall(text_of(page)):
        if language == "python":
            exec(compile(code, name_of(page), "exec"), namespace)
        else:
            for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                assert_prints(*exchange.split("\n", 1))


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("[ACS]*.md")], ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in LINK.findall(EXAMPLE.sub("", text_of(page))):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}


def test_the_manual_names_everything_that_the_library_exports():
    import ctxjev_core

    manual = "".join(map(text_of, ROOT.glob("docs/*.md")))

    assert [name for name in ctxjev_core.__all__ if not re.search(rf"\b{name}\b", manual)] == []


def test_the_manual_names_every_flag_of_every_command():
    from ctxjev_cli.commands.table import COMMANDS
    from ctxjev_cli.main import cli

    manual = "".join(map(text_of, ROOT.glob("docs/*.md")))
    parameters = (each for name in COMMANDS for each in cli.get_command(None, name).params)
    flags = {flag for each in parameters for flag in each.opts if flag.startswith("--")}

    assert "--fold" in flags
    assert flags - set(re.findall(r"--[a-z-]+", manual)) == set()
