"""Mending the order of roles after removals, for the providers that have rules about it.

Constraints could keep it valid too, but all that they held would stay for ever.
"""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Format
from ctxjev_core._history.steps import Call, Edits, History


def sparing_closing_answers(history: History, edits: Edits) -> Edits:
    """Some models take no user text right after a result, so an answer in between has to stay."""
    edits = dict(edits)
    called = {call.round for call in history.calls}
    follows_result, answer = False, None
    for step in history.steps:
        stays = edits.get(step, True) is not None
        if isinstance(step, Call):
            follows_result = not step.is_text_action if stays else follows_result
            answer = None if stays else answer
        elif stays:
            if follows_result and answer and step.role != "assistant":
                del edits[answer]
            follows_result, answer = False, None
        elif step.role == "assistant" and step.round not in called:
            answer = step
    return edits


def join_new_neighbours(format: Format, editor: Editor) -> None:
    """Makes one message, with separate parts, of two that removals have brought together."""
    key, previous = format.content_key, -1
    for index in editor.survivors():
        if 0 <= previous < index - 1:
            earlier, later = editor.peek(previous), editor.peek(index)
            if format.can_join(earlier, later):
                parts = [*_as_parts(format, earlier.get(key)), *_as_parts(format, later.get(key))]
                editor.changed[previous], editor.changed[index] = None, {**later, key: parts}
        previous = index


def _as_parts(format: Format, content: Any) -> list[Any]:
    return [format.text_part(content)] if content and isinstance(content, str) else content or []


def move_stranded_system_messages(editor: Editor) -> None:
    """One that no longer sits between the user and a response moves on to the next such place."""
    sides = editor.history.message_sides
    first = min((index for index in editor.changed if editor.is_removed(index)), default=len(sides))
    while first and sides[first - 1] == "system":
        first -= 1
    places = editor.survivors()
    order: list[int] = []
    waiting: list[int] = []
    for index in places:
        if sides[index] == "model" and order and sides[order[-1]] != "model":
            order += waiting
            waiting.clear()
        (waiting if sides[index] == "system" and index >= first > 0 else order).append(index)
    moved = zip(places, [*order, *waiting])
    editor.changed.update({place: editor.peek(index) for place, index in moved if place != index})
