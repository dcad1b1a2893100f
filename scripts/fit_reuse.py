"""Fits the `reuse` scorer on recorded runs.

    python -m scripts.fit_reuse CORPUS...

Each CORPUS holds one folder of session logs per repository, at any depth. This writes the weights
that ship, and to .cache/ one set for each repository, fitted without it, for the benchmarks.
"""

from __future__ import annotations

import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.held_out import HELD_OUT
from ctxjev_core import _formats
from ctxjev_core._plan.compact.brief import Options, outline
from ctxjev_core._score.reuse.features import BLOCK_FEATURES, NAME_FEATURES, NONE_FEATURES, Features
from ctxjev_core._score.reuse.files import FileRow
from ctxjev_core._score.reuse.focus import Focus, Phase
from ctxjev_core._score.reuse.sources import FAMILIES, KINDS, SourceRow, sources_of
from ctxjev_core._understand.facts import understand
from ctxjev_core.evaluation.cases import Case, cases_of
from ctxjev_core.evaluation.facts import bare_line
from ctxjev_core.evaluation.runs import distinct_runs, logs_under

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ROOT / "packages/core/src/ctxjev_core/data/reuse.json"

OF_A_BLOCK = (*(f"is_{k}" for k in KINDS), *SourceRow._fields, *FileRow._fields, *BLOCK_FEATURES)
FEATURES = (*OF_A_BLOCK, *NONE_FEATURES)
FAMILY_OF_KIND = np.array([[kind in kinds for kinds in FAMILIES.values()] for kind in KINDS], "f")
MIN_TOKENS = 8000
MAX_CUTS = 24
ROUNDS_PER_CUT = 3
# On the shared weights, on what a family adds to them, and on what the phase does.
PENALTIES = np.array([15.0, *[200.0] * len(FAMILIES), *[2000.0] * len(Phase._fields)])
USUAL_PHASE = np.array(Phase(0.7, 3.0, 0.2, 0.3, 0.3, 0.2), "f")
PHASE_SPREAD = np.array(Phase(0.45, 1.0, 0.2, 0.25, 0.25, 0.25), "f")
STRIDE = 4
FITS_AT_ONCE = 2  # each holds its own copy of the rows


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
    nothing, unused = (*[0] * len(OF_A_BLOCK), *features.none_row), [0] * len(NONE_FEATURES)
    rows = np.array(
        [*((*bases[b.source], *b.row, *unused) for b in features.blocks), nothing], np.float32
    )
    names = sorted({name for block in features.blocks for name in block.names})
    place = {name: index for index, name in enumerate(names)}
    pairs = [(i, place[name]) for i, block in enumerate(features.blocks) for name in block.names]
    holdings = np.array(pairs, np.int32).reshape(-1, 2)
    # What the agent looked up again counts half: it shows what mattered, and doubles the data.
    name_needs = sum(
        np.array([name.decode() in facts for name in names]) / len(facts) / 2
        for facts in (case.facts, case.all_facts)
    )
    each = (name_needs / np.bincount(holdings[:, 1], minlength=len(names)))[holdings[:, 1]]
    needs = {
        "lines": line_needs(features, case),
        "edits": (edit_needs(features, case.edits) + edit_needs(features, case.all_edits)) / 2,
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


def edit_needs(features: Features, edits: frozenset[str]) -> np.ndarray:
    needs = np.zeros(len(features.blocks))
    for old in edits:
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
        needs[holding] += 1 / len(edits) / max(len(holding), 1)
    return needs


def thinned(rows: np.ndarray, needs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every needed row and every few of the others, with the offsets that make up for the rest."""
    is_certain = needs > 0
    is_certain[-1] = True  # it may be the row for no need at all
    kept = is_certain | (np.arange(len(needs)) % STRIDE == len(needs) % STRIDE)
    return rows[kept], needs[kept], np.where(is_certain[kept], 0.0, np.log(STRIDE))


def columns_of(rows: np.ndarray) -> np.ndarray:
    """For each row of a case: a 1, a 1 in its family's column, and for a block the phase."""
    families = rows[:, : len(KINDS)] @ FAMILY_OF_KIND
    phases = np.outer(families.sum(1), rows[-1, -len(Phase._fields) :] - USUAL_PHASE)
    return np.column_stack([np.ones(len(rows), "f"), families, phases / PHASE_SPREAD])


def fit(cases: Iterable[tuple[np.ndarray, np.ndarray]], of_blocks: bool) -> np.ndarray:
    """Conditional logit: the weights under which each case's needs are likeliest among its rows.

    The first column is shared. With `of_blocks`, the others are those of `columns_of`.
    """
    rows, needs, offsets = zip(*(thinned(*case) for case in cases if case[1].any()), strict=True)
    sizes = [len(own) for own in needs]
    features, need, offset = map(np.concatenate, (rows, needs, offsets))
    starts = np.cumsum([0, *sizes[:-1]])
    columns = (
        np.concatenate([*map(columns_of, rows)]) if of_blocks else np.ones((len(need), 1), "f")
    )
    scale = features.std(0) + 0.05
    features = features / scale
    totals = np.repeat(np.add.reduceat(need, starts), sizes)
    penalty = PENALTIES[: columns.shape[1]]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(scale), -1)
        logits = (features @ weights.astype("f") * columns).sum(1) + offset
        logits -= np.repeat(np.logaddexp.reduceat(logits, starts), sizes)
        errors = (np.exp(logits) * totals - need).astype("f")
        slope = features.T @ (columns * errors[:, None]) + penalty * weights
        return (penalty * weights**2).sum() / 2 - need @ logits, slope.ravel()

    start = np.zeros(len(scale) * columns.shape[1])
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    return found.x.reshape(len(scale), -1) / scale[:, None]


def with_masses(example: Example, weights: np.ndarray) -> np.ndarray:
    logits = (example.rows @ weights * columns_of(example.rows)).sum(1)
    shares = np.exp(logits - np.logaddexp.reduce(logits))
    blocks, names = example.holdings.T
    rows = example.name_rows.copy()
    masses = np.bincount(names, shares[blocks] / np.bincount(blocks)[blocks])
    rows[:, NAME_FEATURES.index("mass")] = np.log(masses + 1e-12)
    return rows


def named(features: Iterable[str], weights: np.ndarray) -> dict[str, float]:
    return dict(zip(features, weights.round(3).tolist(), strict=True))


def fit_all(examples: list[Example]) -> dict[str, dict[str, float]]:
    fitted, split = {}, len(OF_A_BLOCK)
    for model in ("lines", "edits", "names"):
        weights = fit(((each.rows, each.needs[model]) for each in examples), of_blocks=True)
        fitted[f"{model}/none"] = named(NONE_FEATURES, weights[split:, 0])
        slopes = weights[:split, -len(Phase._fields) :] / PHASE_SPREAD
        for name, slope in zip(Phase._fields, slopes.T, strict=True):
            fitted[f"{model}/per_{name}"] = named(OF_A_BLOCK, slope)
        shared = weights[:split, 0] - slopes @ USUAL_PHASE
        for column, (family, kinds) in enumerate(FAMILIES.items(), 1):
            own = named(OF_A_BLOCK, shared + weights[:split, column])
            others = {f"is_{kind}" for kind in KINDS if kind not in kinds}
            fitted[f"{model}/{family}"] = {name: own[name] for name in own if name not in others}
    cases = ((with_masses(e, weights), e.name_needs) for e in examples if e.name_needs.any())
    return {**fitted, "name": named(NAME_FEATURES, fit(cases, of_blocks=False)[:, 0])}


def examples_in(logs: list[Path]) -> list[Example]:
    examples = []
    for _, run in distinct_runs(logs):
        count = max(2, min(MAX_CUTS, len({call.round for call in run.calls}) // ROUNDS_PER_CUT))
        cuts = [0.2 + 0.75 * step / count for step in range(count)]
        examples += map(example_of, cases_of(run, cuts, MIN_TOKENS))
    return examples


def main(corpora: list[Path]) -> None:
    logs = defaultdict(list)
    for log in logs_under(corpora):
        logs[log.parent.name].append(log)
    with ProcessPoolExecutor() as pool:
        examples = dict(zip(logs, pool.map(examples_in, logs.values()), strict=True))
    examples = {name: own for name, own in examples.items() if own}

    def without(left_out: str | None) -> list[Example]:
        return [example for name, own in examples.items() if name != left_out for example in own]

    print(f"{len(without(None))} cases from {len(examples)} repositories", flush=True)
    with ThreadPoolExecutor(FITS_AT_ONCE) as pool:
        shipped, *held_out = pool.map(fit_all, map(without, [None, *examples]))
    SHIPPED.write_text(json.dumps(shipped).replace("}, ", "},\n") + "\n")
    HELD_OUT.parent.mkdir(exist_ok=True)
    HELD_OUT.write_text(json.dumps(dict(zip(examples, held_out, strict=True))))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main([*map(Path, sys.argv[1:])])
