"""Fit the price table of the token estimator, and print it for `_estimate.py`.

python -m benchmarks.estimator_fit CORPUS
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.estimator import histories
from benchmarks.estimator_samples import samples
from ctxjev_core import estimate_tokens
from ctxjev_core._support.estimate import PRICE_OF_A_TOKEN, class_pairs

PAIRS = range(256)
PIECE = 600
CORPUS_PIECES = 20_000
PIECES_PER_SAMPLE = 150
SWEEPS = 1_500
# Pairs that are seldom seen stay near one token, which is what an unusual byte costs.
PRIOR, PRIOR_WEIGHT = 1.0, 1.0


def pieces(text: str) -> Iterator[str]:
    return (text[start : start + PIECE] for start in range(0, len(text), PIECE))


def training_texts(corpus: Path) -> list[str]:
    """Pieces of every other history, so that the rest can check the fit, and of each sample."""
    chance = random.Random(0)
    seen = [p for history in histories(corpus)[::2] for text in history for p in pieces(text)]
    texts = chance.sample(seen, min(len(seen), CORPUS_PIECES))
    for sample in samples(half=0).values():
        texts += chance.choices(list(pieces(sample)), k=PIECES_PER_SAMPLE)
    return texts + [character * PIECE for character in " \n=-"] * 20


def fit(texts: list[str]) -> list[float]:
    """Least squares without negative prices, by coordinate descent."""
    gram = [[PRIOR_WEIGHT * (row == column) for column in PAIRS] for row in PAIRS]
    target = [PRIOR_WEIGHT * PRIOR for _ in PAIRS]
    for text in texts:
        tokens = estimate_tokens(text)
        counts = Counter(class_pairs(text.encode("utf-8", "surrogatepass"))).items()
        for pair, count in counts:
            target[pair] += count
            row, weight = gram[pair], count / tokens
            for other, other_count in counts:
                row[other] += weight * other_count
    prices = [PRIOR for _ in PAIRS]
    for _ in range(SWEEPS):
        for pair, row in enumerate(gram):
            error = target[pair] - sum(map(float.__mul__, row, prices))
            prices[pair] = min(max(prices[pair] + error / row[pair], 0.0), 255 / PRICE_OF_A_TOKEN)
    return prices


def main() -> None:
    prices = fit(training_texts(Path(sys.argv[1])))
    table = bytes(round(price * PRICE_OF_A_TOKEN) for price in prices)
    for start in PAIRS[::16]:
        print("   ", table[start : start + 16].hex(" "))


if __name__ == "__main__":
    main()
