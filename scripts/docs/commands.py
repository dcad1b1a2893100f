"""The parts that come from running the `ctxjev` command."""

import json
import re
import shlex
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from ctxjev_cli.commands.table import COMMANDS
from ctxjev_cli.main import cli
from ctxjev_core import compact_messages

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IN_PROSE = ("analyze", "doctor", "prune", "sessions")
SAID_ONCE = re.compile(
    r"\n  -h, --help .*|\n\n  SESSION is a file(?:.|\n  )*|\s+\[(?:0<=x<=1|x>=[01])]"
    r"|\n  --archive PLACE .*\n.*|\n  --namespace .*"
)
SAMPLE_LINES = 6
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
    opening = "\n".join(output_of(FIRST_COMMAND).split("\n")[:2])
    return f"```console\n$ python3 run.py {FIRST_COMMAND}\n{opening}\n...\n```"


def before_and_after() -> str:
    """The example's largest result: its note, and a short passage that opens with a definition."""
    result = compact_messages(json.loads((EXAMPLES / "session.json").read_bytes()), recallable=True)
    largest = max(result.decisions, key=lambda decision: decision.tokens_before)
    contents = (message["content"] for message in result.messages["messages"])
    blocks = (block for content in contents if isinstance(content, list) for block in content)
    shown = next(b["content"] for b in blocks if largest.cut_ids[0] in str(b.get("content")))
    note, *passages = re.split(r"\n(?=\[… line )", shown)
    opening_a_definition = (text.rstrip() for text in passages if " def " in text.split("\n")[1])
    sample = min(opening_a_definition, key=lambda text: abs(text.count("\n") - SAMPLE_LINES))
    return (
        f"In the [bundled example](examples/README.md), a file that the agent read goes from "
        f"{largest.tokens_before:,} tokens to {largest.tokens_after:,}. "
        f"What is left is a note and {len(passages)} passages, such as this one:\n\n"
        f"```text\n{note}\n{sample}\n```"
    )


def reference() -> str:
    """Each command's help, less what the page says elsewhere."""
    names = ["ctxjev", *(f"ctxjev {name}" for name in sorted(COMMANDS) if name not in IN_PROSE)]
    texts = (SAID_ONCE.sub("", output_of(f"{name} --help")) for name in names)
    pairs = zip(names, (text.removesuffix("\n\nOptions:") for text in texts), strict=True)
    return "\n\n".join(f"### `{name}`\n\n```text\n{text}\n```" for name, text in pairs)


PARTS = {"before and after": before_and_after, "first run": first_run, "help": reference}
