"""What goes along with the edits: void thinking, and all that belonged only to removed steps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Format
from ctxjev_core._history.steps import Aside, Call, Edits, History


def remove_asides(format: Format, editor: Editor, edits: Edits) -> None:
    history = editor.history
    going = {*_left_behind(history, edits), *_void(editor)}
    unlinked = {aside.round for aside in going if aside.is_linked}
    for aside in going:
        _remove(format, editor, aside)
    for index in range(len(history.messages)) if unlinked else ():
        is_models = history.message_sides[index] == "model"
        if is_models and history.message_rounds[index] in unlinked and not editor.is_removed(index):
            format.unlink(editor, index)


def _left_behind(history: History, edits: Edits) -> Iterator[Aside]:
    """A response may not end in thinking, and hosted tools go once nothing else of it is left."""
    stays: dict[int, list[bool]] = defaultdict(list)
    for step in history.steps:
        is_text_action = isinstance(step, Call) and step.is_text_action
        if history.message_sides[step.message] == "model" and not is_text_action:
            stays[step.round].append(edits.get(step, True) is not None)
    last = {number: _last_true(flags) for number, flags in stays.items() if not all(flags)}
    pinned = {aside.round for aside in history.asides if aside.kind == "opaque"}
    for aside in reversed(history.asides):
        if aside.round not in last:
            continue
        is_emptied = last[aside.round] < 0 and aside.round not in pinned
        is_trailing = aside.position > last[aside.round]
        if is_emptied or (is_trailing and aside.kind in ("thinking", "blank")):
            yield aside
        else:
            del last[aside.round]


def _last_true(flags: list[bool]) -> int:
    return max((place for place, flag in enumerate(flags) if flag), default=-1)


def _void(editor: Editor) -> Iterator[Aside]:
    history = editor.history
    first = 0 if history.voids_all_thinking else min(editor.changed, default=len(history.messages))
    is_response = history.message_sides[first : first + 1] == ["model"]
    for aside in history.asides:
        # Linked reasoning is void with its own response too, which follows it.
        shares_round = is_response and aside.round == history.message_rounds[first]
        is_after = aside.message >= first or (aside.is_linked and shares_round)
        is_void = aside.is_bound and is_after and history.strips_thinking
        if is_void or (aside.is_linked and aside.round in editor.unlinked):
            yield aside


def _remove(format: Format, editor: Editor, aside: Aside) -> None:
    index = aside.message
    if aside.key is None:
        editor.remove(index)
    elif editor.is_removed(index):
        return
    elif aside.block is not None:
        editor.blocks(index, aside.key)[aside.block] = None
    elif aside.key == format.content_key:
        editor.message(index)[aside.key] = format.no_content
    else:
        editor.changed[index] = format.without_thinking(editor.message(index))
