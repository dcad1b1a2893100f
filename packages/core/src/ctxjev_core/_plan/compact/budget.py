"""The planner of `compact`: the rules first, and then a search that fills the target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from ctxjev_core._history.steps import Call, Edits, History, Replacements
from ctxjev_core._plan.compact.brief import RECENT, Brief
from ctxjev_core._plan.compact.candidate import SMALL_RESULT_TOKENS, Candidate
from ctxjev_core._plan.compact.companions import tie
from ctxjev_core._plan.compact.fill import ByRank, ByValue, InEqualShares
from ctxjev_core._plan.compact.render import Rendered, Renderer
from ctxjev_core._plan.compact.rules import Rules
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._score.scorer import Scores, action_for

Write = Callable[[Edits], tuple[Replacements, History]]
"""Shows what a draft would give. Only this knows the format, and so the exact size."""

UNSEEN = "too large to send whole"

_MOST_FILLS = 4
# Of the room: how much may stay unused, and how little is too little to go by estimates.
_CLOSE_ENOUGH = 0.012
_TIGHT = 0.1
_NARRATED_SHARE = 0.25
# A loop whose required part is this near its trigger would compact on every request.
_CROWDED = 0.85
_LEAST_UNSEEN_TOKENS = 2000
# Reading excerpts again shifts sizes slightly, so over budget a gain under this is no gain.
_FLOOR_NOISE = 0.02


class Plan(NamedTuple):
    rendered: Rendered
    candidates: dict[Call, Candidate]
    replacements: Replacements
    after: History
    target: int | None
    unchanged_because: str = ""


def unchanged(brief: Brief, reason: str) -> Plan:
    return Plan(Rendered(), {}, {}, brief.history, brief.target, reason)


def plan(brief: Brief, scores: Scores, write: Write) -> Plan:
    """Each try gives up more: first nothing, then old narration's calls, then unseen text."""
    history, trigger = brief.history, brief.options.trigger
    made = _Search(brief, scores, write).filled()
    sparing = bool(trigger and made.after.tokens > trigger * _CROWDED)
    if sparing:
        made = _Search(brief, scores, write, sparing=True).filled()
    if made.after.tokens > brief.ceiling:
        newest = [call for call, reason in brief.pinned.items() if reason == RECENT]
        shared = _Search(brief, scores, write, sparing=sparing, newest=newest).shared(made)
        made = min(made, shared, key=lambda each: each.after.tokens)
    least = brief.options.min_reduction
    is_over = made.target is not None and made.after.tokens > made.target
    if is_over and not trigger and any(each.note for each in brief.facts.calls.values()):
        least = max(least, _FLOOR_NOISE, SMALL_RESULT_TOKENS / history.tokens)
    is_slight = history.tokens - made.after.tokens < max(history.tokens * least, 1)
    if is_slight and not history.voids_all_thinking:
        return unchanged(brief, "too little to gain")
    return made


