"""How long a search takes over 5M tokens of cuts, and what it finds: python -m benchmarks.search

The session is an agent that reads and searches Python's standard library, compacted again and
again. The files are in the system's cache, as they are while a session lasts.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_timing import Sample, require, timed, timed_process
from ctxjev_core import compact_messages, estimate_tokens
from ctxjev_core.archive import Archive, tool
from ctxjev_core.evaluation.facts import facts_in
from scripts import build_zipapp
from tests.plugin import oldest_python
from tests.plugin.events import exchange, user

CUT_TOKENS = 5_000_000
CALLS_BETWEEN_COMPACTIONS = 80
LINES_READ = 150
FACTS = 500
RUNS = 9

Message = dict[str, Any]


def rounds() -> Iterator[list[Message]]:
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(path for path in root.rglob("*.py") if "site-packages" not in path.parts)
    for number, path in enumerate(paths):
        file = f"/project/{path.relative_to(root)}"
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        hits = [f"{n}:{line}" for n, line in enumerate(lines, 1) if "def " in line]
        yield exchange(f"grep_{number}", "\n".join(hits[:50]), "Grep", pattern="def ", path=file)
        for start in range(0, len(lines), LINES_READ):
            shown = enumerate(lines[start : start + LINES_READ], start + 1)
            view = "\n".join(f"{n}\t{line}" for n, line in shown)
            yield exchange(f"read_{number}_{start}", view, file_path=file, offset=start + 1)


def long_session(archive: Archive) -> tuple[list[Message], list[str], int]:
    """The history at its end, the text of each cut, and their tokens."""
    messages, texts, tokens = [user("Review the error handling of each module.")], {}, 0
    for number, pair in enumerate(rounds(), 1):
        messages += pair
        if number % CALLS_BETWEEN_COMPACTIONS == 0:
            result = compact_messages(messages, target_tokens=30_000, archive=archive)
            messages = result.messages
            new = {key: str(cut.content) for key, cut in result.cuts.items() if key not in texts}
            texts |= new
            tokens += sum(map(estimate_tokens, new.values()))
            if tokens >= CUT_TOKENS:
                break
    require(tokens >= CUT_TOKENS, "this Python's standard library is too small")
    return messages, list(texts.values()), tokens


QUERIES = {
    "name": "_check_arg_types",
    "line": "raise RuntimeError('cannot notify on un-acquired lock')",
    "path": "asyncio/locks.py",
    "words": "why is a cancelled future's exception never retrieved",
    "common word": "self",
    "no match": "zqxjk_wvbn",
}


def figures(run: Callable[[str], Sample]) -> dict[str, Any]:
    """By kind of query. The processor's time is the figure to trust on a busy machine."""
    samples = {kind: [run(query) for _ in range(RUNS)] for kind, query in QUERIES.items()}
    return {
        kind: {
            "seconds": round(statistics.median(each.seconds for each in runs), 3),
            "cpuSeconds": round(statistics.median(each.cpu_seconds or 0 for each in runs), 3),
        }
        for kind, runs in samples.items()
    }


def plugin(home: str, python: Path, messages: list[Message]) -> Callable[[str], Sample]:
    env = {"PATH": os.defpath, "HOME": home, "CTXJEV_PYTHON": str(python)}
    command = ["sh", Path(home, "plugins/claude-code/engine/launch.sh"), "recall"]

    def run(query: str, **fields: object) -> Sample:
        event = json.dumps({"session_id": "session", "query": query, **fields})
        sample, answer = timed_process(command, env, event.encode())
        require(answer.startswith(b'{"result"'), f"the plugin answered {answer[:200]!r}")
        return sample

    run("once", api=messages)  # it learns what the session has lost, as a compaction would tell it
    return run


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        archive = Archive(Path(home, ".claude/ctxjev/cuts"))
        messages, texts, tokens = long_session(archive)
        scope, chance = tool.scope_of(messages), random.Random(0)

        def ask(query: str) -> str:
            return str(tool.answer(archive, scope, {"query": query}))

        outputs = (text for text in chance.sample(texts, 2 * FACTS) if "[ctxjev: " not in text)
        facts = [chance.choice(sorted(held)) for held in map(facts_in, outputs) if held][:FACTS]
        timings = {"library": figures(lambda query: timed(partial(ask, query)))}
        build_zipapp.write(Path(home))
        for python in (oldest_python.find_or_fetch(), Path(sys.executable)):
            version = subprocess.check_output([python, "--version"], text=True).split()[1]
            timings[f"plugin on Python {version}"] = figures(plugin(home, python, messages))
        results = {
            "cutTokens": tokens,
            "cuts": len(texts),
            "facts": len(facts),
            "found": sum(fact in ask(fact) for fact in facts),
            "machine": machine(),
            "timings": timings,
        }
    print(save("search", results))


if __name__ == "__main__":
    main()
