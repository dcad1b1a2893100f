"""One call while a plan is made: which of its lines stay, and roughly what that costs."""

from __future__ import annotations

from functools import cached_property
from typing import Literal

from ctxjev_core._history.notes import OUTPUT, Deed
from ctxjev_core._history.steps import Call
from ctxjev_core._understand.call_facts import CHARS_PER_TOKEN, CallFacts
from ctxjev_core._understand.deeds import deed_of
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.units.region import Span

State = Literal["dropped", "shortened", "whole"]

SMALL_RESULT_TOKENS = 60
"""A result up to this size stays whole, since its note would take much of what it saves."""
# Estimates that steer the choice; the finished plan is counted exactly.
_FRAMING_TOKENS = 5
_NOTE_TOKENS = 9
_ID_TOKENS = 10
_LABEL_TOKENS = 9
_STALE_TOKENS = 4
_ERROR_TOKENS = 25
_TRACE_SHARE = 0.6  # of its own size, since repeats share an entry


class Candidate:
    """A call that may be cut. It starts out dropped, and `Selection` gives it room."""

    def __init__(self, facts: CallFacts) -> None:
        self.facts, self.call = facts, facts.call
        self.state: State = "dropped"
        self.reason = ""
        """The rule that holds it in the history, if one does."""
        self.is_untouchable = False
        """Whether it has to stay exactly as it is, and so cannot even carry a trace."""
        self.bulky = facts.bulky
        """The arguments that are left out unless they earn their place."""
        self.companions: list[Call] = []
        """The calls that have to stay if this one does."""
        self.kept: dict[Part, bytearray] = {}
        self.spent = 0.0
        self.whole_cost = self.call.tokens + _FRAMING_TOKENS

    @cached_property
    def deed(self) -> Deed | None:
        return deed_of(self.facts)

    @cached_property
    def trace_cost(self) -> float:
        """What is left of it if it goes."""
        note = self.facts.note
        deeds = [deed for trace in (note.traces if note else ()) for deed in trace.deeds]
        if self.deed:
            deeds.append(self.deed)
        size = sum(len(deed.tool) + len(deed.subject) + 12 for deed in deeds) / CHARS_PER_TOKEN
        return size * _TRACE_SHARE if deeds else 0.0

    @property
    def is_small(self) -> bool:
        """A result that an earlier pass left whole under a note, or only marked, is small still."""
        facts, tokens = self.facts, self.call.output_tokens
        if facts.note and (facts.note.stale or OUTPUT not in facts.cuts):
            tokens = tokens * len(facts.body) // len(self.call.output)
        return tokens <= SMALL_RESULT_TOKENS

    @cached_property
    def stub_cost(self) -> float:
        """The least that it costs to stay: its short arguments, and its note or small result."""
        facts, call = self.facts, self.call
        ids = len(self.bulky) + len(call.images) + (not self.is_small)
        if not ids and not facts.stale:
            return self.whole_cost
        left_out = sum(len(facts.long_arguments[name]) for name in self.bulky)
        arguments: float = call.argument_tokens
        if left_out:
            slim = {name: value for name, value in call.arguments.items() if name not in self.bulky}
            arguments = len(str(slim)) / 3 + 2
        cost = (
            arguments + _FRAMING_TOKENS + _NOTE_TOKENS + _ID_TOKENS * max(ids, len(facts.cuts), 1)
        )
        if self.is_small:
            cost += call.output_tokens
        elif facts.outcome in ("failed", "running"):
            cost += _ERROR_TOKENS
        if facts.note and facts.note.traces:
            cost += self.trace_cost
        return cost + _STALE_TOKENS if facts.stale else min(cost, self.whole_cost)

    @property
    def cost_to_stay(self) -> float:
        """What its stub costs more than its trace."""
        return max(self.stub_cost - self.trace_cost, 1.0)

    def can_quote(self, part: Part) -> bool:
        """False for an argument that comes with the call, and for a small result."""
        if part.name == OUTPUT:
            return not self.is_small
        return part.name in self.bulky or part.name not in self.call.arguments

    def lines_of(self, part: Part) -> bytearray:
        """A byte for each line, which is 1 if it stays."""
        if part not in self.kept:
            self.kept[part] = bytearray(len(part.lines))
        return self.kept[part]

    def cost_of(self, part: Part, spans: list[Span]) -> float:
        """Roughly what keeping these lines would add."""
        if self.state == "whole":
            return 0.0
        kept = self.lines_of(part)
        cost = part.cost_of(kept, spans)
        return cost + _LABEL_TOKENS if cost and part.name != OUTPUT and 1 not in kept else cost
