"""Recorded runs as the loop benchmarks replay them: Anthropic messages, two to a round.

Thinking is left out, because only some ways of pruning deal with it at all.
"""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ctxjev_core._history.steps import Call, History, Message, Text
from ctxjev_core.evaluation.cases import distinct_runs, logs_under


def exchange(calls: list[tuple[str, str, Any, Any, bool]]) -> tuple[Message, Message]:
    """A round of calls, each given as id, name, arguments, result and whether it failed."""
    uses = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a, _, _ in calls]
    results = [
        {"type": "tool_result", "tool_use_id": i, "content": content, "is_error": failed}
        for i, _, _, content, failed in calls
    ]
    return {"role": "assistant", "content": uses}, {"role": "user", "content": results}


def _content(call: Call) -> Any:
    images = [image.anthropic_block() for image in call.images]
    return [{"type": "text", "text": call.output}, *images] if images else call.output


def _messages(run: History) -> Iterator[Message]:
    if run.steps[0].round:
        yield {"role": "user", "content": [{"type": "text", "text": "Continue."}]}
    for number, group in groupby(run.steps, lambda step: step.round):
        steps = list(group)
        calls = (step for step in steps if isinstance(step, Call))
        response, reply = exchange(
            [(c.id, c.name, c.arguments, _content(c), bool(c.failed)) for c in calls]
        )
        for step in steps:
            if isinstance(step, Text):
                speaker = response if step.role == "assistant" else reply
                speaker["content"].append({"type": "text", "text": step.text})
        yield from (response, reply) if number else (reply,)


def runs_under(corpus: Path, min_tokens: int) -> Iterator[list[Message]]:
    """Each starts and ends with a user message."""
    for _, run in distinct_runs(logs_under([corpus]), {}):
        if sum(step.tokens for step in run.steps) > min_tokens:
            yield list(_messages(run))
