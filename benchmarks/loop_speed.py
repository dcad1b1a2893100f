"""How long `Compactor.apply` takes on a history of 150,000 tokens, and in a long loop.

    python -m benchmarks.loop_speed

The history is the example session's rounds, repeated under new ids. It is passed in full each
time, freshly parsed, which is the slowest way: it is how a proxy gets it.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_timing import timed
from ctxjev_core import Compaction, Compactor, estimate_tokens
from ctxjev_core._formats import message_list
from ctxjev_core._formats.sizes import part_tokens

SESSION = Path(__file__).parents[1] / "examples" / "session.json"
HISTORY_TOKENS = 150_000
TIMED_REQUESTS = 40
TRIGGERS = (50_000, 100_000)
LONG_LOOP_TURNS = 2000
PROCESSES = 5
NEW_PROCESS = """
import json, sys, time
history = json.load(sys.stdin)
started = time.perf_counter(), time.process_time()
from ctxjev_core import Compactor
Compactor(trigger_tokens=int(sys.argv[1]), archive=sys.argv[2]).apply(history)
print(time.perf_counter() - started[0], time.process_time() - started[1])
"""


def long_history(turns: int = 0) -> list[Any]:
    opening, *rest = message_list(json.loads(SESSION.read_bytes()))
    history, size = [opening], 0
    rounds = cycle(zip(rest[::2], rest[1::2], strict=False))
    while size < HISTORY_TOKENS or len(history) < 2 * turns:
        text = json.dumps(next(rounds)).replace('"toolu_', f'"toolu_{len(history)}_')
        # Texts that repeat exactly would be counted and scored only once.
        history += json.loads(text.replace(r"\n", rf" {len(history)}\n", 1))
        size += part_tokens(history[-2:], estimate_tokens)
    return history


def between_compactions(history: list[Any], trigger: int, folder: str) -> dict[str, float]:
    reports: list[Compaction] = []
    compactor = Compactor(trigger_tokens=trigger, archive=folder, on_compaction=reports.append)
    ends = range(len(history) - 2 * TIMED_REQUESTS, len(history) + 1, 2)
    compactor.apply(history[: ends[0]])
    times, cpu_times, comparing = [], [], []
    for end in ends[1:]:
        request = json.loads(json.dumps(history[:end]))
        reports.clear()
        sample = timed(partial(compactor.apply, request))
        comparing.append(timed(partial(request.__eq__, history[:end])).seconds * 1000)
        if not reports:
            times.append(sample.seconds * 1000)
            cpu_times.append(sample.cpu_seconds * 1000)
    return {
        "applyMedianMs": round(median(times), 2),
        "comparingMedianMs": round(median(comparing), 2),
        "applyP90Ms": round(quantiles(times, n=10)[-1], 2),
        "applyCpuP90Ms": round(quantiles(cpu_times, n=10)[-1], 2),
    }


def catching_up(history: list[Any], trigger: int, folder: str) -> dict[str, float]:
    """From before the import, so with the loading of the tokenizer and the scorer."""
    command = [sys.executable, "-c", NEW_PROCESS, str(trigger), folder]
    outputs = [
        subprocess.check_output(command, input=json.dumps(history), text=True).split()
        for _ in range(PROCESSES)
    ]
    wall, cpu = (median(map(float, column)) for column in zip(*outputs, strict=True))
    return {"catchUpSeconds": round(wall, 2), "catchUpCpuSeconds": round(cpu, 2)}


def main() -> None:
    history, rows = long_history(), []
    for trigger in TRIGGERS:
        with tempfile.TemporaryDirectory() as folder:
            warm = between_compactions(history, trigger, folder)
            rows.append({"triggerTokens": trigger, **warm, **catching_up(history, trigger, folder)})
    with tempfile.TemporaryDirectory() as folder:
        long_loop = between_compactions(long_history(turns=LONG_LOOP_TURNS), TRIGGERS[-1], folder)
    results = {
        "historyTokens": part_tokens(history, estimate_tokens),
        "messages": len(history),
        "machine": machine(),
        "triggers": rows,
        "longLoop": {"turns": LONG_LOOP_TURNS, **long_loop},
    }
    print(save("loop_speed", results))


if __name__ == "__main__":
    main()
