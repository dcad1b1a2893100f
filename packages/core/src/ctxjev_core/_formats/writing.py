"""The write stage: edits back to the shape of the input."""

from __future__ import annotations

from collections.abc import Iterator

from ctxjev_core._formats import order
from ctxjev_core._formats.asides import remove_asides
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Format
from ctxjev_core._formats.markers import is_point, restore_markers
from ctxjev_core._formats.table import FORMATS
from ctxjev_core._formats.thinking import has_strict_turns
from ctxjev_core._history.steps import (
    CacheCost,
    Call,
    Constraint,
    Edits,
    History,
    Message,
    Picture,
    Replacements,
    Rewrite,
    Text,
)
from ctxjev_core._support.text import without


def write(history: History, edits: Edits) -> Replacements:
    """The edits have to respect each step's constraint."""
    format = FORMATS[history.format]
    if not edits and not (history.voids_all_thinking and history.asides):
        return {}
    if has_strict_turns(history.model):
        edits = order.sparing_closing_answers(history, edits)
    editor = Editor(history, format.content_key)
    for step, edit in edits.items():
        if isinstance(step, Call):
            _edit_call(format, editor, step, edit)
        else:
            _edit_text(format, editor, step, edit)
    if history.asides:
        remove_asides(format, editor, edits)
    format.after_edits(editor, edits)
    _close_holes(format, editor)
    restore_markers(history.messages, editor.changed)
    if history.folds and format.moves_system_messages and "system" in history.message_sides:
        order.move_stranded_system_messages(editor)
    if format.alternates(history):
        order.join_new_neighbours(format, editor)
    return editor.changed


def _edit_call(format: Format, editor: Editor, call: Call, edit: Rewrite | None) -> None:
    for place, carrier in enumerate(call.carriers):
        _edit_text(format, editor, carrier, edit if call.is_text_action and not place else None)
    if call.is_text_action:
        return
    if edit is None:
        format.remove_call(editor, call)
        return
    format.rewrite_result(editor, call, edit.text)
    if edit.arguments is not None and call.arguments_editable:
        format.rewrite_arguments(editor, call, edit.arguments)


def _edit_text(format: Format, editor: Editor, step: Text, edit: Rewrite | None) -> None:
    if step.block is None:
        format.rewrite_content(editor, step.message, edit.text if edit else None)
    elif edit is None:
        editor.blocks(step.message)[step.block] = None
    elif isinstance(step, Picture):
        editor.blocks(step.message)[step.block] = format.text_part(edit.text)
    else:
        editor.change(step.message, step.block, lambda part: {**part, "text": edit.text})


def _close_holes(format: Format, editor: Editor) -> None:
    """Also removes the messages that are left empty, which the providers reject."""
    changed = editor.changed
    for index, key in editor.opened:
        if (message := changed[index]) is not None:
            message[key] = [part for part in message[key] if part is not None]
            if all(map(is_point, message[key])):
                is_content = key == format.content_key
                changed[index] = (
                    {**message, key: format.no_content} if is_content else without(message, key)
                )
    keys = (format.content_key, *format.payload_keys)
    for index, message in changed.items():
        had_content = any(map(editor.history.messages[index].get, keys))
        if message and had_content and not any(map(message.get, keys)):
            changed[index] = None


def cache_cost(replacements: Replacements, after: History) -> CacheCost:
    first = min(replacements, default=None)
    return CacheCost() if first is None else CacheCost(first, sum(after.message_tokens[first:]))


def with_note(
    history: History, replacements: Replacements, start: int, note: str
) -> Iterator[tuple[int, Message]]:
    """Each surviving message, from `start` on, that can take a note, with it at its end."""
    format = FORMATS[history.format]
    # A round with server tools allows nothing but results in its reply.
    fixed = {call.round for call in history.calls if call.constraint is Constraint.FIXED}
    last_results: dict[int, int] = {}
    for call in history.calls:
        last_results[call.round] = max(last_results.get(call.round, -1), call.result_message)
    results = {call.result_message for call in history.calls if not call.is_text_action}
    texts = (step for step in history.steps if isinstance(step, Text) and step.role == "user")
    prompts = {text.message for text in texts if text.constraint < Constraint.FIXED}
    prompts.update(call.result_message for call in history.calls if call.is_text_action)
    for index in sorted(index for index in results | prompts if index >= start):
        message = replacements.get(index, history.messages[index])
        number = history.message_rounds[index]
        if message is None or number in fixed or index < last_results.get(number, -1):
            continue
        if noted := format.with_note(message, note, index in results):
            yield index, noted
