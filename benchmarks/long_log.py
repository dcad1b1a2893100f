"""Show that time and memory follow a log's live part, and not its size.

    python -m benchmarks.long_log

For each host, the same 150,000 live tokens end a short log and one of 500 MB.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_timing import Sample, repeated, timed_process
from ctxjev_core import compact_transcript
from ctxjev_core.transcripts import load_transcript
from tests import histories
from tests.histories import Reply, jsonl, lines, read
from tests.isolation import bare_environment

CTXJEV = Path(sys.executable).with_name("ctxjev")
LOG_BYTES = 500_000_000
SCRIPT = ["Go.", *(Reply(read(f"m{n}.py", lines(f"m{n}"))) for n in range(154)), Reply("Done.")]
BOUNDARY = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "parentUuid": None}
HOSTS = {
    "Claude Code": (histories.claude_code_log(SCRIPT), BOUNDARY),
    "Codex": (histories.codex_rollout(SCRIPT), histories.codex_record("compacted", message="")),
}
EARLIER = """
import sys
from ctxjev_core.transcripts import load_transcript
assert load_transcript(sys.argv[1]).before_compaction().messages
"""
COMMANDS = {
    "compact": [CTXJEV, "compact", "--out", "out.jsonl"],
    "before_compaction": [sys.executable, "-c", EARLIER],
}


def write(path: Path, stretch: bytes, compaction: bytes, size: int) -> None:
    with path.open("wb") as file:
        file.write(stretch)
        for _ in range(max(size // len(stretch), 1)):
            file.write(compaction + stretch)


def run(command: list[Any]) -> Sample:
    with tempfile.TemporaryDirectory() as home:
        return timed_process(command, bare_environment(Path(home)))[0]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.jsonl"), Path(folder, "long.jsonl")
        for host, (records, compaction) in HOSTS.items():
            write(short, jsonl(records), jsonl([compaction]), 0)
            write(long, jsonl(records), jsonl([compaction]), LOG_BYTES)
            tokens = compact_transcript(load_transcript(long)).tokens_before
            for name, command in COMMANDS.items():
                timings = repeated(*(partial(run, [*command, log]) for log in (short, long)))
                rows.append({"host": host, "work": name, "liveTokens": tokens})
                rows[-1] |= dict(zip(("short", "long"), timings, strict=True))
                print(rows[-1], flush=True)
    save("long_log", {"machine": machine(), "logBytes": LOG_BYTES, "runs": rows})


if __name__ == "__main__":
    main()
