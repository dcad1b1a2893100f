"""How long the plugin's engine takes, as a whole process: python -m benchmarks.zipapp [CHECKOUT]

The history is an agent reading, searching and editing the modules of Python's standard library.
Given a checkout of another release, its engine takes turns with this one.
"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_timing import Sample, timed_process
from ctxjev_core import estimate_tokens
from scripts import build_zipapp
from tests.plugin import oldest_python
from tests.plugin.events import compaction, exchange, user

HISTORY_TOKENS = 150_000
RUNS = 15
LAUNCHER = "plugins/claude-code/engine/launch.sh"

Message = dict[str, Any]


def rounds() -> Iterator[list[Message]]:
    for number, path in enumerate(sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))):
        lines = path.read_text(encoding="utf-8").splitlines()[:300]
        file = f"/project/{path.name}"
        hits = "\n".join(f"{file}:{n}:{line}" for n, line in enumerate(lines, 1) if "def " in line)
        yield exchange(f"search_{number}", hits or "No matches", "Grep", pattern="def ", path=file)
        numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(lines, 1))
        yield exchange(f"read_{number}", numbered, before=[f"Now {path.name}."], file_path=file)
        old = "\n".join(lines[-8:])
        change = {"file_path": file, "old_string": old, "new_string": f"{old}\n# Reviewed."}
        yield exchange(f"edit_{number}", f"The file {file} has been updated.", "Edit", **change)


def history() -> tuple[list[Message], int]:
    messages, tokens = [user("Review the error handling of each module.")], 0
    for asked, answered in rounds():
        messages += [asked, answered]
        tokens += estimate_tokens(json.dumps(asked["content"][-1]["input"]))
        tokens += estimate_tokens(answered["content"][0]["content"])
        if tokens >= HISTORY_TOKENS:
            break
    return messages, tokens


def compaction_by(python: Path, launcher: Path, event: bytes) -> Sample:
    """Each run has a new state folder, so that it pays for writing every cut."""
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.defpath, "HOME": home, "CTXJEV_PYTHON": str(python)}
        sample, answer = timed_process(["sh", launcher, "compact"], env, event)
    if b'"rows"' not in answer:
        sys.exit("The engine left this history to the summary, so there is nothing to time.")
    return sample


def measure(python: Path, launchers: list[Path], event: bytes) -> dict[str, Any]:
    """The first run also compiles the sources, as the first after an install does."""
    first = compaction_by(python, launchers[0], event)
    turns = [[compaction_by(python, each, event) for each in launchers] for _ in range(RUNS)]
    (wall, cpu, _), *others = (zip(*samples, strict=True) for samples in zip(*turns, strict=True))
    found = {
        "python": subprocess.check_output([python, "--version"], text=True).split()[1],
        "firstSeconds": round(first.seconds, 3),
        "medianSeconds": round(statistics.median(wall), 3),
        "slowestSeconds": round(max(wall), 3),
        "medianCpuSeconds": round(statistics.median(cpu), 3),
    }
    for other_wall, other_cpu, _ in others:
        found["timesOtherRelease"] = round(
            statistics.median(wall) / statistics.median(other_wall), 2
        )
        found["cpuTimesOtherRelease"] = round(
            statistics.median(cpu) / statistics.median(other_cpu), 2
        )
    return found


def main() -> None:
    messages, tokens = history()
    event = json.dumps(compaction(messages)).encode()
    with tempfile.TemporaryDirectory() as root:
        build_zipapp.write(Path(root))
        launchers = [Path(folder, LAUNCHER).resolve() for folder in (root, *sys.argv[1:2])]
        pythons = [oldest_python.find_or_fetch(), Path(sys.executable)]
        runs = [measure(python, launchers, event) for python in pythons]
    results = {
        "historyTokens": tokens,
        "toolCalls": len(messages) // 2,
        "eventBytes": len(event),
        "runs": RUNS,
        "machine": machine(),
        "pythons": runs,
    }
    print(save("zipapp", results))


if __name__ == "__main__":
    main()
