"""Time and memory against another release: python -m benchmarks.releases CORPUS CHECKOUT

CHECKOUT holds that release, with its environment in .venv. The two take turns on the inputs of
benchmarks.speed, and on ten copies of the largest, each with texts and ids of its own.
"""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_inputs import SIZES, Corpus, messages_in, tokens_in
from benchmarks.speed_peers import ROOT
from benchmarks.speed_timing import Sample, repeated, timed_process
from tests.isolation import bare_environment

COPIES = 10


def many_copies(request: Path) -> Path:
    text = request.read_text("utf-8")
    copies = (
        text.replace('"toolu_', f'"toolu_{n}_')
        .replace(" the ", f" the{n} ")
        .replace("src/", f"s{n}/")
        for n in range(COPIES)
    )
    vast = request.with_name("vast.json")
    vast.write_text(json.dumps([message for copy in copies for message in json.loads(copy)]))
    return vast


def library(programs: Path, warm_up: Path, request: Path) -> Sample:
    command = [programs / "python", "-m", "benchmarks.speed_calls", "compact", warm_up, request]
    with tempfile.TemporaryDirectory() as home:
        process, printed = timed_process(command, bare_environment(home, PYTHONPATH=str(ROOT)))
    return Sample(*json.loads(printed)["first"])._replace(peak_mb=process.peak_mb)


def command(programs: Path, log: Path) -> Sample:
    with tempfile.TemporaryDirectory() as home:
        compacting = [programs / "ctxjev", "compact", shutil.copy(log, home)]
        return timed_process(compacting, bare_environment(home))[0]


def compared(
    through: str, size: str, ours: dict[str, Any], theirs: dict[str, Any]
) -> dict[str, Any]:
    times = round(ours["seconds"] / theirs["seconds"], 2)
    return {"through": through, "input": size, "times": times, "ours": ours, "theirs": theirs}


def main(corpus: Path, checkout: Path) -> None:
    both, rows = (Path(sys.executable).parent, checkout / ".venv/bin"), []
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Corpus(corpus).write_inputs(Path(scratch))
        requests = {size: inputs[size].request for size in SIZES}
        requests["vast"] = many_copies(requests["huge"])
        for size, request in requests.items():
            warm_up = requests["large" if size == "small" else "small"]
            found = repeated(*(partial(library, each, warm_up, request) for each in both))
            tokens = tokens_in(messages_in(request))
            rows.append(compared("library", size, *found) | {"tokens": tokens})
        for size, given in inputs.items():
            found = repeated(*(partial(command, each, given.log) for each in both), fewest=7)
            rows.append(compared("command", size, *found))
    print(save("releases", {"machine": machine(), "rows": rows}))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
