"""What one compaction keeps, against its budget.

    python -m benchmarks.retention CORPUS [NON_CODING]

CORPUS holds the runs of coding agents, and NON_CODING those of others, which are much shorter.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.held_out import held_out
from benchmarks.saved import rounded, save
from benchmarks.speed_timing import require
from ctxjev_core.evaluation import MIN_HISTORY_TOKENS, evaluate, logs_under

SHARES = (0.1, 0.2, 0.3, 0.4, 0.6)
NON_CODING_SHARE, NON_CODING_MIN_TOKENS = 0.2, 5_000


def scorers(log: Path) -> dict[str, Any]:
    return {"reuse": held_out(log.parent), "recency": "recency", "local": "local"}


def measure(corpus: Path, keep: float, min_tokens: int = MIN_HISTORY_TOKENS) -> dict[str, Any]:
    measured: set[str] = set()

    def noting(log: Path) -> dict[str, Any]:
        measured.add(log.parent.name)
        return scorers(log)

    result = evaluate(logs_under([corpus]), keep=keep, scorers=noting, min_tokens=min_tokens)
    require(not result.skipped, f"unreadable logs: {result.skipped}")
    return {
        "keep": keep,
        "minTokens": min_tokens,
        "cases": result.cases,
        "logs": result.logs,
        "repositories": len(measured),
        "pruners": {pruner.name: rounded(pruner) for pruner in result.pruners},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure what one compaction keeps.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("non_coding", type=Path, nargs="?")
    given = parser.parse_args()
    if given.non_coding:
        short = measure(given.non_coding, NON_CODING_SHARE, NON_CODING_MIN_TOKENS)
        save("retention_non_coding", short)
    with ProcessPoolExecutor() as pool:
        save("retention", list(pool.map(partial(measure, given.corpus), SHARES)))


if __name__ == "__main__":
    main()
