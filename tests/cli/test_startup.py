"""How the command finds, loads and ends its subcommands."""

import os
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

from ctxjev_cli.commands.table import COMMANDS
from ctxjev_cli.main import cli
from ctxjev_proxy.running import HOSTS

PROBE = """
import atexit, gc, sys, types, click
from ctxjev_cli.commands.table import COMMANDS, Listed
from ctxjev_cli.main import main

module = sys.modules["ctxjev_cli.commands.probe"] = types.ModuleType("probe")
module.probe = click.command("probe")(lambda: print(gc.isenabled()))
COMMANDS["probe"] = Listed("probe", "", is_brief=False)
atexit.register(print, "tidied")
main()
"""


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_listed_command_loads_under_its_name(name):
    assert cli.get_command(click.Context(cli), name).name == name


def test_help_lists_the_commands_without_importing_them():
    run = python("-v", "-c", "from ctxjev_cli.main import main; main()", "--help")

    assert all(f"  {name} " in run.stdout for name in COMMANDS)
    assert "import 'ctxjev_cli.commands.table'" in run.stderr
    assert "import 'ctxjev_cli.commands.compact'" not in run.stderr


def test_a_command_that_runs_for_long_collects_garbage_and_ends_in_the_usual_way():
    assert python("-c", PROBE, "probe").stdout == "True\ntidied\n"


@pytest.mark.skipif(os.name == "nt", reason="runs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("comp", "compact"), ("compact --dry", "--dry-run"), ("prune --scorer lo", "local")],
)
def test_bash_completes_commands_flags_and_choices(typed, offered):
    script = (
        'eval "$(_CTXJEV_COMPLETE=bash_source ctxjev)"\n'
        f"COMP_WORDS=(ctxjev {typed}); COMP_CWORD={len(typed.split())}\n"
        '_ctxjev_completion ctxjev; echo "${COMPREPLY[*]}"'
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    run = subprocess.run(
        ["bash", "-c", script], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )

    assert run.stdout == f"{offered}\n"


def test_completion_offers_every_host_that_run_can_start():
    completer = ShellComplete(cli, {}, "ctxjev", "_CTXJEV_COMPLETE")

    assert {item.value for item in completer.get_completions(["run"], "")} == set(HOSTS)
