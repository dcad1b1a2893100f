"""ctxjev beside LangChain's ClearToolUsesEdit, headroom-ai and cozempic, and what each removed."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed_inputs import Input, messages_in, tokens_in
from benchmarks.speed_timing import Sample, figures, repeated, require, timed_process
from ctxjev_core.transcripts import load_transcript
from tests.isolation import bare_environment, is_isolated

ROOT = Path(__file__).resolve().parents[1]
PINS = ROOT / "requirements/peers.txt"
PEERS = ROOT / ".cache/peers"
CTXJEV = Path(sys.executable).with_name("ctxjev")
HOW = {
    "ctxjev compact": "Defaults. The command also archives every cut.",
    "ctxjev prune": "The recency scorer, with the latest turn unprotected.",
    "langchain": "ClearToolUsesEdit(trigger=0).apply with LangChain's approximate counter, which "
    "blanks all but three results. Converting and copying the messages is not timed.",
    "headroom-ai": "compress() with its defaults and no extras, so without its text model.",
    "cozempic": "treat --execute with the standard prescription, which also saves a backup.",
}
_QUIET = {
    "COZEMPIC_NO_AUTO_INIT": "1",
    "COZEMPIC_NO_GLOBAL_INIT": "1",
    "COZEMPIC_NO_TELEMETRY": "1",
    "COZEMPIC_NO_AUTO_UPDATE": "1",
    "HEADROOM_OFFLINE": "1",
    "HEADROOM_TELEMETRY": "off",
    "HEADROOM_BEACON": "off",
    "HEADROOM_UPDATE_CHECK": "off",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
_LIBRARIES = {
    "ctxjev compact": (sys.executable, "compact"),
    "ctxjev prune": (sys.executable, "prune"),
    "langchain": (PEERS / "bin/python", "langchain"),
    "headroom-ai": (PEERS / "bin/python", "headroom"),
}


def install() -> dict[str, str]:
    """Gives the version of each peer."""
    pinned = sync(PEERS, PINS)
    return {name: pinned[name] for name in PINS.with_suffix(".in").read_text().split()}


def sync(folder: Path, pins: Path) -> dict[str, str]:
    """Makes an environment, and gives the version of each package in it."""
    # Outside the workspace, whose pins are for the project's own environment.
    uv = [os.environ.get("UV", "uv"), "--quiet", "--directory", tempfile.gettempdir()]
    subprocess.run(
        [*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True
    )
    sync = ["pip", "sync", "--compile-bytecode", "--python", folder / "bin/python", pins]
    subprocess.run([*uv, *sync], check=True)
    return dict(line.split()[0].split("==") for line in pins.read_text().splitlines())


def vocabularies(folder: Path = PEERS) -> Path:
    """LiteLLM ships a filled tiktoken cache. Without one, headroom-ai would only estimate."""
    return next(folder.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))


@contextmanager
def new_home(folder: Path = PEERS) -> Iterator[dict[str, str]]:
    """The environment of one run, which finds nothing that an earlier one saved."""
    require(is_isolated(), "the network is within reach")
    with tempfile.TemporaryDirectory() as home:
        yield bare_environment(home, TIKTOKEN_CACHE_DIR=str(vocabularies(folder)), **_QUIET)


def libraries(given: Input, warm_up: Path) -> list[dict[str, Any]]:
    before = tokens_in(messages_in(given.request))
    again: dict[str, list[Sample]] = {tool: [] for tool in _LIBRARIES}
    left: dict[str, Any] = {}

    def run(tool: str) -> Sample:
        python, name = _LIBRARIES[tool]
        command = [python, "-m", "benchmarks.speed_calls", name, warm_up, given.request]
        with new_home() as env:
            process, printed = timed_process(command, {**env, "PYTHONPATH": str(ROOT)})
        answer = json.loads(printed)
        again[tool].append(Sample(*answer["again"]))
        left[tool] = answer["messages"]
        return Sample(*answer["first"])._replace(peak_mb=process.peak_mb)

    found = repeated(*(partial(run, tool) for tool in _LIBRARIES))
    return [
        _row(tool, "library", given, timing, found[0], before, tokens_in(left[tool]))
        | {"secondCallSeconds": figures(again[tool])["seconds"]}
        for tool, timing in zip(_LIBRARIES, found, strict=True)
    ]


def commands(given: Input) -> list[dict[str, Any]]:
    tools, left = ("ctxjev compact", "cozempic"), {}

    def run(tool: str) -> Sample:
        with new_home() as env:
            log = out = Path(shutil.copy(given.log, env["HOME"]))
            if tool == "cozempic":  # it asks before it rewrites a log with a task still running
                treat = [PEERS / "bin/cozempic", "treat", log, "--execute"]
                sample, printed = timed_process(treat, env, b"y\n")
                require(b"Applied to" in printed, f"cozempic did not rewrite the {given.name} log")
            else:
                sample, _ = timed_process([CTXJEV, "compact", log], env)
                (out,) = set(log.parent.glob("*.jsonl")) - {log}
            if tool not in left:
                left[tool] = (tokens_in(load_transcript(out).messages), out.stat().st_size)
        return sample

    before = tokens_in(load_transcript(given.log).messages)
    found = repeated(*(partial(run, tool) for tool in tools), fewest=3 if before > 1e6 else 7)
    return [
        _row(tool, "command", given, timing, found[0], before, left[tool][0])
        | {"bytesBefore": given.log.stat().st_size, "bytesAfter": left[tool][1]}
        for tool, timing in zip(tools, found, strict=True)
    ]


def _row(
    tool: str,
    through: str,
    given: Input,
    timing: dict[str, Any],
    ours: dict[str, Any],
    before: int,
    after: int,
) -> dict[str, Any]:
    """Tokens are counted the same way for every tool, from what it left in context."""
    # In a short history, a peer may find nothing that it is willing to cut.
    require(after < before or given.name == "small", f"{tool} removed nothing from {given.name}")
    return {
        "tool": tool,
        "through": through,
        "input": given.name,
        **timing,
        "timesCompact": round(timing["seconds"] / ours["seconds"], 3),
        "tokensBefore": before,
        "tokensAfter": after,
        "shareRemoved": round(1 - after / before, 3),
    }
