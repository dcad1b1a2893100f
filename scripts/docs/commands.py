"""The parts that come from running the `ctxjev` command."""

import re
import shlex
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from ctxjev_cli.commands.table import COMMANDS
from ctxjev_cli.main import cli

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IN_PROSE = ("doctor", "prune", "sessions")
SAID_ONCE = re.compile(
    r"\n  -h, --help .*|\n\n  SESSION is a file(?:.|\n  )*|\s+\[(?:0<=x<=1|x>=0)]"
)
FIRST_COMMAND = "ctxjev compact examples/session.json --out smaller.json"


def output_of(command: str) -> str:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(EXAMPLES, "examples")
        run = CliRunner(env={"CTXJEV_STATE_DIR": folder}).invoke(
            cli, shlex.split(command)[1:], prog_name="ctxjev", terminal_width=100
        )
    if run.exit_code:
        raise RuntimeError(f"`{command}` failed: {run.output}") from run.exception
    return "\n".join(line.rstrip() for line in run.output.splitlines())


def first_run() -> str:
    return f"```console\n$ python3 run.py {FIRST_COMMAND}\n{output_of(FIRST_COMMAND)}\n```"


def reference() -> str:
    """Each command's help, less what the page says elsewhere."""
    names = ["ctxjev", *(f"ctxjev {name}" for name in sorted(COMMANDS) if name not in IN_PROSE)]
    texts = (SAID_ONCE.sub("", output_of(f"{name} --help")) for name in names)
    pairs = zip(names, texts, strict=True)
    return "\n\n".join(f"### `{name}`\n\n```text\n{text}\n```" for name, text in pairs)


PARTS = {"first run": first_run, "help": reference}
