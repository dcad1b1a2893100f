"""Which cuts a conversation has lost, since one archive serves them all.

A scope says what ctxjev's own notes in a history name, as the lines of a list, oldest first. The
conversation has lost those cuts, and all that they lead to.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ctxjev_core._history import lists
from ctxjev_core._history.cuts import first_line_of
from ctxjev_core._history.lists import Order, Row
from ctxjev_core._history.notes import AFTER, LIST, TEXT, Note, named_in, split_note, split_text
from ctxjev_core._history.steps import Call, History, Step
from ctxjev_core._support.text import as_text, clip
from ctxjev_core.archive.archive import Archive
from ctxjev_core.archive.layout import decoded

if TYPE_CHECKING:
    from ctxjev_core._formats import Messages

Scope = Sequence[str]

IN_HISTORY = "(in-history)"
"""In place of a tool's name, in the row that names the history's last call on a file."""

_ARGUMENT_CHARS = 200


def scope_of(messages: Messages) -> list[str]:
    """What a history may recall, as a value that JSON can carry.

    An id that is merely mentioned does not count, or any conversation could ask for any cut.
    """
    scope: list[str] = []
    unplaced: list[str] = []
    history = history_of(messages)
    for step, named in groupby(named_in(history), key=lambda named: named.step):
        cuts = tuple((each.name, each.id) for each in named if each.name != LIST)
        if isinstance(step, Call) and (note := split_note(step)[0]):
            told = Note(note.outcome, note.stale, cuts)
            row = lists.row(step.name, _subject(step), told, Order(lists.tag(step.call_id)))
            unplaced += [lists.link(note.listing)] if note.listing else []
        else:
            row = lists.row(lists.CONVERSATION, {}, Note("returned", "", cuts))
        scope += around(step, row if cuts else "")
    # Such a list has calls from all over the history, and most are older than those that stayed.
    lost = list(dict.fromkeys([*unplaced, *scope]))
    return [*lost, *_latest_on_files(history)] if lost else []


def _latest_on_files(history: History) -> list[str]:
    """A row for the last call on each file, since what was lost of that file may be older."""
    # Not above: a plugin compiles all that it imports.
    from ctxjev_core._understand.call_facts import CallFacts

    latest: dict[str, Call] = {}
    for facts in (CallFacts(call, 0, None) for call in history.calls):
        for path in facts.files_used:
            latest.pop(path, None)
            latest[path] = facts.call
    return [
        lists.row(IN_HISTORY, {"path": path}, Note("ok"), Order(lists.tag(call.call_id)))
        for path, call in latest.items()
    ]


def history_of(messages: Messages) -> History:
    from ctxjev_core import _formats  # not above: a plugin's search would wait for it to compile

    return _formats.read(_formats.message_list(messages), count_tokens=len)


def around(step: Step, row: str) -> list[str]:
    """A step's own row, between links to the lists of what went before it and after it."""
    if isinstance(step, Call):
        note = split_note(step)[0] or Note("")
        named, later = note.named, [each.listing for each in note.traces if each.place == AFTER]
    else:
        named = split_text(step.text).named if step.role == "user" else []
        later = [cut_id for name, cut_id in named if name == LIST]
    earlier = [cut_id for name, cut_id in named if name == LIST and cut_id not in later]
    return [*map(lists.link, earlier), *([row] if row else []), *map(lists.link, later)]


def _subject(call: Call) -> dict[str, Any]:
    """Enough of the arguments to say which call it was."""
    return {str(key): _brief(value) for key, value in call.arguments.items()}


def _brief(value: Any) -> Any:
    text = as_text(value)
    return value if len(text) <= _ARGUMENT_CHARS else clip(text, _ARGUMENT_CHARS)


def rows_of(scope: Scope) -> list[Row]:
    return list(lists.rows_in("\n".join(scope)))


def leads_to(archive: Archive, scope: Scope, cut_id: str) -> bool:
    """Whether the conversation has lost this cut. It reads no further than it must."""
    levels = (rows for _, _, rows in branches(archive, scope))
    return any(cut_id == other for rows in levels for row in rows for _, other in row.named)


def branches(archive: Archive, scope: Scope) -> Iterator[tuple[str, bytes, list[Row]]]:
    """The id, content and rows of each cut that can name others, the scope itself first.

    All that are equally far away are read together, since a remote store is slow to answer.
    """
    level = rows_of(scope)
    seen: set[str] = set()
    yield "", b"", level
    while level:
        named = (pair for row in level for pair in row.named)
        wanted = {key: name for name, key in named if name in (LIST, TEXT) and key not in seen}
        seen.update(wanted)
        level = []
        for cut_id, data in archive.texts(wanted).items():
            if first_line_of(cut_id, data) is not None and (text := decoded(data)):
                rows = list(lists.rows_in(text)) if wanted[cut_id] == LIST else _notes_on(text)
                level += rows
                yield cut_id, data, rows


def _notes_on(text: str) -> list[Row]:
    """Words that a summary replaced may open with the summary before it."""
    named = split_text(text.removeprefix("user: ")).named
    return [Row(lists.CONVERSATION, "{}", named)] if named else []
