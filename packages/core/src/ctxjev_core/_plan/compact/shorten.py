"""What one call becomes: a note above its excerpts, or a row in the list of what went."""

from __future__ import annotations

from typing import Any, NamedTuple

from ctxjev_core._history import lists
from ctxjev_core._history.cuts import Cut, cut, cut_image
from ctxjev_core._history.notes import (
    CHANGED,
    ENDED,
    OUTPUT,
    PREFIX,
    Note,
    can_name,
    label,
    owner_of,
)
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.file_order import Place
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.parts import Part, keep_lines
from ctxjev_core._understand.progress import closing_lines, telling_lines
from ctxjev_core._understand.tools import NEW_KEYS, OLD_KEYS

# In tokens. A cut that saves less is not worth its id and its gap.
_LEAST_SAVING = 25


class Shown(NamedTuple):
    """A call that stays. Traces are added to its note afterwards."""

    note: Note
    body: str
    arguments: dict[str, Any] | None = None
    """`None` where they stay as they are."""
    cuts: tuple[Cut, ...] = ()
    excerpts: dict[Part, bytearray] | None = None
    """The lines that stay of each part that is no longer whole; `None` if nothing was cut."""


class Dropped(NamedTuple):
    row: str
    cuts: tuple[Cut, ...]


def as_it_is(facts: CallFacts) -> Shown:
    return Shown(facts.note or Note(""), facts.body)


def without_images(facts: CallFacts) -> Shown:
    cuts = _cuts(facts, [], owner_of(facts.call))
    note = Note(facts.told_outcome, cuts=tuple((name, piece.id) for name, piece in cuts.items()))
    return Shown(note, facts.body, None, tuple(cuts.values()), {})


def shown(candidate: Candidate) -> Shown:
    facts, call = candidate.facts, candidate.call
    if candidate.state == "whole":
        return as_it_is(facts)
    absent = _absent_arguments(candidate)
    quoted = [
        name for name in facts.texts if name in absent or name not in (OUTPUT, *call.arguments)
    ]
    excerpts = {part: lines[:] for part, lines in candidate.kept.items() if part.name in quoted}
    needs_note = bool(absent or call.images or facts.cuts)
    lines = _output_lines(candidate, needs_note)
    if lines is None and not needs_note:
        return as_it_is(facts)
    body = facts.output_text
    if lines is not None:
        body = facts.part().excerpt(lines) if lines else ""
        excerpts.update({facts.part(): lines} if lines else {})
    body = f"\n{body}" if body else ""
    for name in quoted:
        for part in (part for part in excerpts if part.name == name and 1 in excerpts[part]):
            body += label(name) + part.excerpt(excerpts[part])
    cuts = _cuts(facts, [OUTPUT] * (lines is not None) + absent, owner_of(call))
    earlier = facts.note or Note("")
    note = earlier._replace(
        outcome=facts.told_outcome,
        stale=(facts.stale if body or facts.stale in (CHANGED, ENDED) or not cuts else "")
        or earlier.stale,
        cuts=(*earlier.cuts, *((name, piece.id) for name, piece in cuts.items())),
    )
    arguments = {k: v for k, v in call.arguments.items() if k not in absent} if absent else None
    return Shown(note, body[1:], arguments, tuple(cuts.values()), excerpts)


def _saving(part: Part, kept: bytearray) -> float:
    return part.tokens(0, len(kept)) - part.cost_of(bytearray(len(kept)), list(part.runs(kept)))


def _absent_arguments(candidate: Candidate) -> list[str]:
    """An argument that would be quoted whole, or nearly, stays in its call."""
    staying = {
        part.name
        for part, kept in candidate.kept.items()
        if part.name in candidate.bulky and not part.barred and _saving(part, kept) < _LEAST_SAVING
    }
    texts = candidate.facts.long_arguments
    if staying.intersection(NEW_KEYS):  # its other half stays too if that costs next to nothing
        staying.update(name for name in OLD_KEYS if len(texts.get(name, "")) < 4 * _LEAST_SAVING)
    return [name for name in candidate.bulky if name not in staying]


def _output_lines(candidate: Candidate, has_note: bool) -> bytearray | None:
    """The lines of the result that stay, or `None` if it stays as it is."""
    facts = candidate.facts
    if candidate.is_small and not facts.stale and PREFIX not in facts.output_text:
        return None
    is_chosen = candidate.is_small or any(part.name == OUTPUT for part in candidate.kept)
    is_plain = not facts.hides_failure and facts.outcome not in ("failed", "running")
    if is_plain and not is_chosen:
        return bytearray()  # as is usual, and then the result need not be split at all
    part = facts.part()
    kept = bytearray(candidate.kept.get(part) or len(part.lines))
    spans = list(part.spans()) if candidate.is_small else []
    needed = (*telling_lines(facts), *closing_lines(facts))
    spans += (span for line in needed for span in part.closure(line, line + 1))
    keep_lines(kept, spans)
    hides_nothing = not part.barred or (OUTPUT in facts.cuts and not facts.stale)
    saving = _saving(part, kept) + facts.tokens_of(OUTPUT) - part.tokens(0, len(kept))
    least = _LEAST_SAVING if has_note else 2 * _LEAST_SAVING
    # A note needs an id to be known as ours, so a stale result with no other cut gets one.
    if hides_nothing and saving < least and (has_note or not facts.stale):
        return None
    return kept


def _cuts(facts: CallFacts, names: list[str], owner: str) -> dict[str, Cut]:
    """The originals of these texts and of the images, unless an earlier pass archived them."""
    cuts = {}
    for name in names:
        if name == OUTPUT and name not in facts.cuts:
            first_line = 1 if facts.first_line is None else facts.first_line
            cuts[name] = cut(facts.output_text, owner, first_line=first_line)
        elif name not in facts.cuts:
            cuts[name] = cut(facts.long_arguments[name], owner)
    for number, image in enumerate(facts.call.images, 1):
        cuts[f"image{number if number > 1 else ''}"] = cut_image(image, owner)
    return cuts


def dropped(facts: CallFacts, place: Place) -> Dropped:
    """No note has to vouch for these cuts, so they have no owner and equal ones share a file."""
    absent = [name for name in facts.long_arguments if can_name(name)]
    cuts = _cuts(facts, [OUTPUT] * bool(facts.output_text) + absent, "")
    earlier = facts.note or Note("")
    named = (*earlier.cuts, *((name, piece.id) for name, piece in cuts.items()))
    stale = CHANGED if earlier.stale == CHANGED else place.later
    note = Note(facts.outcome, stale, named)
    arguments = {name: value for name, value in facts.call.arguments.items() if name not in absent}
    return Dropped(lists.row(facts.call.name, arguments, note, place.order), tuple(cuts.values()))
