"""What is settled before any scoring: what is off limits, the target, and what folds."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import inf
from typing import NamedTuple

from ctxjev_core._history.steps import Call, Constraint, History, Step, Text
from ctxjev_core._plan.compact.fold import fold
from ctxjev_core._plan.compact.folding import Folding
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._understand.facts import Facts
from ctxjev_core._understand.speech import default_goal, echo_in, is_user_speaking

DEFAULT_KEEP = 0.2
RECENT, PINNED, SPOKEN = "in the latest rounds", "pinned", "holds your own words"
# A small window has no room to spare, so there the newest results count if the target holds them.
_SMALL_TARGET = 12_000


class Options(NamedTuple):
    """The options of one compaction that planning obeys."""

    goal: str | None = None
    target_tokens: int | None = None
    keep: float | None = None
    keep_rounds: int = 1
    pin: Collection[str] = ()
    fold: bool = False
    recallable: bool = False
    min_reduction: float = 0.0
    trigger: int | None = None
    """In a loop, the size that a request must not pass. The target is then only an aim."""
    overhead_share: float = 1.0
    """In a loop, how much of the target may go to what cannot be cut before the target grows."""


@dataclass(eq=False)
class Brief:
    history: History
    facts: Facts
    options: Options
    goal: str
    pinned: dict[Call, str]
    """The calls that are not up for cutting, each with the reason."""
    target: int | None
    """`None` where the scorer's own verdicts decide."""
    ceiling: float
    """The size past which even the newest results are shortened."""
    folding: Folding
    overhead: int = 0
    """The tokens that not even folding can cut."""
    approvals: Collection[Call] = ()
    """The approved plans. They stay, but a result need not repeat its call."""

    @property
    def open_calls(self) -> list[Call]:
        return [call for call in self.facts.calls if call not in self.pinned]

    @property
    def has_work(self) -> bool:
        is_over = self.target is None or self.history.tokens > self.target
        return is_over or self.history.voids_all_thinking

    def score_request(self) -> ScoreRequest:
        calls, leaving = self.open_calls, self.folding.leaving
        others = self.history.tokens - sum(step.tokens for step in (*calls, *leaving))
        others -= voided_thinking(self.history, calls)
        room = inf if self.target is None else self.target - others
        return ScoreRequest(self.history, self.goal, calls, "compact", room, leaving, self.facts)


def outline(
    history: History, facts: Facts, options: Options, *, scorer_decides: bool = False
) -> Brief:
    held = _held(history, options.pin)
    pinned = _pinned_calls(history, held, options)
    older = [call for call in facts.calls if call not in pinned]
    overhead = _overhead(history, facts, pinned, held, options.keep_rounds)
    target, ceiling = options.target_tokens, inf
    if target is not None:
        ceiling = options.trigger or target
        if options.trigger:
            newest = sum(call.tokens for call, reason in pinned.items() if reason == RECENT)
            target = _grown(target, options.trigger, overhead, newest, options.overhead_share)
    elif options.keep is not None or not scorer_decides:
        keep = DEFAULT_KEEP if options.keep is None else options.keep
        target = target_for_share(history, older, keep, overhead if options.fold else None)
    goal, folding = options.goal or default_goal(history), Folding()
    if options.fold and target is not None and history.tokens > target:
        first_kept = history.rounds - options.keep_rounds + 1
        spoken = [call for call, reason in pinned.items() if reason == SPOKEN]
        folding = fold(
            history, facts, older, spoken, held, first_kept, target - overhead, ceiling - overhead
        )
        pinned = {call: why for call, why in pinned.items() if call not in folding.released}
    approvals = [c for c, why in pinned.items() if why == SPOKEN and echo_in(c) is not None]
    pinned = {call: why for call, why in pinned.items() if call not in approvals}
    return Brief(
        history, facts, options, goal, pinned, target, ceiling, folding, overhead, approvals
    )


def _grown(target: int, trigger: int, overhead: int, newest: int, share: float) -> int:
    """A loop's target, with room made for overhead past its share, so that it crowds nothing out.

    The history then keeps the same part of all that is left under the trigger.
    """
    allowed = target * share
    fits_within = target < _SMALL_TARGET and newest <= target * 0.9
    if (overhead - newest if fits_within else overhead) <= allowed:
        return target
    left = max(trigger - overhead, 0)
    return min(overhead + int((target - allowed) * left / (trigger - allowed)), trigger)


def _held(history: History, pin: Collection[str]) -> set[Step]:
    exact, globs = set(pin), [glob for glob in pin if not set("*?[").isdisjoint(glob)]

    def is_pinned(step: Step) -> bool:
        names = (step.id, step.call_id, step.name) if isinstance(step, Call) else (step.id,)
        return any(name in exact or any(fnmatchcase(name, g) for g in globs) for name in names)

    return set(filter(is_pinned, history.steps))


def _pinned_calls(history: History, held: set[Step], options: Options) -> dict[Call, str]:
    pinned = {}
    for call in history.calls:
        if call.constraint is Constraint.FIXED:
            pinned[call] = call.fixed_because
        elif call in held:
            pinned[call] = PINNED
        # A result that came late is as new as the round that it came in.
        elif history.message_rounds[call.result_message] > history.rounds - options.keep_rounds:
            pinned[call] = RECENT
        elif is_user_speaking(call):
            pinned[call] = SPOKEN
    return pinned


def _overhead(
    history: History, facts: Facts, pinned: dict[Call, str], held: set[Step], keep_rounds: int
) -> int:
    """What not even folding can cut: system text, opaque parts, pinned calls, latest words."""
    texts = (step for step in history.steps if isinstance(step, Text))
    return (
        history.preamble_tokens
        + history.opaque_tokens
        + sum(call.tokens for call, reason in pinned.items() if reason != SPOKEN)
        + sum(
            text.tokens
            for text in texts
            if text.role not in ("user", "assistant")
            or text in held
            or text.round > history.rounds - keep_rounds
            or (text in facts.prompts and facts.turns[text] == facts.last_turn)
        )
    )


def target_for_share(
    history: History, older: list[Call], keep: float, overhead: int | None = None
) -> int:
    """The size with that share of the older calls; and, given the `overhead`, of the words."""
    if keep == 1 or not (older or overhead is not None):
        return history.tokens
    # Thinking that has to go anyway is not room for more tool traffic.
    size = history.tokens - voided_thinking(history, older)
    traffic = sum(call.tokens for call in older)
    if overhead is None:
        return size - traffic + int(traffic * keep)
    # Folding is there to make room for passages, so the words that stay come on top of theirs.
    words = max(size - overhead - traffic, 0)
    return overhead + int(traffic * keep + min(words, max(words, traffic / 2) * keep))


def voided_thinking(history: History, older: list[Call]) -> int:
    """The tokens of thinking that go if the first of these calls is edited."""
    if not (older and history.strips_thinking):
        return 0
    return sum(size for i, size in history.thinking_tokens.items() if i > older[0].result_message)
