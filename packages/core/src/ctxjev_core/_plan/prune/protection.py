"""What `prune_messages` may not touch, and why."""

from __future__ import annotations

from ctxjev_core._history.steps import Call, Constraint, History, Step, Text
from ctxjev_core._score.entries import conversation
from ctxjev_core._understand.speech import is_user_speaking, spoken

PROVIDER_RULE = "provider_rule"


class Protection:
    """Reasons are named as the fields of `KeptDrops` are."""

    def __init__(self, history: History, *, last_turn: bool, last: int, user_text: bool) -> None:
        texts = (step for step in history.steps if isinstance(step, Text) and step.role == "user")
        prompts = [text.message for text in texts if spoken(text.text)]
        opening = next((i for i, side in enumerate(history.message_sides) if side != "system"), 0)
        # A host can put its own messages before the first request.
        self._first = {opening, *prompts[:1]}
        self._latest_turn = max(prompts, default=0) if last_turn else len(history.messages)
        self._last_messages = _start_of_last(history, max(last, 1))
        self._user_text = user_text
        found = {step: self._reason(step) for step in conversation(history)}
        self.reasons = {step: reason for step, reason in found.items() if reason}

    def covers(self, message: int) -> bool:
        return message in self._first or message >= min(self._latest_turn, self._last_messages)

    def _reason(self, step: Step) -> str | None:
        end = max(step.message, step.result_message) if isinstance(step, Call) else step.message
        if step.message in self._first or end in self._first:
            return "first_message"
        if end >= self._latest_turn:
            return "latest_turn"
        if end >= self._last_messages:
            return "last_messages"
        is_users = is_user_speaking(step) if isinstance(step, Call) else step.role == "user"
        if is_users and self._user_text:
            return "user_text"
        return PROVIDER_RULE if step.constraint is Constraint.FIXED else None


def _start_of_last(history: History, count: int) -> int:
    """Where the last `count` messages start.

    Neighbours from one side count as one, so that a response or a set of parallel results is one
    message in every format.
    """
    side = None
    for index in range(len(history.messages) - 1, -1, -1):
        is_model = history.message_sides[index] == "model"
        if is_model is not side:
            if not count:
                return index + 1
            side, count = is_model, count - 1
    return 0
