"""A selection turned into edits, with the cuts and the list of dropped calls that go with them."""

from __future__ import annotations

from typing import NamedTuple

from ctxjev_core._history.cuts import Cut, cut
from ctxjev_core._history.notes import LIST, owner_of
from ctxjev_core._history.steps import Call, Edits, Rewrite
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._support.text import to_json
from ctxjev_core._support.tokens import CountTokens


class Rendered(NamedTuple):
    edits: Edits
    cuts: dict[Call, list[Cut]]


class _Change(NamedTuple):
    edit: Rewrite | None
    cuts: list[Cut]
    listing: str = ""
    """For a dropped call, its line in the list."""


class Renderer:
    def __init__(self, selection: Selection, count: CountTokens, recallable: bool) -> None:
        self._selection = selection
        self._count = count
        self._recallable = recallable
        self._changed: dict[Candidate, _Change | None] = dict.fromkeys(selection.candidates)

    def outcome(self) -> Rendered:
        for candidate in self._selection.touched:
            self._changed[candidate] = self._render(candidate)
        self._selection.touched.clear()
        changed = {candidate: rendered for candidate, rendered in self._changed.items() if rendered}
        if dropped := [
            candidate for candidate, rendered in changed.items() if rendered.edit is None
        ]:
            carrier = self._carrier(dropped[0], changed)
            changed[carrier] = self._with_index(carrier, [changed[d].listing for d in dropped])
        return Rendered(
            {candidate.call: rendered.edit for candidate, rendered in changed.items()},
            {candidate.call: rendered.cuts for candidate, rendered in changed.items()},
        )

    def _render(self, candidate: Candidate) -> _Change | None:
        """`None` where the call stays as it is."""
        if candidate.state == "whole":
            return None
        shortened = candidate.shortened(bare=candidate.state == "dropped")
        rewrite = candidate.rewrite(shortened, self._recallable)
        if candidate.state == "dropped":
            arguments = to_json(rewrite.arguments or candidate.call.arguments)
            return _Change(
                None, shortened.cuts, f"{candidate.call.name} {arguments} {rewrite.text}"
            )
        if (
            candidate.facts.stale
            or candidate.tokens_as(rewrite, self._count) < candidate.call.tokens
        ):
            return _Change(rewrite, shortened.cuts)
        return None

    def _carrier(self, first_dropped: Candidate, changed: dict[Candidate, _Change]) -> Candidate:
        """The note goes in a result, the one place where every format allows it."""

        def suitability(candidate: Candidate) -> tuple[bool, bool, int]:
            has_list = bool(candidate.facts.note and candidate.facts.note.listing)
            return (
                candidate in changed,
                has_list,
                -abs(candidate.call.message - first_dropped.call.message),
            )

        candidates = self._selection.candidates
        staying = (d for d in candidates if d.state != "dropped" and not d.must_stay_whole)
        return max(staying, key=suitability)

    def _with_index(self, carrier: Candidate, listings: list[str]) -> _Change:
        shortened = carrier.shortened(carries_index=True)
        note = shortened.note
        earlier = [f"Removed before these: list {note.listing}"] if note.listing else []
        index = cut("\n".join([*earlier, *listings]) + "\n", owner_of(carrier.call, LIST))
        note = note._replace(dropped=note.dropped + len(listings), listing=index.id)
        rewrite = carrier.rewrite(shortened._replace(note=note), self._recallable)
        return _Change(rewrite, [*shortened.cuts, index])