class _Search:
    """Choices are made on estimates. Each draft is then counted exactly, to correct them."""

    def __init__(
        self,
        brief: Brief,
        scores: Scores,
        write: Write,
        *,
        sparing: bool = False,
        newest: list[Call] | None = None,
    ) -> None:
        self._brief, self._scores, self._write = brief, scores, write
        calls = brief.open_calls
        candidates = [Candidate(brief.facts.calls[call]) for call in calls]
        tie(candidates, brief)
        self._newest = [Candidate(brief.facts.calls[call]) for call in newest or ()]
        round_costs = _round_costs(brief)
        self._selection = selection = Selection([*candidates, *self._newest], round_costs)
        selection.open_rounds.update(call.round for call in brief.pinned)
        for candidate in self._newest:
            candidate.bulky, candidate.reason = [], UNSEEN
            selection.open(candidate)
        room = brief.score_request().room
        rules = Rules(selection, brief, room)
        rules.keep_the_state_of_the_work()
        rules.keep_the_request_valid()
        worth = dict(zip(calls, scores.relevance))
        whole = rules.keep_calls_behind_words(worth, sparing=sparing)
        # Calls that stay whole for their narration come on top, so as not to starve the passages.
        self._target = brief.target
        if self._target and (extra := int(whole - max(room, 0) * _NARRATED_SHARE)) > 0:
            self._target, room = min(self._target + extra, brief.history.tokens), room + extra
        rules.keep_a_carrier()
        selection.settle()
        # What the rules took is now in `selection.room`, as a debt.
        self._spare = room + selection.room - sum(c.trace_cost for c in candidates)
        self._spare += _thinking_that_may_go(brief, round_costs)
        trace_room = brief.folding.room or (brief.target if sparing and brief.target else inf)
        self._renderer = Renderer(selection, brief, trace_room)

    def _draft(self) -> Plan:
        rendered = self._renderer.draft()
        return Plan(rendered, self._selection.by_call, *self._write(rendered.edits), self._target)

    def filled(self) -> Plan:
        """The older calls get the room that the rules leave. With no target, the scorer decides."""
        selection, scores, target = self._selection, self._scores, self._target
        tiers = scores.tiers or [action_for(score) for score in scores.relevance]
        if target is None:
            selection.room = inf
            ByRank(selection, scores.relevance, tiers).as_judged()
            return self._draft()
        floor, spare = None, self._spare
        if spare < target * _TIGHT:
            floor = self._draft()
            if (spare := target - floor.after.tokens) <= 0:
                return floor
        if scores.valuation:
            return self._fit(ByValue(selection, scores.valuation), target, spare, floor)
        return self._fit(ByRank(selection, scores.relevance, tiers), target, spare, floor)

    def shared(self, whole: Plan) -> Plan:
        """The newest results share all the room under the ceiling.

        Where the rest is over it anyway, they still get enough for the model to go on.
        """
        floor, ceiling = self._draft(), int(self._brief.ceiling)
        spare = ceiling - floor.after.tokens
        if spare <= 0:
            spare = max(ceiling // 2, _LEAST_UNSEEN_TOKENS)
            if floor.after.tokens + spare >= whole.after.tokens:
                return whole
        fill = InEqualShares(self._selection, self._newest, self._brief.goal)
        return self._fit(fill, floor.after.tokens + spare, spare, floor)

    def _fit(self, fill: Callable[[], None], target: int, spare: float, best: Plan | None) -> Plan:
        """The largest draft within the target. `spare` is the room left, and negative if over."""
        selection, tolerance = self._selection, spare * _CLOSE_ENOUGH
        fills, overshoots = 0, 0
        while spare < 0 or (spare > tolerance and fills < _MOST_FILLS):
            if spare < 0:  # undo the latest choices, twice as boldly each time
                if not selection.give_back((tolerance / 2 - spare) * 2**overshoots):
                    break
                overshoots += 1
            else:  # aim at the middle of the tolerance, since estimates err both ways
                selection.room = spare - tolerance / 2
                fill()
                fills += 1
                if not selection.touched:
                    break
            latest = self._draft()
            spare = target - latest.after.tokens
            if spare >= 0 and (best is None or latest.after.tokens >= best.after.tokens):
                best = latest
        return best or self._draft()


def _round_costs(brief: Brief) -> Counter[int]:
    """By round, the narration and the thinking that stay only if one of its calls does."""
    history, costs = brief.history, Counter[int]()
    for number, texts in brief.folding.loose.items():
        costs[number] += sum(text.tokens for text in texts)
    leaving = brief.folding.leaving
    anchored = {
        s.round
        for s in history.steps
        if not isinstance(s, Call) and s.role == "assistant" and s not in leaving
    }
    anchored.update(call.round for call in brief.pinned)
    for index, size in () if history.strips_thinking else history.thinking_tokens.items():
        if history.message_rounds[index] not in anchored:
            costs[history.message_rounds[index]] += size
    return costs


def _thinking_that_may_go(brief: Brief, round_costs: Counter[int]) -> int:
    narration = (text.tokens for texts in brief.folding.loose.values() for text in texts)
    return sum(round_costs.values()) - sum(narration)
