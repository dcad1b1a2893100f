"""What a long run costs under a prompt cache, with and without pruning.

    python -m benchmarks.loop_cost CORPUS     (needs langchain: requirements/frameworks.txt)

Each run is replayed request by request. Messages that repeat the start of the previous request
are read from the cache, and the rest is written to it. Where a call uses a fact that the run had
shown and the request no longer does, a recall is played first: one more request, whose result
then stays in the history. Costs are in input tokens at list price. The system prompt and the
model's recorded output, which no pruning changes, are not counted, and the cache never expires.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from langchain.agents.middleware import ClearToolUsesEdit
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage

from benchmarks.held_out import held_out
from benchmarks.saved import save
from ctxjev_core import Compactor, estimate_tokens
from ctxjev_core._formats.sizes import part_tokens
from ctxjev_core._history.steps import Message
from ctxjev_core._score.scorer import Scorer
from ctxjev_core._support.text import strings_in, to_json
from ctxjev_core.archive.pages import PAGE_CHARS
from ctxjev_core.archive.tool import NAME
from ctxjev_core.evaluation.facts import facts_in
from ctxjev_core.evaluation.memory_store import MemoryStore
from ctxjev_core.evaluation.runs import distinct_runs, logs_under, messages_of

TRIGGERS = (50_000, 100_000)
WRITE, READ, OUTPUT = 1.25, 0.1, 5.0
RECALL_CALL_TOKENS = 50
COUNTS = ("cost", "requests", "restarts", "missedFacts", "recalls")

Policy = Callable[[list[Message]], list[Message]]
"""From the full history to what is sent."""


def texts_in(message: Message) -> Iterator[str]:
    for block in message["content"]:
        content = block.get("text", block.get("content", block.get("input")))
        if isinstance(content, list):
            content = [part.get("text") for part in content]
        yield "\n".join(strings_in(content))


class Meter:
    """Sizes and facts of messages, each worked out once."""

    def __init__(self) -> None:
        self.count = cache(estimate_tokens)
        self.facts_in = cache(facts_in)
        self._known: dict[int, tuple[Message, int, frozenset[str]]] = {}

    def _measured(self, message: Message) -> tuple[Message, int, frozenset[str]]:
        if id(message) not in self._known:
            if isinstance(message["content"], str):
                blocks = [{"type": "text", "text": message["content"]}]
            else:
                blocks = message["content"]
            facts = frozenset().union(*map(self.facts_in, texts_in({"content": blocks})))
            sized = [
                [block["name"], to_json(block["input"])]
                if "input" in block
                else block.get("text", block.get("content"))
                for block in blocks
            ]
            self._known[id(message)] = message, part_tokens(sized, self.count) + 3, facts
        return self._known[id(message)]

    def tokens(self, messages: list[Message]) -> int:
        return sum(self._measured(message)[1] for message in messages)

    def unseen(self, facts: set[str], messages: list[Message]) -> set[str]:
        for message in reversed(messages):
            if not (facts := facts - self._measured(message)[2]):
                break
        return facts


def sliding_window(trigger: int, meter: Meter) -> Policy:
    """The first message, and as many of the latest rounds as fit."""

    def apply(history: list[Message]) -> list[Message]:
        start, size = 1, meter.tokens(history)
        while size > trigger and start < len(history) - 2:
            size -= meter.tokens(history[start : start + 2])
            start += 2
        return [history[0], *history[start:]]

    return apply


def clear_tool_uses(trigger: int, meter: Meter) -> Policy:
    """LangChain's own class chooses, with its defaults, among stand-ins for the messages."""
    edit = ClearToolUsesEdit(trigger=trigger)
    stand_ins: list[list[AnyMessage]] = []
    versions: dict[tuple[int, tuple[int, ...]], Message] = {}

    def stand_in(index: int, message: Message) -> list[AnyMessage]:
        blocks = message["content"]
        if message["role"] == "assistant":
            calls = [{"id": b["id"], "name": b["name"], "args": {}} for b in blocks if "id" in b]
            return [AIMessage("", tool_calls=calls)]
        results = ((at, b) for at, b in enumerate(blocks) if "tool_use_id" in b)
        return [
            ToolMessage("", tool_call_id=b["tool_use_id"], id=f"{index} {at}") for at, b in results
        ]

    def apply(history: list[Message]) -> list[Message]:
        stand_ins.extend(stand_in(i, history[i]) for i in range(len(stand_ins), len(history)))
        edited = [message for group in stand_ins for message in group]
        edit.apply(edited, count_tokens=lambda _: meter.tokens(history))
        cleared = defaultdict(list)
        for message in edited:
            if message.content:
                index, at = map(int, str(message.id).split())
                cleared[index].append(at)
        sent = list(history)
        for index, places in cleared.items():
            blocks = enumerate(history[index]["content"])
            content = [
                {**b, "content": edit.placeholder} if at in places else b for at, b in blocks
            ]
            version = {"role": "user", "content": content}
            sent[index] = versions.setdefault((index, tuple(places)), version)
        return sent

    return apply


