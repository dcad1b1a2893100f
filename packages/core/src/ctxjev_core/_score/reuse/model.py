"""Four small log-linear models, with weights learnt from recorded sessions.

Three share out one unit of belief over the blocks and "nowhere": where the next line that the
agent retypes lies, the next text that it replaces, and the next name that it uses. The fourth
ranks the names.
"""

from __future__ import annotations

import json
import pkgutil
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from math import exp, inf, log1p
from operator import mul

from ctxjev_core._score.reuse.features import BLOCK_FEATURES, NAME_FEATURES, Features
from ctxjev_core._score.reuse.sources import FileRow, Source, SourceRow
from ctxjev_core._understand.call_facts import CHARS_PER_TOKEN

Weights = Mapping[str, Mapping[str, float]]
"""By model, then by feature."""

_BLOCK_MODELS = ("lines", "edits", "names")
_MIN_NAMES_RANKED = 600
# What a call loses for having been through a compaction, and more for the turns since. The fit
# sees whole runs only, so these were set on long replays.
_SURVIVOR, _SURVIVOR_TURNS = 1.5, 0.5


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(pkgutil.get_data("ctxjev_core", "data/reuse.json") or b"")
    return weights


def _shares(logits: list[float], nothing: float = -inf) -> list[float]:
    peak = max(logits, default=0.0)
    odds = [exp(logit - peak) for logit in logits]
    total = sum(odds) + exp(min(nothing - peak, 50))
    return [odd / total for odd in odds]


def _source_logits(sources: list[Source], weights: Mapping[str, float]) -> list[float]:
    for_source = [weights[name] for name in SourceRow._fields]
    for_file = [weights[name] for name in FileRow._fields]
    return [
        weights[f"is_{source.kind}"]
        + sum(map(mul, for_source, source.row))
        + sum(map(mul, for_file, source.file_row or ()))
        - source.is_survivor * (_SURVIVOR + _SURVIVOR_TURNS * source.row.turns)
        for source in sources
    ]


def shortlist(sources: list[Source], weights: Weights, tokens: float) -> list[Source]:
    """The likeliest sources, up to that size, since splitting a text costs far more than this.

    A call's own arguments and a service's answers are always among them.
    """
    rivals = [source for source in sources if source.name and source.kind != "other"]
    models = (_shares(_source_logits(rivals, weights[model])) for model in _BLOCK_MODELS)
    promise = list(map(sum, zip(*models)))
    left_out = set()
    for index in sorted(range(len(rivals)), key=promise.__getitem__, reverse=True):
        if tokens <= 0:
            left_out.add(id(rivals[index]))
        tokens -= len(rivals[index].text) / CHARS_PER_TOKEN
    return [source for source in sources if id(source) not in left_out]


def block_shares(features: Features, weights: Mapping[str, float]) -> list[float]:
    bases = _source_logits(features.sources, weights)
    for_block = [weights[name] for name in BLOCK_FEATURES]
    logits = [bases[b.source] + sum(map(mul, for_block, b.row)) for b in features.blocks]
    return _shares(logits, weights["nothing"] + weights["nothing_size"] * log1p(len(logits)))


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
    shares = block_shares(features, weights["names"])
    rows, total = name_rows(features, shares), sum(shares)
    for_name = [weights["name"][feature] for feature in NAME_FEATURES]
    logits = [sum(map(mul, for_name, row)) for row in rows.values()]
    return {name: share * total for name, share in zip(rows, _shares(logits))}
