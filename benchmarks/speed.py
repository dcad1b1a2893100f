"""How fast ctxjev is, alone and beside its peers: python -m benchmarks.speed CORPUS

CORPUS holds real session logs. Needs Linux and uv, and a machine that is doing nothing else.
"""

import argparse
import compileall
import gc
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tiktoken

from benchmarks import speed_features, speed_inputs, speed_peers
from benchmarks.saved import machine, save
from benchmarks.speed_inputs import Corpus, Input, Json, messages_in, text_of, tokens_in
from benchmarks.speed_timing import repeated, timed
from ctxjev_core import compact_messages, prune_messages
from ctxjev_core.transcripts import json_bytes, load_transcript
from scripts import build_zipapp
from tests.isolation import isolate

WARM_UP = speed_peers.ROOT / "examples/session.json"
EVAL_LOGS = 3
FIGURES = (
    "seconds is the median wall time, and the ratios come from it; cpuSeconds is the least CPU "
    "time of any run. A pass is one call of tiktoken's encode_ordinary on all the history's text. "
    "ctxjev counts the same tokens with a faster pattern, and a repeated text once, so a call can "
    "take less than a pass. Growth is the time for the huge history whole, over the time for its "
    "pieces of 150,000 tokens, since the time per token also depends on what a history holds."
)
CALLS: dict[str, Callable[[list[Json]], object]] = {
    "compact": compact_messages,
    "prune": partial(prune_messages, protect_last_turn=False),
}


def passes(name: str, messages: list[Json]) -> Json:
    """Warm library calls, in units of one tiktoken pass."""
    encode, text = tiktoken.get_encoding("o200k_base").encode_ordinary, text_of(messages)
    calls = [partial(encode, text), *(partial(call, messages) for call in CALLS.values())]
    one_pass, *timings = repeated(*(partial(timed, call) for call in calls))
    row: Json = {"history": name, "messages": len(messages), "tokens": tokens_in(messages)}
    row["tiktoken"] = one_pass
    for feature, timing in zip(CALLS, timings, strict=True):
        row[feature] = timing | {
            "passes": round(timing["seconds"] / one_pass["seconds"], 2),
            "cpuPasses": round(timing["cpuSeconds"] / one_pass["cpuSeconds"], 2),
            "microsecondsPerToken": round(timing["seconds"] / row["tokens"] * 1e6, 3),
        }
    return row


def growth_of(feature: str, messages: list[Json], pieces: list[list[Json]]) -> Json:
    call = CALLS[feature]

    def piece_by_piece() -> None:
        for piece in pieces:
            call(piece)

    whole, parts = repeated(partial(timed, partial(call, messages)), partial(timed, piece_by_piece))
    return {
        "whole": whole,
        "inPieces": parts,
        "times": round(whole["seconds"] / parts["seconds"], 3),
    }


def hardware() -> Json:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        **machine(),
        "processor": processor[1] if processor else None,
        "memoryGigabytes": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9),
        "loadAtStart": round(os.getloadavg()[0], 2),
        "tiktoken": version("tiktoken"),
    }


def described(given: Input) -> Json:
    return {
        "logBytes": given.log.stat().st_size,
        "logTokens": tokens_in(load_transcript(given.log).messages),
        "messageTokens": tokens_in(messages_in(given.request)),
    }


def shown(rows: Iterable[Json]) -> list[Json]:
    """Progress, a row at a time."""
    seen = []
    for row in rows:
        print(json.dumps(row), file=sys.stderr)
        seen.append(row)
    return seen


def beside_peers(inputs: dict[str, Input], scratch: Path) -> Iterator[Json]:
    warm_up = scratch / "warm-up.json"
    example = load_transcript(WARM_UP).messages["messages"]
    warm_up.write_bytes(json_bytes(speed_inputs.as_request(example)))
    for given in inputs.values():
        yield from speed_peers.commands(given)
        if given.name in speed_inputs.SIZES:
            yield from speed_peers.libraries(given, warm_up)


def every_feature(inputs: dict[str, Input], logs: list[Path], scratch: Path) -> Iterator[Json]:
    yield from speed_features.starting(scratch)
    for name in speed_inputs.SIZES:
        launcher = scratch / "plugins/claude-code/engine/launch.sh"
        yield from speed_features.features(inputs[name], scratch, launcher)
    yield from speed_features.evaluating("large", [inputs["large"].log])
    yield from speed_features.evaluating(f"the {len(logs)} longest logs", logs)


def measure(folder: Path, scratch: Path) -> dict[str, Any]:
    about, versions = hardware(), speed_peers.install()
    build_zipapp.write(scratch)
    compileall.compile_dir(speed_peers.ROOT / "packages", quiet=1)  # as an installer would
    isolate()
    os.environ["TIKTOKEN_CACHE_DIR"] = str(speed_peers.vocabularies())
    corpus = Corpus(folder)
    inputs, histories = corpus.write_inputs(scratch), list(corpus.real())
    logs = [log for log, _ in corpus.long_runs[:EVAL_LOGS]]
    del corpus
    gc.collect()
    gc.freeze()  # or a call would pay for walking the other histories
    real = shown(passes(*history) for history in histories)
    joined = load_transcript(inputs["huge"].log).messages
    (huge,) = shown([passes("huge", joined)])
    pieces = list(speed_inputs.pieces_of(joined, speed_inputs.SIZES["large"]))
    growth = {feature: growth_of(feature, joined, pieces) for feature in CALLS}
    peers = shown(beside_peers(inputs, scratch))
    features = shown(every_feature(inputs, logs, scratch))
    return {
        "machine": about,
        "method": {"figures": FIGURES, "inputs": speed_inputs.HOW, "tools": speed_peers.HOW},
        "peerVersions": versions,
        "inputs": {name: described(given) for name, given in inputs.items()},
        "passes": [*real, huge],
        "growth": growth,
        "peers": peers,
        "features": features,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    folder = parser.parse_args().corpus.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(folder, Path(scratch))
    save("speed", results)


if __name__ == "__main__":
    main()
