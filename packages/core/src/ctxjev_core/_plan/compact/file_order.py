"""Where each call stands among those on its files, which its row has to say once it has gone."""

from __future__ import annotations

from typing import NamedTuple

from ctxjev_core._history.lists import READ_AGAIN, Order, tag
from ctxjev_core._history.notes import CHANGED, split_text
from ctxjev_core._history.steps import Call
from ctxjev_core._understand.facts import Facts

_OPENING_CHARS = 2000


class Place(NamedTuple):
    order: Order | None = None
    later: str = ""
    """What later calls did with its files, in the words of a row."""


def places_in(facts: Facts) -> dict[Call, Place]:
    history = tag(next(iter(facts.prompts.values()), "")[:_OPENING_CHARS])
    clock = _clock(facts)
    files_of = {
        call: [facts.ledger.file(each, path) for path in each.files_used]
        for call, each in facts.calls.items()
        if each.files_used
    }
    later: dict[Call, str] = {}
    next_use: dict[str, str] = {}
    for call, files in reversed(files_of.items()):
        uses = [next_use[file] for file in files if file in next_use]
        later[call] = CHANGED if CHANGED in uses else READ_AGAIN if uses else ""
        for file in files:
            is_changed = facts.calls[call].activity.changed or next_use.get(file) == CHANGED
            next_use[file] = CHANGED if is_changed else READ_AGAIN
    places: dict[Call, Place] = {}
    latest: dict[str, str] = {}
    for call, files in files_of.items():
        own = tag(call.call_id)
        # Some servers give every call the same id.
        after = dict.fromkeys(latest[file] for file in files if latest.get(file, own) != own)
        places[call] = Place(Order(own, tuple(after), history, clock), later[call])
        latest.update(dict.fromkeys(files, own))
    return places


def _clock(facts: Facts) -> tuple[int, int]:
    notes = [each.note for each in facts.calls.values() if each.note]
    traces = [trace for note in notes for trace in note.traces]
    traces += filter(None, (split_text(prompt.text).trace for prompt in facts.prompts))
    actions = sum(deed.times for trace in traces for deed in trace.deeds)
    return actions, sum(note.dropped for note in notes)
