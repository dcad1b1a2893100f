"""Whether retention lasts, beside truncation: python -m benchmarks.long_sessions CORPUS

Each folder's logs are played in several orders. That moves the compactions to other places in the
runs, and the few cases with edits would otherwise leave much to chance.
"""

import argparse
import random
from itertools import groupby
from pathlib import Path

from benchmarks.held_out import held_out
from benchmarks.saved import rounded, save
from benchmarks.speed_timing import require
from ctxjev_core.evaluation import evaluate_long_sessions, logs_under

ORDERS = 5
SEARCHES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay long sessions beside truncation.")
    parser.add_argument("corpus", type=Path)
    found = logs_under([parser.parse_args().corpus])
    folders = [list(own) for _, own in groupby(found, lambda log: log.parent)]
    require(len(folders) > 1, "the logs must be in several folders, or the orders would run on")
    shuffled = random.Random(0).sample
    logs = [log for _ in range(ORDERS) for own in folders for log in shuffled(own, len(own))]
    result = evaluate_long_sessions(logs, scorer=held_out, searches=SEARCHES)
    require(not result.skipped, f"unreadable logs: {result.skipped}")
    figures = rounded(result)
    del figures["skipped"]
    save("long_sessions", {"orders": ORDERS, **figures})


if __name__ == "__main__":
    main()
