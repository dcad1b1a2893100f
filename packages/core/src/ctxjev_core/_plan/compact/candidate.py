"""One call while a plan is made: which of its lines stay, and what it would become."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, NamedTuple

from ctxjev_core._history.cuts import Cut, cut, cut_image
from ctxjev_core._history.notes import CHANGED, OUTPUT, Note, label, owner_of
from ctxjev_core._history.steps import Rewrite
from ctxjev_core._support.text import to_json
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core._understand.facts import CallFacts
from ctxjev_core._understand.parts import Part

State = Literal["dropped", "shortened", "whole"]

# Estimates that steer the choice; the finished plan is counted exactly.
_FRAMING_TOKENS = 4
_NOTE_TOKENS = 10
_ID_TOKENS = 10
_LABEL_TOKENS = 9
_GAP_TOKENS = 3
_NUMBERED_GAP_TOKENS = 7


class Shortened(NamedTuple):
    note: Note
    body: str
    cuts: list[Cut]


class Candidate:
    def __init__(self, facts: CallFacts, *, arguments_pinned: bool = False) -> None:
        self.facts = facts
        self.call = call = facts.call
        self.state: State = "dropped"
        self.reason = ""
        """The rule that holds it in the history, if one does."""
        self.must_stay_whole = False
        self.bulky = {} if arguments_pinned else facts.bulky
        self.parts = facts.parts[:1] if arguments_pinned else facts.parts
        self.kept = {part: bytearray(len(part.lines)) for part in self.parts}
        self.spent = 0.0
        self.whole_cost = call.tokens + _FRAMING_TOKENS
        argument_tokens = call.argument_tokens
        if self.bulky:
            argument_tokens = len(to_json(facts.slim_arguments())) // 3 + 2
        ids = 1 + len(self.bulky) + len(call.images)
        self.stub_cost = argument_tokens + _FRAMING_TOKENS + _NOTE_TOKENS + _ID_TOKENS * ids

    def cost_of(self, part: Part, start: int, end: int) -> float:
        """Roughly what keeping these lines would add."""
        kept = self.kept[part]
        missing = kept.count(0, start, end)
        if not missing or self.state == "whole":
            return 0.0
        cost = part.tokens(start, end) * missing / (end - start)
        if kept.find(1, max(start - 1, 0), end + 1) < 0:
            cost += _NUMBERED_GAP_TOKENS if part.numbers else _GAP_TOKENS
            if part.name != OUTPUT and 1 not in kept:
                cost += _LABEL_TOKENS
        return cost

    def keep(self, part: Part, start: int, end: int) -> None:
        self.kept[part][start:end] = b"\1" * (end - start)

    @cached_property
    def _output_cut(self) -> Cut:
        return cut(self.facts.output.original, owner_of(self.call))

    @cached_property
    def _other_cuts(self) -> dict[str, Cut]:
        owner = owner_of(self.call)
        cuts = {name: cut(text, owner) for name, text in self.bulky.items()}
        for number, image in enumerate(self.call.images, 1):
            cuts[f"image{number if number > 1 else ''}"] = cut_image(image, owner)
        return cuts

    def shortened(self, *, bare: bool = False, carries_index: bool = False) -> Shortened:
        """The note and the kept passages; with `bare`, as if no passage were kept."""
        facts, output = self.facts, self.facts.output
        earlier = facts.note or Note(facts.outcome)
        kept = self.kept
        if self.state == "whole":
            kept = {part: _all_allowed(part) for part in self.parts}
        cuts = self._other_cuts
        has_id = bool(cuts or earlier.named or carries_index)
        fits_whole = len(output.original) <= 3 * _ID_TOKENS or (
            not bare and 0 not in kept[output] and not output.numbers
        )
        if OUTPUT not in dict(earlier.cuts) and fits_whole and has_id and not output.barred:
            body = output.original
        else:
            body = "" if bare else output.excerpt(kept[output])
            if OUTPUT not in dict(earlier.cuts):
                cuts = {OUTPUT: self._output_cut, **cuts}
        body = f"\n{body}" if body else ""
        for part in () if bare else self.parts[1:]:
            if passages := part.excerpt(kept[part]):
                body += label(part.name) + passages
        ids = {**dict(earlier.cuts), **{name: piece.id for name, piece in cuts.items()}}
        note = earlier._replace(
            stale=earlier.stale or CHANGED * facts.stale, cuts=tuple(ids.items())
        )
        return Shortened(note, body, list(cuts.values()))

    def rewrite(self, shortened: Shortened, recallable: bool) -> Rewrite:
        arguments = self.facts.slim_arguments() if self.bulky else None
        return Rewrite(shortened.note.render(recallable) + shortened.body, arguments)

    def tokens_as(self, rewrite: Rewrite, count: CountTokens) -> int:
        if rewrite.arguments is None:
            return self.call.argument_tokens + count(rewrite.text)
        return count(self.call.name) + count(to_json(rewrite.arguments)) + count(rewrite.text)


def _all_allowed(part: Part) -> bytearray:
    kept = bytearray(b"\1" * len(part.lines))
    for index in part.barred:
        kept[index] = 0
    return kept
