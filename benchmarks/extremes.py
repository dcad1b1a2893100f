"""Run the command on extreme inputs, under a memory cap of 1 GB. Linux only.

    python -m benchmarks.extremes [CASE...]

Each accepted input runs at a quarter of its size and at its full size, so linear work shows as a
growth of 4 or less. Times are CPU seconds. Naming cases runs only those, and saves nothing.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.saved import save
from ctxjev_core.transcripts.source import MAX_BYTES
from tests import histories
from tests.histories import Reply, bash, edit, filler, jsonl, lines, read

CTXJEV = Path(sys.executable).with_name("ctxjev")
MEMORY_CAP = 1 << 30
CALLS = 50_000
LINE_BYTES = 10_000_000
STRUCTURE_BYTES = 2_000_000
STRUCTURES = ('{"a":[', '\\"', "## a\n", "```\n", "<a>\n", "| a |\n|---|\n", "@@ a\n-a\n", "<<E\n")
COMMANDS = {"compact": [], "prune": ["--no-protect-last-turn"]}


def document(*turns: Any, render: Callable[..., Any] = histories.anthropic) -> bytes:
    script = ["Fix the build.", *turns, *filler(3), Reply("Done.")]
    return json.dumps(render(script), ensure_ascii=False).encode()


def work(calls: int, files: int = 500) -> list[histories.Tool]:
    def call(number: int) -> histories.Tool:
        topic, path = f"part{number // 3}", f"src/module{number // 3 % files}.py"
        return (
            read(path, lines(topic, 6)),
            edit(path, lines(topic, 1), f"{topic} = None"),
            bash(f"pytest -k {topic}", f"{lines(topic, 2)}\n3 passed in 0.1s"),
        )[number % 3]

    return [call(number) for number in range(calls)]


def repeated(unit: str) -> Callable[[int], bytes]:
    """As a result and as an argument, half each."""

    def build(size: int) -> bytes:
        text = unit * (size // 2 // len(json.dumps(unit, ensure_ascii=False)[1:-1].encode()))
        return document(Reply(bash(f"pytest {text}", text)))

    return build


def minified(size: int) -> bytes:
    rows = (f'{{"id":{n},"name":"item_{n}","ok":true}}' for n in range(size // 48))
    return document(Reply(bash("curl localhost", ",".join(rows))))


ACCEPTED: dict[str, tuple[int, Callable[[int], bytes]]] = {
    "calls": (CALLS, lambda n: document(*map(Reply, work(n)))),
    "calls on one file": (CALLS, lambda n: document(*map(Reply, work(n, files=1)))),
    "parallel calls": (CALLS, lambda n: document(Reply(*work(n)), render=histories.openai_chat)),
    "calls with reasoning": (
        CALLS,
        lambda n: document(
            *(Reply(call, thinking="Next.") for call in work(n)), render=histories.openai_responses
        ),
    ),
    "calls in a session log": (
        CALLS,
        lambda n: jsonl(histories.claude_code_log(["Go.", *map(Reply, work(n)), Reply("Done.")])),
    ),
    "one line of JSON": (LINE_BYTES, minified),
    **{f"run of {unit!r}": (LINE_BYTES, repeated(unit)) for unit in ("a", " ", "\n", "=", "😀")},
    **{f"run of {unit!r}": (LINE_BYTES, repeated(unit)) for unit in ("sed -i '", "[ctxjev: ")},
    **{f"run of {unit!r}": (STRUCTURE_BYTES, repeated(unit)) for unit in STRUCTURES},
}
ONE_LINE_ANSWERS: dict[str, Callable[[], bytes]] = {
    "over the size limit": lambda: b"[" + b" " * MAX_BYTES + b"]",
    "a million open brackets": lambda: b"[" * 1_000_000,
    "over the nesting limit": lambda: document(
        Reply(histories.Tool("t", json.loads('{"a":' * 500 + "1" + "}" * 500), "ok"))
    ),
    "too many objects for the memory": lambda: b"[" + b"{}," * (MAX_BYTES // 4) + b"{}]",
}


def run(data: bytes, command: str) -> dict[str, Any]:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input")
        source.write_bytes(data)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [CTXJEV, command, source, "--out", Path(folder, "out"), *COMMANDS[command]],
            env={**os.environ, "CTXJEV_STATE_DIR": folder},
            capture_output=True,
            text=True,
            preexec_fn=cap,
        )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    failure = {"error": done.stderr.strip()[-300:]} if done.returncode else {}
    return {"megabytes": round(len(data) / 1e6, 1), "seconds": round(seconds, 2), **failure}


def main() -> None:
    chosen = sys.argv[1:] or [*ACCEPTED, *ONE_LINE_ANSWERS]
    rows = []
    for name in chosen:
        if name in ACCEPTED:
            size, build = ACCEPTED[name]
            quarter, whole = build(size // 4), build(size)
            for command in COMMANDS:
                small, large = run(quarter, command), run(whole, command)
                growth = round(large["seconds"] / small["seconds"], 1)
                rows.append(
                    {"case": name, "command": command, "size": size, **large, "growth": growth}
                )
                print(rows[-1], flush=True)
        else:
            rows.append(
                {"case": name, "command": "compact", **run(ONE_LINE_ANSWERS[name](), "compact")}
            )
            print(rows[-1], flush=True)
    if not sys.argv[1:]:
        save("extremes", {"memoryCapBytes": MEMORY_CAP, "runs": rows})


if __name__ == "__main__":
    main()
