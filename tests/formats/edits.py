"""Edits chosen by the test, so that a rule of a format is checked apart from any planner."""

from ctxjev_core import _formats
from ctxjev_core._history.steps import Call, Constraint, Rewrite
from tests.request_rules import problems

NOTE = "Shorter."


def read(messages, **options):
    return _formats.read(messages, **options)


def written(messages, choose, **options):
    """`choose` gives the edits for a history. The output may have no fault that the input lacks."""
    history = read(messages, **options)
    sent = _formats.with_replacements(messages, _formats.write(history, choose(history)))
    found = problems(sent, messages, bound_thinking=history.strips_thinking)
    assert not set(found) - set(problems(messages))
    return sent


def shorten_calls(history):
    """Every call that may change, but for those of the last round."""
    older = (call for call in history.calls if call.round < history.rounds)
    return {call: Rewrite(NOTE) for call in older if call.constraint < Constraint.FIXED}


def remove_all(history):
    """All of the model's steps that may go, but for those of the last round."""
    older = (step for step in history.steps if step.round < history.rounds)
    own = (step for step in older if isinstance(step, Call) or step.role == "assistant")
    return {step: None for step in own if step.constraint < Constraint.STAYS}
