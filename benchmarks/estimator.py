"""Compare the plugins' token estimate with tiktoken, for accuracy and speed.

python -m benchmarks.estimator CORPUS
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from benchmarks.estimator_samples import samples
from benchmarks.saved import save
from ctxjev_core import _formats, estimate_tokens
from ctxjev_core._support.estimate import estimate
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts import load_transcript

TIMED_STRINGS, TIMED_CHARS = 1_000, 600


def histories(corpus: Path) -> list[list[str]]:
    """For each history in the folder, the distinct texts that the engine counts."""
    found = []
    for path in sorted(filter(Path.is_file, corpus.rglob("*"))):
        texts: list[str] = []
        with suppress(FormatError):
            messages = load_transcript(path).messages
            _formats.read(messages, count_tokens=lambda text, seen=texts: seen.append(text) or 0)
            found += [texts] if texts else []
    return found


def error(texts: list[str]) -> float:
    return round(sum(map(estimate, texts)) / sum(map(estimate_tokens, texts)) - 1, 3)


def summary(errors: list[float]) -> dict[str, float]:
    return {
        "histories": len(errors),
        "shareWithin10Percent": round(statistics.mean(abs(e) <= 0.1 for e in errors), 3),
        "medianError": statistics.median_low(errors),
        "worstError": max(errors, key=abs),
    }


def milliseconds(count: Callable[[str], int], text: str) -> float:
    pieces = [text[n * TIMED_CHARS : (n + 1) * TIMED_CHARS] for n in range(TIMED_STRINGS)]
    times = []
    for _ in range(5):
        start = time.process_time()
        sum(map(count, pieces))
        times.append(time.process_time() - start)
    return round(statistics.median(times) * 1_000, 1)


def main() -> None:
    texts = histories(Path(sys.argv[1]))
    errors = list(map(error, texts))
    timed = "".join(chain.from_iterable(texts))[: TIMED_STRINGS * TIMED_CHARS]
    results = {
        "all": summary(errors),
        "leftOutOfTheFit": summary(errors[1::2]),
        "errorByKind": {kind: error([text]) for kind, text in samples(half=1).items()},
        "timedCharacters": len(timed),
        "estimateMs": milliseconds(estimate, timed),
        "tiktokenMs": milliseconds(estimate_tokens, timed),
    }
    print(save("estimator", results))


if __name__ == "__main__":
    main()
