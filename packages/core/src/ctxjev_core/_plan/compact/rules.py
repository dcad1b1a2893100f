"""What stays whatever the scores say: the rules that keep an agent honest and oriented."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import inf

from ctxjev_core._history.steps import Call, Constraint, Text
from ctxjev_core._plan.compact.brief import SPOKEN, Brief
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._understand import progress
from ctxjev_core._understand.deeds import Weight, weight_of
from ctxjev_core._understand.tools import tool_named

_NARRATED = "the assistant's text refers to it"
LATEST_CHECK = "the latest test or build"

# In tokens: the most that a call may cost to be held only for its turn, or for its narration.
_TURN_TOKENS = 1000
_NARRATED_TOKENS = 100
_ACTION_TOKENS = 200
_FEW_BULKY_TOKENS = 8000
_RUNNING_JOBS, _JOB_TURNS = 6, 8
_SERVICES = 8
_SKILLS = 2
_SKILL_FILE_SHARE = 0.25
_RECENT_ROUNDS = 20


class Rules:
    """Each method holds calls in the selection. `room` is about what there is for all of them."""

    def __init__(self, selection: Selection, brief: Brief, room: float) -> None:
        self._selection, self._brief, self._room = selection, brief, room
        self._candidates = selection.by_call
        self._calls = list(brief.facts.calls.values())

    def _hold(self, calls: Iterable[Call], reason: str) -> list[Candidate]:
        held = [self._candidates[call] for call in calls if call in self._candidates]
        for candidate in held:
            self._selection.open(candidate)
            candidate.reason = candidate.reason or reason
        return held

    def _hold_whole(self, calls: Iterable[Call], reason: str) -> None:
        for candidate in self._hold(calls, reason):
            self._selection.take_whole(candidate)
            candidate.is_untouchable = True

    def _stays(self, call: Call) -> bool:
        return call not in self._candidates or self._candidates[call].state != "dropped"

    def keep_the_state_of_the_work(self) -> None:
        """Rule 5: the plan, a skill in use, running jobs, the latest checks and actions."""
        facts, selection = self._brief.facts, self._selection
        plans = [each for each in self._calls if each.activity.sets_plan and each.took_effect]
        for plan in plans[-1:]:  # a script may have done more than set the plan
            hold = self._hold_whole if plan.activity.kind == "plan" else self._hold
            hold([plan.call], "the current plan")
        self._hold(progress.current_tasks(self._calls), "the current plan")
        self._keep_approved_plans()
        self._hold_whole(self._skills_in_use(), "a skill in use")
        jobs = list(facts.running.values())[-_RUNNING_JOBS:]
        running = (job for job in jobs if facts.turns[job.call] > facts.last_turn - _JOB_TURNS)
        self._hold((each.call for each in running), "its job may still be running")
        # Only among the calls that could be cut, so that the run before the newest stays too.
        checks = progress.latest_checks([candidate.facts for candidate in selection.candidates])
        for candidate in self._hold(checks, LATEST_CHECK):
            part = candidate.facts.part()
            for line in progress.outcome_lines(candidate.facts):
                spans = part.closure(line, line + 1)
                selection.take(candidate, part, spans, candidate.cost_of(part, spans))
        if page := facts.ledger.current_page:
            self._hold([page.call], "the current page")
        self._hold(self._latest_actions(), "the latest action of its kind")

    def _keep_approved_plans(self) -> None:
        """Each stays in its call, and its result as far as it says something else."""
        for call in self._brief.approvals:
            self._candidates[call].bulky = []
        for candidate in self._hold(self._brief.approvals, SPOKEN):
            part = candidate.facts.part()
            spans = list(part.spans())
            self._selection.take(candidate, part, spans, candidate.cost_of(part, spans))

    def _skills_in_use(self) -> list[Call]:
        """Some hosts have a tool for skills, and in others the agent reads the skill's file."""
        facts = self._brief.facts
        current = [each for each in self._calls if facts.turns[each.call] >= facts.request_turn]
        loaded = [e.call for e in current if e.activity.kind == "skill" and e.took_effect]
        files = [e for e in current if e.activity.kind == "read" and not e.note]
        read = [e.call for e in files if all(p.endswith("SKILL.md") for p in e.activity.paths)]
        affordable = [call for call in read[-1:] if call.tokens <= self._room * _SKILL_FILE_SHARE]
        return [*loaded[-_SKILLS:], *affordable]

    def _latest_actions(self) -> list[Call]:
        """A real call of a service, such as a refund, tells an agent more surely than a line."""
        latest = {
            candidate.call.name: candidate
            for candidate in self._selection.candidates
            if candidate.facts.activity.kind == "other"
            and candidate.deed
            and weight_of(candidate.deed) is Weight.SERVICE
        }
        newest = sorted(latest.values(), key=lambda c: c.facts.index)[-_SERVICES:]
        return [c.call for c in newest if self._selection.opening_cost(c) <= _ACTION_TOKENS]

    def keep_the_request_valid(self) -> None:
        """Rule 1: what the provider does not let go, or not without a step that stays."""
        leaving = self._brief.folding.leaving
        anchored = {
            step.round
            for step in self._brief.history.steps
            if step not in self._candidates
            and (isinstance(step, Call) or (step.constraint and step.role == "assistant"))
            and step not in leaving
        }
        tied = (
            call
            for call in self._candidates
            if call.constraint is Constraint.STAYS or (call.constraint and call.round in anchored)
        )
        self._hold(tied, "the provider needs the call")

    def keep_calls_behind_words(self, worth: Mapping[Call, float], *, sparing: bool) -> float:
        """Rule 4: words with no call behind them teach a model to report work that it did not do.

        A call that cannot be made small stays whole or goes. A few of those stay, where no size
        was asked for, and their cost is returned. With `sparing`, old narration keeps no call.
        """
        brief, leaving = self._brief, self._brief.folding.leaving
        rounds: dict[int, list[Call]] = defaultdict(list)
        for call in brief.facts.calls:
            rounds[call.round].append(call)
        said = [s for s in brief.history.steps if isinstance(s, Text) and s.role == "assistant"]
        said = [text for text in said if text.text.strip() and text not in leaving]
        first = brief.history.rounds - _RECENT_ROUNDS if sparing else 0
        bulky: dict[Call, float] = {}
        for number in sorted({text.round for text in said if text.round >= first}, reverse=True):
            if not any(map(self._stays, rounds[number])):
                for call, cost in self._best(rounds[number], worth):
                    if self._is_bulky(call, cost, _NARRATED_TOKENS):
                        bulky[call] = cost
                    else:
                        self._hold([call], _NARRATED)
        room = self._selection.room
        if brief.options.target_tokens is None and sum(bulky.values()) <= _FEW_BULKY_TOKENS:
            self._hold(bulky, _NARRATED)
        extra = room - self._selection.room
        self._keep_a_call_in_each_turn({brief.facts.turns[text] for text in said}, worth, sparing)
        return extra

    def _keep_a_call_in_each_turn(
        self, spoken_in: set[int], worth: Mapping[Call, float], sparing: bool
    ) -> None:
        """A turn with text keeps a real call. So does one that needs a result for its traces."""
        facts = self._brief.facts
        turns: dict[int, list[Call]] = defaultdict(list)
        for call in facts.calls:
            turns[facts.turns[call]].append(call)
        for turn, calls in turns.items():
            own = [self._candidates[call] for call in calls if call in self._candidates]
            dropped = [candidate for candidate in own if candidate.state == "dropped"]
            is_folded = (
                self._brief.folding.room and turn not in spoken_in and turn < facts.last_turn
            )
            has_carrier = any(c.state != "dropped" and not c.is_untouchable for c in own)
            lacks_carrier = not (is_folded or has_carrier) and any(c.trace_cost for c in dropped)
            lacks_call = turn in spoken_in and len(dropped) == len(calls)
            if lacks_call or lacks_carrier:
                for call, cost in self._best([candidate.call for candidate in dropped], worth):
                    most = _TURN_TOKENS if sparing or self._brief.folding.room else inf
                    if not self._is_bulky(call, cost, most if lacks_call else _TURN_TOKENS):
                        self._hold([call], _NARRATED)

    def _best(self, calls: list[Call], worth: Mapping[Call, float]) -> list[tuple[Call, float]]:
        """The one that gives most for its cost, if any will do. A plan that is off will not."""
        usable = (call for call in calls if not tool_named(call.name).proposes_plan)
        costs = {call: self._selection.opening_cost(self._candidates[call]) for call in usable}

        def merit(call: Call) -> tuple[bool, float]:
            is_small = not self._is_bulky(call, costs[call], _NARRATED_TOKENS)
            return is_small, (worth.get(call, 0) + 0.1) / costs[call]

        return [(call, costs[call]) for call in sorted(costs, key=merit)[-1:]]

    def _is_bulky(self, call: Call, cost: float, most: float) -> bool:
        return cost > most and bool(self._candidates[call].facts.long_arguments)

    def keep_a_carrier(self) -> None:
        """One note has to name the list of what went."""
        candidates = self._selection.candidates
        if not any(c.state == "shortened" for c in candidates):
            dropped = [c for c in candidates if c.state == "dropped"][::-1]
            cheap = [c for c in dropped if self._selection.opening_cost(c) <= _NARRATED_TOKENS]
            last_resort = () if self._brief.folding.holders else dropped
            self._hold([c.call for c in [*cheap, *last_resort][:1]], "")
