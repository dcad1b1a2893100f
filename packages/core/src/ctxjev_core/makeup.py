"""What a history's tokens are spent on, for a front end that works out its own target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._plan.compact.brief import Options, outline, voided_thinking
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core._understand.facts import understand


class Makeup(NamedTuple):
    message_tokens: list[int]
    fixed: int
    """What not even folding can cut: the latest rounds and instruction, and what is pinned."""
    words: int
    """What only folding can cut. Thinking that any edit would remove is not counted."""
    traffic: Counter[int]
    """The older tool calls, by the index of the message that makes them."""
    last_note: int
    """The index of the last message whose call an earlier compaction changed, or -1."""
    goal: str
    """The first request plus the latest instruction."""


def makeup_of(
    messages: Messages,
    *,
    keep_rounds: int = 1,
    pin: Collection[str] = (),
    model: str | None = None,
    count_tokens: CountTokens | None = None,
) -> Makeup:
    """As `compact_messages` sees the history, given the same options."""
    history = _formats.read(messages, model=model, count_tokens=count_tokens)
    facts = understand(history)
    brief = outline(history, facts, Options(keep_rounds=keep_rounds, pin=pin))
    traffic: Counter[int] = Counter()
    for call in brief.open_calls:
        traffic[call.message] += call.tokens
    others = brief.overhead + sum(traffic.values()) + voided_thinking(history, brief.open_calls)
    last_note = max((call.message for call, each in facts.calls.items() if each.note), default=-1)
    words = max(history.tokens - others, 0)
    return Makeup(history.message_tokens, brief.overhead, words, traffic, last_note, brief.goal)
