"""Four small log-linear models, with weights learnt from recorded sessions.

Three share out one unit of belief over the blocks and "nowhere": where the next line that the
agent retypes lies, the next text that it replaces, and the next name that it uses. The fourth
ranks the names.
"""

from __future__ import annotations

import json
import pkgutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import exp, inf
from operator import mul

from ctxjev_core._score.reuse.features import BLOCK_FEATURES, NAME_FEATURES, NONE_FEATURES, Features
from ctxjev_core._score.reuse.files import FileRow
from ctxjev_core._score.reuse.focus import Phase
from ctxjev_core._score.reuse.sources import FAMILIES, Source, SourceRow
from ctxjev_core._understand.call_facts import CHARS_PER_TOKEN

Weights = Mapping[str, Mapping[str, float]]
"""By model and family of sources, as in "edits/read", and then by feature."""

_BLOCK_MODELS = ("lines", "edits", "names")
_MIN_NAMES_RANKED = 600
# The fit is surer than a new repository bears out, so its logits for facts are scaled down.
_CONFIDENCE = {"lines": 0.85, "edits": 1.0, "names": 0.85}
# What a call loses for having been through a compaction, and more for the turns since. The fit
# sees whole runs only, so these were set on long replays.
_SURVIVOR, _SURVIVOR_TURNS = 1.5, 0.5


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(pkgutil.get_data("ctxjev_core", "data/reuse.json") or b"")
    return weights


def for_phase(weights: Weights, phase: Phase) -> Weights:
    """What counts differs as the agent reads, edits or runs things, so each shifts the weights."""
    shifted = dict(weights)
    for model in _BLOCK_MODELS:
        slopes = [weights[f"{model}/per_{name}"] for name in Phase._fields]
        columns = zip(*(slope.values() for slope in slopes))
        shifts = {name: sum(map(mul, column, phase)) for name, column in zip(slopes[0], columns)}
        for key in (f"{model}/{family}" for family in FAMILIES):
            shifted[key] = {name: weight + shifts[name] for name, weight in weights[key].items()}
    return shifted


def _shares(logits: list[float], nothing: float = -inf) -> list[float]:
    peak = max(logits, default=0.0)
    odds = [exp(logit - peak) for logit in logits]
    total = sum(odds) + exp(min(nothing - peak, 50))
    return [odd / total for odd in odds]


def _vectors(weights: Weights, model: str, features: Sequence[str]) -> dict[str, list[float]]:
    """By kind of source, the weights of these features in that kind's family."""
    by_family = {
        family: [weights[f"{model}/{family}"][name] for name in features] for family in FAMILIES
    }
    return {kind: by_family[family] for family, kinds in FAMILIES.items() for kind in kinds}


def _source_logits(sources: list[Source], weights: Weights, model: str) -> list[float]:
    for_source = _vectors(weights, model, (*SourceRow._fields, *FileRow._fields))
    of_kind = {
        kind: weights[f"{model}/{family}"][f"is_{kind}"]
        for family, kinds in FAMILIES.items()
        for kind in kinds
    }
    return [
        of_kind[source.kind]
        + sum(map(mul, for_source[source.kind], source.row + (source.file_row or ())))
        - source.is_survivor * (_SURVIVOR + _SURVIVOR_TURNS * source.row.turns)
        for source in sources
    ]


def shortlist(
    sources: list[Source], weights: Weights, tokens: float, *, with_services: bool
) -> list[Source]:
    """The likeliest sources, up to that size, since splitting a text costs far more than this.

    A call's own arguments are always among them, and with `with_services` every service's answer.
    """
    rivals = [s for s in sources if s.name and not (with_services and s.kind == "other")]
    models = (_shares(_source_logits(rivals, weights, model)) for model in _BLOCK_MODELS)
    promise = list(map(sum, zip(*models)))
    left_out = set()
    for index in sorted(range(len(rivals)), key=promise.__getitem__, reverse=True):
        if tokens <= 0:
            left_out.add(id(rivals[index]))
        tokens -= len(rivals[index].text) / CHARS_PER_TOKEN
    return [source for source in sources if id(source) not in left_out]


def block_shares(features: Features, weights: Weights, model: str) -> list[float]:
    bases = _source_logits(features.sources, weights, model)
    by_kind = _vectors(weights, model, BLOCK_FEATURES)
    for_block = [by_kind[source.kind] for source in features.sources]
    logits = [bases[b.source] + sum(map(mul, for_block[b.source], b.row)) for b in features.blocks]
    for_none = (weights[f"{model}/none"][name] for name in NONE_FEATURES)
    nothing, confidence = sum(map(mul, for_none, features.none_row)), _CONFIDENCE[model]
    return _shares([logit * confidence for logit in logits], nothing * confidence)


def name_rows(features: Features, shares: list[float]) -> dict[bytes, tuple[float, ...]]:
    """The features of the names worth ranking, given the blocks' shares of the next name."""
    masses: dict[bytes, float] = defaultdict(float)
    for block, share in zip(features.blocks, shares):
        if block.names:
            each = share / len(block.names)
            for name in block.names:
                masses[name] += each
    # By name first, since the order of a set differs from one process to the next.
    ranked = sorted(sorted(masses), key=masses.__getitem__, reverse=True)
    likely = ranked[: max(_MIN_NAMES_RANKED, len(ranked) // 4)]
    return {name: features.name_row(name, masses[name]) for name in likely}


def name_shares(features: Features, weights: Weights) -> dict[bytes, float]:
    shares = block_shares(features, weights, "names")
    rows, total = name_rows(features, shares), sum(shares)
    for_name = [weights["name"][feature] for feature in NAME_FEATURES]
    logits = [_CONFIDENCE["names"] * sum(map(mul, for_name, row)) for row in rows.values()]
    return {name: share * total for name, share in zip(rows, _shares(logits))}
