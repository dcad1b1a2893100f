"""Deciding which surviving step tells of each stretch of steps that went."""

from __future__ import annotations

from collections import defaultdict

from ctxjev_core._history.notes import AFTER, ANSWERED, BEFORE, Trace
from ctxjev_core._history.steps import Call, Step, Text
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.traces import Gone
from ctxjev_core._understand.facts import Facts

# Of a run of folded turns, the newest few keep a line each, and the older ones share one.
_TURNS_TOLD_APART = 4


def needed_as_carriers(candidates: list[Candidate], facts: Facts) -> set[Candidate]:
    """The whole calls that give up their images, because nothing else could take a note.

    Each turn that lost an action needs a note. If none did, the list of what went still needs one.
    """
    turns: dict[int, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        turns[facts.turns[candidate.call]].append(candidate)
    dropped = [each for each in candidates if each.state == "dropped"]
    with_traces = {facts.turns[each.call] for each in dropped if each.trace_cost}
    needed = set()
    for group in [turns[turn] for turn in with_traces] or ([candidates] if dropped else []):
        staying = [each for each in group if each.state != "dropped" and not each.is_untouchable]
        if all(each.state == "whole" and each.call.images for each in staying):
            needed.update(staying[:1])
    return needed


class Placing:
    """Is shown a history's steps in order, each as gone, as a carrier, or as the start of a turn.

    Actions are told in the next result of their turn, or else in the last, so that none seems to
    come before the request for it. A turn that has no result left is told after its prompt.
    """

    def __init__(self) -> None:
        self.places: dict[tuple[Step, str], Gone] = {}
        """By the step that carries it, and its place there."""
        self.elsewhere = Gone()
        """What needs no line of its own, such as reads, and only has to be found again."""
        self.carriers: list[Call] = []
        self._pending = Gone()
        self._anchor: Step | None = None
        """The last step of this turn that can carry a trace."""
        self._run: list[Text] = []
        """Folded prompts that have nothing left between them."""

    def gone(self, gone: Gone, earlier: tuple[Trace, ...] = ()) -> None:
        """`earlier` are the traces that the step itself carried."""
        self._take_over(earlier, before=True)
        self._pending.add(gone)
        self._take_over(earlier, before=False)

    def carrier(self, call: Call, traces: tuple[Trace, ...]) -> None:
        self._take_over(traces, before=True)
        self._settle(call, BEFORE)
        self.stays()
        self.carriers.append(call)
        self._anchor = call
        self._take_over(traces, before=False)

    def passes_over(self) -> None:
        """A call that stays and can carry nothing. What came before it is not told after it."""
        if isinstance(self._anchor, Call) and self._pending.deeds:
            self._settle(self._anchor, AFTER)
        self.stays()

    def stays(self) -> None:
        """A step that stays ends a run of folded prompts."""
        if not self._run:
            return
        older = self._run[:-_TURNS_TOLD_APART]
        shared = Gone()
        for prompt in older:
            shared.add(self.places.pop((prompt, ANSWERED), Gone()))
        if shared:
            self.places[older[-1], ANSWERED] = shared
        self._run = []

    def prompt(self, text: Text, trace: Trace | None, *, can_carry: bool) -> None:
        self._end_turn()
        self._anchor = text if can_carry else None
        if can_carry:
            self._run.append(text)
            self.gone(Gone(), (trace,) if trace else ())

    def finish(self) -> None:
        self._end_turn()
        self.stays()
        if self._pending.deeds and self.carriers:
            self._settle(self.carriers[-1], AFTER)
        self.elsewhere.add(self._pending)

    def _take_over(self, traces: tuple[Trace, ...], *, before: bool) -> None:
        """Those of a step's traces that tell of what came before it, or else the others."""
        for trace in traces:
            if (trace.place == BEFORE) == before:
                self._pending.add_trace(trace)
                self._pending.answers = self._pending.answers or trace.place == ANSWERED

    def _end_turn(self) -> None:
        """With nothing to carry it, what is pending waits for the next turn."""
        anchor, pending = self._anchor, self._pending
        if isinstance(anchor, Call):
            self._settle(anchor, ANSWERED if pending.answers else AFTER)
        elif anchor:
            self._settle(anchor, ANSWERED)

    def _settle(self, holder: Step, place: str) -> None:
        pending, self._pending = self._pending, Gone()
        if pending.deeds or (pending.answers and place == ANSWERED):
            self.places.setdefault((holder, place), Gone()).add(pending)
        else:
            self.elsewhere.add(pending)
