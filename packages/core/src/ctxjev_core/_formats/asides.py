"""What goes along with the edits: void thinking, and all that belonged only to removed steps."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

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
    """A response may not end in thinking, and hosted tools go once nothing else of it is left.

    Results that came early can divide a response into stretches, and none of those may either.
    """
    stretches = list(accumulate(side != "model" for side in history.message_sides))
    counts: Counter[int] = Counter()
    staying: dict[int, list[tuple[int, int]]] = defaultdict(list)
    thinned = set()
    for step in history.steps:
        is_text_action = isinstance(step, Call) and step.is_text_action
        if history.message_sides[step.message] == "model" and not is_text_action:
            if edits.get(step, True) is None:
                thinned.add(step.round)
            else:
                staying[step.round].append((stretches[step.message], counts[step.round]))
            counts[step.round] += 1
    pinned = {aside.round for aside in history.asides if aside.kind == "opaque"}
    closed = set()
    for aside in reversed(history.asides):
        stretch, steps = stretches[aside.message], staying[aside.round]
        if aside.round not in thinned or (aside.round, stretch) in closed:
            continue
        is_emptied = not steps and aside.round not in pinned
        is_trailing = not any(own == stretch and at >= aside.position for own, at in steps)
        if is_emptied or (is_trailing and aside.kind in ("thinking", "blank")):
            yield aside
        else:
            closed.add((aside.round, stretch))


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