def compactor(trigger: int, scorer: Scorer, meter: Meter) -> Policy:
    instance = Compactor(
        trigger_tokens=trigger, scorer=scorer, count_tokens=meter.count, archive=MemoryStore()
    )
    sent: list[Message] = []
    taken = 0

    def apply(history: list[Message]) -> list[Message]:
        nonlocal sent, taken
        sent, taken = instance.apply([*sent, *history[taken:]]), len(history)
        return sent

    return apply


def recall_round(number: int, page: str) -> list[Message]:
    call_id, arguments = f"recall_{number}", {"id": f"c{number:018}"}
    use = {"type": "tool_use", "id": call_id, "name": NAME, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": page}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def page_with(fact: str, text: str) -> str:
    start = max(text.find(fact) - PAGE_CHARS // 2, 0) if len(text) > PAGE_CHARS else 0
    return text[start : start + PAGE_CHARS]


def replay(run: list[Message], policy: Policy, meter: Meter) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    history, previous = run[:1], list[Message]()
    sources: dict[str, str] = {}

    def request() -> None:
        nonlocal previous
        sent = list(policy(history))
        differing = (n for n, (a, b) in enumerate(zip(sent, previous, strict=False)) if a != b)
        shared = next(differing, min(len(sent), len(previous)))
        size, cached = meter.tokens(sent), meter.tokens(sent[:shared])
        totals["cost"] += cached * READ + (size - cached) * WRITE
        totals["peak"] = max(totals["peak"], size)
        totals["restarts"] += shared < len(previous)
        totals["requests"] += 1
        previous = sent

    for index in range(1, len(run), 2):
        for message in run[max(index - 2, 0) : index]:
            for text in texts_in(message):
                sources.update(dict.fromkeys(meter.facts_in(text), text))
        request()
        calls = [block for block in run[index]["content"] if "input" in block]
        used = set().union(*map(meter.facts_in, texts_in({"content": calls})))
        missed = meter.unseen(used & sources.keys(), previous)
        totals["missedFacts"] += len(missed)
        while missed:
            fact = min(missed)
            page = page_with(fact, sources[fact])
            missed -= {fact, *meter.facts_in(page)}
            history += recall_round(len(history), page)
            totals["cost"] += RECALL_CALL_TOKENS * OUTPUT
            totals["recalls"] += 1
            request()
        history += run[index : index + 2]
    return totals


def runs_under(corpus: Path) -> Iterator[tuple[Path, list[Message]]]:
    """Those that could pass a trigger, each with its folder."""
    for log, run in distinct_runs(logs_under([corpus])):
        if sum(step.tokens for step in run.steps) > min(TRIGGERS):
            yield log.parent, [message for _, message in messages_of(run)]


def measure(folder: Path, run: list[Message]) -> dict[tuple[int, str], dict[str, float]]:
    logging.disable()  # a history stuck above its trigger shows in the peak
    meter = Meter()
    unpruned = replay(run, lambda history: history, meter)
    rows = {}
    for trigger in (trigger for trigger in TRIGGERS if unpruned["peak"] > trigger):
        policies = {
            "sliding window": sliding_window(trigger, meter),
            "ClearToolUsesEdit": clear_tool_uses(trigger, meter),
            "ctxjev": compactor(trigger, held_out(folder), meter),
        }
        rows[trigger, "no pruning"] = unpruned
        for name, policy in policies.items():
            rows[trigger, name] = replay(run, policy, meter)
    return rows


def summary(runs: list[dict[str, dict[str, float]]], trigger: int) -> dict[str, Any]:
    policies = {}
    unpruned = [run["no pruning"]["cost"] for run in runs]
    for name in runs[0] if runs else ():
        rows = [run[name] for run in runs]
        total = {key: round(sum(row[key] for row in rows)) for key in COUNTS}
        policies[name] = {
            **total,
            "saving": round(1 - sum(row["cost"] for row in rows) / sum(unpruned), 3),
            "runsDearer": sum(row["cost"] > cost for row, cost in zip(rows, unpruned, strict=True)),
            "runsOverTrigger": sum(row["peak"] > trigger for row in rows),
            "medianPeakTokens": round(median(row["peak"] for row in rows)),
            "peakTokens": round(max(row["peak"] for row in rows)),
        }
    return {"runs": len(runs), "policies": policies}


def main() -> None:
    parser = argparse.ArgumentParser(description="Replay recorded runs at cache prices.")
    parser.add_argument("corpus", type=Path, help="a folder of session logs")
    folders, recorded = zip(*runs_under(parser.parse_args().corpus), strict=True)
    with ProcessPoolExecutor() as pool:
        measured = list(pool.map(measure, folders, recorded))
    groups = []
    for trigger in TRIGGERS:
        runs = [{n: row for (t, n), row in rows.items() if t == trigger} for rows in measured]
        for length, is_long in (("over twice the trigger", True), ("up to twice", False)):
            chosen = [r for r in runs if r and (r["no pruning"]["peak"] > 2 * trigger) == is_long]
            groups.append({"triggerTokens": trigger, "length": length, **summary(chosen, trigger)})
            print(f"\ntrigger {trigger}, {len(chosen)} runs, {length}")
            for name, row in groups[-1]["policies"].items():
                print(f"  {name:28}", *(f"{key} {value}" for key, value in row.items()))
    prices = {"write": WRITE, "read": READ, "output": OUTPUT}
    save("loop_cost", {"prices": prices, "groups": groups})


if __name__ == "__main__":
    main()
