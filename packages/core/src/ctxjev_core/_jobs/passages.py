"""An entry before and after an edit, as the passages that stayed, went or are new."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Literal, NamedTuple

from ctxjev_core._history.notes import LABEL, OUTPUT, PREFIX, TEXT
from ctxjev_core._history.steps import Call, Edits, Picture, Rewrite, Step
from ctxjev_core._support.text import as_text
from ctxjev_core._understand.parts import Part

Fate = Literal["kept", "cut", "added"]
_Excerpts = Mapping[Part, bytearray]


class Passage(NamedTuple):
    part: str
    """Where it is: "text", "output", "image", or the name of one of a call's arguments."""
    fate: Fate
    text: str
    """A part's kept and cut passages, joined, are its original. For an image, its media type."""


def passages_of(
    steps: Iterable[Step], edits: Edits, excerpts: Mapping[Step, _Excerpts] | None = None
) -> dict[str, list[Passage]]:
    """Without `excerpts`, as from `prune`, a rewritten text is all new."""
    return {step.id: [p for p in _passages(step, edits, excerpts) if p.text] for step in steps}


def _passages(
    step: Step, edits: Edits, excerpts: Mapping[Step, _Excerpts] | None
) -> Iterator[Passage]:
    edit = edits.get(step)
    fate: Fate = "cut" if step in edits else "kept"
    if isinstance(step, Picture):
        yield Passage("image", fate, step.image.media_type)
    name, text = (OUTPUT, step.output) if isinstance(step, Call) else (TEXT, step.text)
    arguments = step.arguments if isinstance(step, Call) else {}
    if not edit:
        whole = (*((key, as_text(value)) for key, value in arguments.items()), (name, text))
        yield from (Passage(key, fate, value) for key, value in whole)
    else:
        shown = {part.name: (part, kept) for part, kept in (excerpts or {}).get(step, {}).items()}
        for key, value in arguments.items():
            stays = edit.arguments is None or key in edit.arguments
            yield from _divided(key, as_text(value), shown.get(key), stays)
        if excerpts is None:
            yield from (Passage(name, "cut", text), Passage(name, "added", edit.text))
        else:
            yield from _noted(name, text, edit, shown.get(name))
    for image in step.images if isinstance(step, Call) else ():
        yield Passage("image", fate, image.media_type)


def _noted(
    name: str, text: str, edit: Rewrite, shown: tuple[Part, bytearray] | None
) -> Iterator[Passage]:
    """A result's notes come before it, and a prompt's after it."""
    old = set(text.split("\n"))
    notes = (line for line in edit.text.split("\n") if line.startswith(PREFIX) and line not in old)
    added = Passage(name, "added", "\n".join(n for n in notes if not LABEL.match(f"\n{n}\n")))
    body = "\n".join(line for line in text.split("\n") if not line.startswith(PREFIX))
    pieces = _divided(name, text, shown, body.strip() in edit.text)
    yield from (added, *pieces) if name == OUTPUT else (*pieces, added)


def _divided(
    name: str, text: str, shown: tuple[Part, bytearray] | None, stays: bool
) -> Iterator[Passage]:
    if not shown:
        yield Passage(name, "kept" if stays else "cut", text)
        return
    part, kept = shown
    at, above = 0, max(text.find(part.original), 0)  # an earlier pass's note may stand above it
    for start, stop in _in_original(part, kept):
        yield Passage(name, "cut", text[at : above + start])
        yield Passage(name, "kept", text[above + start : (at := above + stop)])
    yield Passage(name, "cut", text[at:])


def _in_original(part: Part, kept: bytearray) -> list[tuple[int, int]]:
    """Where the kept passages are in the text as it came, line numbers included."""
    numbered, bare = part.original.split("\n"), part.text.split("\n")
    gutters = (len(one) - len(other) for one, other in zip(numbered, bare))
    widths = (
        len(line) + (0 if i in part.continued else next(gutters)) + (i + 1 not in part.continued)
        for i, line in enumerate(part.lines)
    )
    starts = [0, *accumulate(widths)]
    return [(starts[start], starts[stop]) for start, stop in part.runs(kept)]
