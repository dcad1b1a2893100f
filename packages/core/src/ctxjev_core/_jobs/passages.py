"""An entry before and after an edit, as the passages that stayed, went or are new."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Literal, NamedTuple

from ctxjev_core._history.notes import LABEL, OUTPUT, Note, split_note
from ctxjev_core._history.steps import Call, Edits, Rewrite, Step
from ctxjev_core._support.text import as_text
from ctxjev_core._understand.facts import CallFacts
from ctxjev_core._understand.parts import Part

Fate = Literal["kept", "cut", "added"]
_Span = tuple[int, int]


class Passage(NamedTuple):
    part: str
    """Where it is: "text", "output", "image", or the name of one of a call's arguments."""
    fate: Fate
    text: str
    """A part's kept and cut passages, joined, are its original. For an image, its media type."""


def passages_of(steps: Iterable[Step], edits: Edits) -> dict[str, list[Passage]]:
    """Read back from the edits, so that planning has nothing to record."""
    return {step.id: [p for p in _passages(step, edits) if p.text] for step in steps}


def _passages(step: Step, edits: Edits) -> Iterator[Passage]:
    fate: Fate = "cut" if step in edits else "kept"
    edit = edits.get(step)
    yield from _rewritten(step, edit) if edit else _whole(step, fate)
    if isinstance(step, Call):
        yield from (Passage("image", fate, image.media_type) for image in step.images)


def _whole(step: Step, fate: Fate) -> Iterator[Passage]:
    if isinstance(step, Call):
        yield from (Passage(name, fate, as_text(value)) for name, value in step.arguments.items())
        yield Passage(OUTPUT, fate, step.output)
    else:
        yield Passage("text", fate, step.text)


def _rewritten(step: Step, edit: Rewrite) -> Iterator[Passage]:
    if isinstance(step, Call):
        note, body = split_note(replace(step, output=edit.text))
        if note:
            yield from _excerpted(step, edit, note, body)
            return
    *arguments, old = _whole(step, "kept")
    yield from (*arguments, old._replace(fate="cut"), Passage(old.part, "added", edit.text))


def _excerpted(call: Call, edit: Rewrite, note: Note, body: str) -> Iterator[Passage]:
    shown, *labelled = LABEL.split("\n" + body)
    excerpts = {OUTPUT: shown[1:], **dict(zip(labelled[::2], labelled[1::2]))}
    facts = CallFacts(call)
    parts = {part.name: part for part in facts.parts}
    for name, value in call.arguments.items():
        left = value if edit.arguments is None else edit.arguments.get(name)
        part = parts.pop(name, None) if name in facts.bulky else None
        if left == value:
            yield Passage(name, "kept", as_text(value))
            continue
        spans = [(0, len(left))] if isinstance(left, str) else []
        spans += _located(part, excerpts.get(name, "")) if part else ()
        yield from _divided(name, facts.bulky[name], spans)
    yield Passage(OUTPUT, "added", edit.text.partition("\n")[0])
    for name, part in parts.items():  # the output, and what an earlier pass quoted below it
        is_whole = name == OUTPUT and OUTPUT not in dict(note.cuts)
        spans = [(0, len(part.original))] if is_whole else _located(part, excerpts.get(name, ""))
        yield from _divided(name, part.original, spans)


def _located(part: Part, excerpt: str) -> list[_Span]:
    """Where each passage of an excerpt is in the original. Of equal ones, the first that fits."""
    if not excerpt:
        return []
    starts, original_starts = _starts(part, part.text), _starts(part, part.original)
    stops = {starts[i] + len(line): i + 1 for i, line in enumerate(part.lines)}
    shown = Part(part.name, excerpt, 0, excerpt=True)
    spans, at = [], 0
    for start, stop in shown.spans():
        text, number = shown.join(start, stop), shown.numbers[start]
        follows_gap, is_last = start > 0 and not number, stop == len(shown.lines)
        for first in range(at + follows_gap, len(part.lines)):
            last = stops.get(starts[first] + len(text))
            if (
                last
                and (not is_last or last == len(part.lines))
                and (not number or part.numbers[first] == number)
                and part.text.startswith(text, starts[first])
            ):
                spans.append((original_starts[first], original_starts[last]))
                at = last
                break
    return spans


def _starts(part: Part, text: str) -> list[int]:
    """Where each of the part's lines starts in `text`, which may have line numbers in front."""
    gutters = (len(a) - len(b) for a, b in zip(text.split("\n"), part.text.split("\n")))
    widths = (
        len(line) + (0 if i in part.continued else next(gutters)) + (i + 1 not in part.continued)
        for i, line in enumerate(part.lines)
    )
    return [0, *accumulate(widths)]


def _divided(name: str, text: str, kept: list[_Span]) -> Iterator[Passage]:
    at = 0
    for start, stop in kept:
        yield Passage(name, "cut", text[at:start])
        yield Passage(name, "kept", text[max(at, start) : stop])
        at = max(at, stop)
    yield Passage(name, "cut", text[at:])
