"""Run a default `Compactor` through 10,000 turns of each kind of conversation, in three formats.

    python -m benchmarks.endless [TURNS]

No request may pass the trigger, and every output and word has to be reachable from the last one.
Giving a number of turns saves nothing.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from benchmarks.saved import machine, save
from ctxjev_core import Compaction, Compactor, compact_messages
from tests import histories
from tests.compactor.endless import KINDS, RULE, requests_through, unreachable

TURNS = 10_000
FORMATS = (histories.anthropic, histories.openai_chat, histories.openai_responses)


def run(kind: Callable[..., Any], render: Callable[..., Any], turns: int) -> dict[str, Any]:
    reports: list[Compaction] = []
    started = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        compactor = Compactor(archive=folder, on_compaction=reports.append)
        for last in requests_through(compactor, kind, render, turns):
            sent, marks = last
        seconds = time.process_time() - started
        lost = unreachable(compactor.archive, sent, marks)
    # A request that passes the trigger is always compacted, and so reported.
    sizes = [report.tokens_after for report in reports]
    sizes.append(compact_messages(sent, keep=1).tokens_after)
    return {
        "kind": kind.__name__,
        "format": render.__name__,
        "compactions": len(reports),
        "largestAfterCompaction": max(sizes[:-1], default=0),
        "overTheTrigger": sum(size > compactor.trigger_tokens for size in sizes),
        "unreachable": len(lost),
        "keepsTheRule": RULE in str(sent),
        "cpuSeconds": round(seconds, 1),
    }


def main() -> None:
    turns, rows = int(sys.argv[1]) if sys.argv[1:] else TURNS, []
    for kind in KINDS:
        for render in FORMATS:
            rows.append(run(kind, render, turns))
            print(rows[-1], flush=True)
    if not sys.argv[1:]:
        save("endless", {"machine": machine(), "turns": turns, "runs": rows})


if __name__ == "__main__":
    main()
