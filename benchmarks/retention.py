"""Retention against budget, on recorded runs: python -m benchmarks.retention CORPUS

CORPUS holds one folder of logs per repository. Run `nox -s fit` on it first: each repository is
scored here by the weights that were fitted without it.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.saved import save
from ctxjev_core._score.reuse.scorer import Reuse
from ctxjev_core.evaluation import evaluate, logs_under

HELD_OUT = Path(__file__).resolve().parents[1] / ".cache/reuse-held-out.json"
SHARES = (0.1, 0.2, 0.3, 0.4, 0.6)


def measure(corpus: Path, keep: float) -> dict[str, Any]:
    weights = json.loads(HELD_OUT.read_text())

    def scorers(log: Path) -> dict[str, Any]:
        held_out = Reuse(weights[log.parent.name])
        return {"reuse, held out": held_out, **{n: n for n in ("reuse", "recency", "local")}}

    result = evaluate(logs_under([corpus]), keep=keep, scorers=scorers)
    if result.skipped:
        sys.exit(f"Unreadable logs: {result.skipped}")
    measures = ("facts", "edits", "verdicts")
    return {
        "keep": keep,
        "cases": result.cases,
        "logs": result.logs,
        "repositories": len(weights),
        "pruners": {
            pruner.name: {
                measure: {key: round(value, 4) for key, value in asdict(pruner)[measure].items()}
                for measure in measures
            }
            for pruner in result.pruners
        },
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(measure, Path(sys.argv[1])), SHARES))
    save("retention", rows)
