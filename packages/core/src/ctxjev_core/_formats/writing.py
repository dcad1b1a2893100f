"""The write stage: edits back to the shape of the input."""

from __future__ import annotations

from collections.abc import Iterator

from ctxjev_core._formats.reader import PART_METADATA, has_free_text
from ctxjev_core._formats.table import FORMATS
from ctxjev_core._history.steps import (
    CacheCost,
    Constraint,
    Edits,
    History,
    Message,
    Replacements,
    replace_messages,
)


def write(history: History, edits: Edits) -> Replacements:
    return FORMATS[history.format].write(history, edits) if edits else {}


def reread(history: History, replacements: Replacements) -> History:
    """The history that results from the replacements."""
    messages = replace_messages(history.messages, replacements)
    after = History(
        history.format, messages, history.count, history.strips_thinking, history.preamble_tokens
    )
    FORMATS[history.format].read(after)
    return after


def cache_cost(replacements: Replacements, after: History) -> CacheCost:
    first = min(replacements, default=None)
    return CacheCost() if first is None else CacheCost(first, sum(after.message_tokens[first:]))


def note_places(history: History, replacements: Replacements, start: int) -> Iterator[int]:
    """The surviving messages, from `start` on, that can take a note at their end."""
    # A round with server tools allows nothing but results in its reply.
    fixed = {call.round for call in history.calls if call.constraint is Constraint.FIXED}
    last_results: dict[int, int] = {}
    for call in history.calls:
        last_results[call.round] = max(last_results.get(call.round, -1), call.result_message)
    results = {call.result_message for call in history.calls}
    for index in () if history.entries else range(start, len(history.messages)):
        message = replacements.get(index, history.messages[index])
        number = history.message_rounds[index]
        if message is None or number in fixed or index < last_results.get(number, -1):
            continue
        is_prompt = message.get("role") == "user" and PART_METADATA not in message
        if has_free_text(message) and (is_prompt or index in results):
            yield index


def with_note(history: History, message: Message, note: str) -> Message:
    return FORMATS[history.format].with_note(message, note)
