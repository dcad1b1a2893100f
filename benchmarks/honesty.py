"""Whether what stays could mislead: python -m benchmarks.honesty CORPUS [NON_CODING]

Each whole run is compacted once, with the defaults, and compared with the original. Every failure
is printed with its log and its call.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from benchmarks.held_out import held_out
from benchmarks.honesty_checks import CHECKS, verdicts
from benchmarks.saved import save
from ctxjev_core import compact_messages
from ctxjev_core.evaluation.runs import distinct_runs, logs_under


def measure(corpus: Path) -> dict[str, Any]:
    counts = {name: {"applied": 0, "failed": 0} for name in CHECKS}
    runs = 0
    for log, run in distinct_runs(logs_under([corpus]), count_tokens=len):
        runs += 1
        result = compact_messages(run.messages, scorer=held_out(log.parent), recallable=True)
        for name, held, call in verdicts(run.messages, result.messages):
            counts[name]["applied"] += 1
            counts[name]["failed"] += not held
            if not held:
                print(f"{name}: {log}: {call.name} {call.arguments!r:.100}", file=sys.stderr)
    return {"runs": runs, "checks": counts}


def main() -> None:
    parser = argparse.ArgumentParser(description="Check compacted runs for what could mislead.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("non_coding", type=Path, nargs="?")
    given = parser.parse_args()
    if given.non_coding:
        print(save("honesty_non_coding", measure(given.non_coding)))
    print(save("honesty", measure(given.corpus)))


if __name__ == "__main__":
    main()
