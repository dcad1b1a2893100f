"""Cutting a recorded run short, and finding in hindsight what the agent needed from its past."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ctxjev_core._history.steps import Call, History, Message, Step
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.activity import activity_of
from ctxjev_core._understand.changes import changes_of
from ctxjev_core._understand.parts import Part
from ctxjev_core.evaluation.facts import facts_in

MIN_HISTORY_TOKENS = 20_000
HORIZON_CALLS = 40
_MIN_FACTS = 3


@dataclass(frozen=True)
class Case:
    messages: list[Message]
    """The run up to the cut."""
    facts: frozenset[str]
    """What one of the next calls used, only older tool traffic held, and nothing gave again."""
    edits: frozenset[str]
    """The texts that those calls replaced, where the history showed them whole."""
    all_facts: frozenset[str]
    all_edits: frozenset[str]
    """As `facts` and `edits`, with those that the agent looked up again before it used them."""


def texts_of(step: Step) -> list[str]:
    """What was typed, then what came back."""
    if isinstance(step, Call):
        return ["\n".join(strings_in(step.arguments)), step.output]
    return [step.text]


def _unnumbered(text: str) -> str:
    return Part("", text, 0, origin="file").text


def shown_in(history: History) -> str:
    """All the text of a history, with file views as the files have them."""
    return "\n".join(_unnumbered(text) for step in history.steps for text in texts_of(step))


def cases_of(
    run: History, cuts: Sequence[float], min_tokens: int = MIN_HISTORY_TOKENS
) -> Iterator[Case]:
    """`cuts` are shares of the run's tool rounds."""
    ends = {call.round: call for call in sorted(run.calls, key=lambda call: call.result_message)}
    rounds = sorted(number for number, call in ends.items() if call.result_message >= 0)
    hindsight = Hindsight(run)
    for last in sorted({rounds[int(len(rounds) * share)] for share in cuts} if rounds else ()):
        end = ends[last].result_message + 1
        if sum(run.message_tokens[:end]) >= min_tokens and (case := hindsight.case(last, end)):
            yield case


class Hindsight:
    """The cases of one run. They are asked for in order, so that each step is read once."""

    def __init__(self, run: History) -> None:
        self._run, self._passed = run, 0
        self._facts, self._unnumbered = cache(facts_in), cache(_unnumbered)
        self._said: set[str] = set()
        self._older: set[str] = set()
        self._latest: list[Call] = []

    def case(self, last_round: int, end: int) -> Case | None:
        """The case for a cut before message `end`, unless too little was needed after it."""
        self._advance(last_round, end)
        needed, used, replaced = self._needs()
        if len(needed) < _MIN_FACTS:
            return None
        all_edits = frozenset(filter(self._was_shown, replaced))
        edits = frozenset(filter(replaced.__getitem__, all_edits))
        return Case(self._run.messages[:end], frozenset(needed), edits, frozenset(used), all_edits)

    def _facts_of(self, steps: Sequence[Step]) -> set[str]:
        return set().union(*(self._facts(text) for step in steps for text in texts_of(step)))

    def _advance(self, last_round: int, end: int) -> None:
        steps = self._run.steps
        while self._passed < len(steps) and (step := steps[self._passed]).message < end:
            if isinstance(step, Call):
                self._latest.append(step)
            else:
                self._said |= self._facts(step.text)
            self._passed += 1
        self._older |= self._facts_of([call for call in self._latest if call.round < last_round])
        self._latest = [call for call in self._latest if call.round >= last_round]

    def _needs(self) -> tuple[set[str], set[str], dict[str, bool]]:
        """The facts that the next calls needed, and all the older ones that they used.

        Last come the texts that they replaced, each with whether it holds a needed line.
        """
        given = self._facts_of(self._latest)

        def older(text: str) -> frozenset[str]:
            return (self._facts(text) & self._older) - self._said

        needed: set[str] = set()
        used: set[str] = set()
        replaced: dict[str, bool] = {}
        results: list[str] = []
        calls, current, steps = 0, -1, self._run.steps
        for step in map(steps.__getitem__, range(self._passed, len(steps))):
            if step.round != current:  # calls made together cannot have seen each other's results
                given.update(*map(self._facts, results))
                results, current = [], step.round
            typed, *returned = texts_of(step)
            if isinstance(step, Call):
                used |= (own := older(typed))
                needed |= own - given
                changes = changes_of(step.arguments, activity_of(step.name, step.arguments))
                for old in (change.old for change in changes if change.old):
                    if lines := {fact for fact in older(old) if " " in fact}:
                        replaced[old] = replaced.get(old) or not lines <= given
                if (calls := calls + 1) == HORIZON_CALLS:
                    break
            given |= self._facts(typed)
            results += returned
        return needed, used, replaced

    def _was_shown(self, old: str) -> bool:
        past = map(self._run.steps.__getitem__, reversed(range(self._passed)))
        return any(old in self._unnumbered(text) for step in past for text in texts_of(step))
