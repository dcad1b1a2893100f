"""Fits the `reuse` scorer on recorded runs.

    python -m scripts.fit_reuse CORPUS

CORPUS holds one folder of session logs per repository, at any depth. This writes the weights that
ship, and to .cache/ one set for each repository, fitted without it, for benchmarks/retention.py.
"""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.retention import HELD_OUT
from ctxjev_core import _formats
from ctxjev_core._plan.compact.brief import Options, outline
from ctxjev_core._score.reuse.features import BLOCK_FEATURES, NAME_FEATURES, Features
from ctxjev_core._score.reuse.focus import Focus
from ctxjev_core._score.reuse.sources import KINDS, FileRow, SourceRow, sources_of
from ctxjev_core._understand.facts import understand
from ctxjev_core.evaluation.cases import Case, cases_of, distinct_runs, logs_under
from ctxjev_core.evaluation.facts import bare_line

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ROOT / "packages/core/src/ctxjev_core/data/reuse.json"

FEATURES = (
    *(f"is_{k}" for k in KINDS),
    *SourceRow._fields,
    *FileRow._fields,
    *BLOCK_FEATURES,
    "nothing",
    "nothing_size",
)
MAX_CUTS = 16
ROUNDS_PER_CUT = 4
PENALTY = 10.0


class Example(NamedTuple):
    rows: np.ndarray
    needs: dict[str, np.ndarray]
    """For each model, the share of this case's needs that lies in each block."""
    name_rows: np.ndarray
    name_needs: np.ndarray
    holdings: np.ndarray
    """Pairs of a block and a name in it."""


def example_of(case: Case) -> Example:
    history = _formats.read(case.messages, count_tokens=len)
    request = outline(history, understand(history), Options()).score_request()
    focus = Focus(request)
    features = Features(list(sources_of(request, focus)), focus)
    bases = [
        (*(kind == s.kind for kind in KINDS), *s.row, *(s.file_row or [0] * len(FileRow._fields)))
        for s in features.sources
    ]
    # The last row stands for a need that is not of this model's kind, or not there at all.
    nothing = (*[0] * (len(FEATURES) - 2), 1, np.log1p(len(features.blocks)))
    rows = np.array(
        [*((*bases[b.source], *b.row, 0, 0) for b in features.blocks), nothing], np.float32
    )
    names = sorted({name for block in features.blocks for name in block.names})
    place = {name: index for index, name in enumerate(names)}
    pairs = [(i, place[name]) for i, block in enumerate(features.blocks) for name in block.names]
    holdings = np.array(pairs, np.int32).reshape(-1, 2)
    name_needs = np.array([name.decode() in case.facts for name in names]) / len(case.facts)
    each = (name_needs / np.bincount(holdings[:, 1], minlength=len(names)))[holdings[:, 1]]
    needs = {
        "lines": line_needs(features, case),
        "edits": edit_needs(features, case),
        "names": np.bincount(holdings[:, 0], each, len(features.blocks)),
    }
    needs = {model: np.append(own, max(1 - own.sum(), 0)) for model, own in needs.items()}
    name_rows = np.array([features.name_row(name, 1.0) for name in names], np.float32)
    return Example(rows, needs, name_rows, name_needs, holdings)


def line_needs(features: Features, case: Case) -> np.ndarray:
    """A line counts for the newest block that holds it, and blocks come newest first."""
    needs, missing = np.zeros(len(features.blocks)), {fact for fact in case.facts if " " in fact}
    for index, block in enumerate(features.blocks):
        text = features.parts[block.source].join(block.start, block.end)
        if any(line in text for line in missing):
            found = missing.intersection(map(bare_line, text.split("\n")))
            needs[index], missing = len(found) / len(case.facts), missing - found
    return needs


def edit_needs(features: Features, case: Case) -> np.ndarray:
    needs = np.zeros(len(features.blocks))
    for old in case.edits:
        rows = [row for row in old.split("\n") if row.strip()]
        source = next((i for i, part in enumerate(features.parts) if old in part.text), None)
        if source is None:
            continue
        part = features.parts[source]
        first = part.text.count("\n", 0, part.text.index(old))
        holding = [
            index
            for index, block in enumerate(features.blocks)
            if block.source == source
            and (
                any(
                    len(row) > 20 and row[:100] in part.join(block.start, block.end) for row in rows
                )
                if part.continued
                else block.start <= first + old.count("\n") and block.end > first
            )
        ]
        needs[holding] += 1 / len(case.edits) / max(len(holding), 1)
    return needs


def fit(cases: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Conditional logit: the weights under which each case's needs are likeliest among its rows."""
    rows, needs = zip(*((rows, needs) for rows, needs in cases if needs.any()), strict=True)
    sizes = [len(own) for own in needs]
    starts, features, need = (
        np.cumsum([0, *sizes[:-1]]),
        np.concatenate(rows),
        np.concatenate(needs),
    )
    scale = features.std(0) + 0.05
    features = (features - features.mean(0)) / scale
    totals = np.repeat(np.add.reduceat(need, starts), sizes)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (features @ weights.astype(np.float32)).astype(float)
        logits -= np.repeat(np.logaddexp.reduceat(logits, starts), sizes)
        slope = (np.exp(logits) * totals - need).astype(np.float32) @ features
        return PENALTY * weights @ weights / 2 - need @ logits, slope + PENALTY * weights

    start = np.zeros(features.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x / scale


def with_masses(example: Example, weights: np.ndarray) -> np.ndarray:
    logits = example.rows @ weights
    shares = np.exp(logits - np.logaddexp.reduce(logits))
    blocks, names = example.holdings.T
    rows = example.name_rows.copy()
    masses = np.bincount(names, shares[blocks] / np.bincount(blocks)[blocks])
    rows[:, NAME_FEATURES.index("mass")] = np.log(masses + 1e-12)
    return rows


def fit_all(examples: list[Example]) -> dict[str, dict[str, float]]:
    fitted = {m: fit((e.rows, e.needs[m]) for e in examples) for m in ("lines", "edits", "names")}
    named = (e for e in examples if e.name_needs.any())
    fitted["name"] = fit((with_masses(e, fitted["names"]), e.name_needs) for e in named)
    return {
        model: dict(
            zip(
                NAME_FEATURES if model == "name" else FEATURES,
                weights.round(3).tolist(),
                strict=True,
            )
        )
        for model, weights in fitted.items()
    }


def examples_in(logs: list[Path]) -> list[Example]:
    examples = []
    for _, run in distinct_runs(logs):
        count = max(2, min(MAX_CUTS, len({call.round for call in run.calls}) // ROUNDS_PER_CUT))
        cuts = [0.2 + 0.75 * step / count for step in range(count)]
        examples += map(example_of, cases_of(run, cuts))
    return examples


def main(corpus: Path) -> None:
    logs = defaultdict(list)
    for log in logs_under([corpus]):
        logs[log.parent.name].append(log)
    with ProcessPoolExecutor() as pool:
        examples = dict(zip(logs, pool.map(examples_in, logs.values()), strict=True))
    examples = {name: own for name, own in examples.items() if own}

    def without(left_out: str | None) -> list[Example]:
        return [example for name, own in examples.items() if name != left_out for example in own]

    print(f"{len(without(None))} cases from {len(examples)} repositories", flush=True)
    SHIPPED.write_text(json.dumps(fit_all(without(None)), indent=1) + "\n")
    HELD_OUT.parent.mkdir(exist_ok=True)
    HELD_OUT.write_text(json.dumps({name: fit_all(without(name)) for name in examples}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
