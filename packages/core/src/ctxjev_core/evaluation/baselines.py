"""The simple pruners that a scorer has to beat. Each fits the older calls into `room` tokens."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable

from ctxjev_core._history.steps import Call, Edits, History, Rewrite, Text

Baseline = Callable[[History, list[Call], int], Edits]

_CLEARED = "[cleared]"
_END_CHARS = [int(4096 * 0.75**step) for step in range(16)]


def _whole_calls(calls: Iterable[Call], room: int) -> Edits:
    edits: Edits = {}
    for call in calls:
        if call.tokens <= room:
            room -= call.tokens
        else:
            edits[call] = None
    return edits


def newest_calls(history: History, older: list[Call], room: int) -> Edits:
    return _whole_calls(reversed(older), room)


def random_calls(history: History, older: list[Call], room: int) -> Edits:
    return _whole_calls(random.Random(0).sample(older, len(older)), room)


def truncation(history: History, older: list[Call], room: int) -> Edits:
    """The oldest steps go, the words too, except for the first message."""
    edits: Edits = {}
    excess, removable = sum(call.tokens for call in older) - room, set(older)
    for step in history.steps:
        if excess > 0 and (step.message > 0 if isinstance(step, Text) else step in removable):
            edits[step], excess = None, excess - step.tokens
    return edits


def _fitted(history: History, older: list[Call], room: int, texts: dict[Call, str]) -> Edits:
    """Replaces results, oldest first, until they fit; if they never do, the oldest calls go."""
    edits: Edits = {}
    sizes = {call: call.tokens for call in older}
    excess = sum(sizes.values()) - room
    for call, text in texts.items():
        if excess > 0 and (saved := call.output_tokens - history.count(text)) > 0:
            edits[call], excess = Rewrite(text), excess - saved
            sizes[call] -= saved
    for call in older:
        if excess > 0:
            edits[call], excess = None, excess - sizes[call]
    return edits


def cleared_results(history: History, older: list[Call], room: int) -> Edits:
    return _fitted(history, older, room, dict.fromkeys(older, _CLEARED))


def head_and_tail(history: History, older: list[Call], room: int) -> Edits:
    """Every result cut to its two ends, at the greatest common length that fits."""
    for size in _END_CHARS:
        long = (call for call in older if len(call.output) > 2 * size)
        ends = {call: f"{call.output[:size]}\n…\n{call.output[-size:]}" for call in long}
        edits = _fitted(history, older, room, ends)
        if all(edits.values()):
            break
    return edits


BASELINES: dict[str, Baseline] = {
    "newest calls": newest_calls,
    "truncation": truncation,
    "cleared results": cleared_results,
    "head and tail": head_and_tail,
    "random calls": random_calls,
}
