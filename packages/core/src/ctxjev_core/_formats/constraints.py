"""How far each step may change: the rules that the providers share."""

from __future__ import annotations

from collections.abc import Set

from ctxjev_core._formats.reader import HOSTED_ROUND, Reader
from ctxjev_core._formats.thinking import has_strict_turns
from ctxjev_core._history.steps import Call, Constraint, History, Text, constrain


def constrain_steps(reader: Reader, ties_thinking: bool) -> None:
    history = reader.history
    reader.fixed.update(dict.fromkeys(reader.open_hosted.values(), HOSTED_ROUND))
    tied = _tie_thinking(reader, ties_thinking)
    _keep_the_opening(reader)
    if has_strict_turns(history.model):
        keep_neighbours_of_system_messages(reader)
    for step in history.steps:
        if isinstance(step, Call):
            _hold_what_is_unseen(step, history)
        elif step.message in reader.beside_opaque:
            # The model's text may cite the unknown part, and a user's attachment may need a text.
            is_models = step.role == "assistant"
            constrain([step], Constraint.FIXED if is_models else Constraint.STAYS)
    for number, steps in reader.responses.items():
        if number in reader.fixed:
            constrain(steps, Constraint.FIXED)
            for call in (step for step in steps if isinstance(step, Call)):
                call.fix(reader.fixed[number])
        elif number in reader.staying:
            constrain(steps, Constraint.STAYS)
        elif number in tied:
            is_held = any(step.constraint > Constraint.WITH_ROUND for step in steps)
            constrain(steps, Constraint.STAYS if is_held else Constraint.WITH_ROUND)
    if history.strips_thinking and history.has_manual_thinking:
        _protect_open_turn(history)
    if history.context_start:
        _leave_what_is_out_of_context(history)


def _hold_what_is_unseen(call: Call, history: History) -> None:
    if call.running:
        call.fix("it is still running")
    elif call.result_message < 0:
        call.fix("no result yet")
    elif call.round < history.message_rounds[call.result_message] == history.rounds:
        call.fix("its result has only just arrived")


def _tie_thinking(reader: Reader, ties_thinking: bool) -> set[int]:
    """The rounds that go only as a whole: thinking that is kept needs all that it led to."""
    history = reader.history
    kept, opaque = set(), set()
    for aside in history.asides:
        if aside.kind == "opaque":
            opaque.add(aside.round)
        elif aside.kind == "thinking":
            # OpenAI drops void reasoning itself, but refuses an id whose reasoning is missing.
            is_needed = aside.is_linked and aside.round in reader.needs_ids
            if is_needed or aside.round in reader.signed:
                aside.is_bound = False
            if not (aside.is_bound and history.strips_thinking):
                kept.add(aside.round)
    tied = reader.signed | kept if ties_thinking else reader.signed
    reader.staying |= tied & opaque
    # The turn in progress has to open with its thinking, which often only its first round has.
    for prompt in _latest_prompts(history) if kept else ():
        if prompt.round + 1 in kept:
            reader.staying.add(prompt.round + 1)
            constrain([prompt], Constraint.STAYS)
    return tied


def _latest_prompts(history: History) -> list[Text]:
    """The user's last text, and before it the last that ended a turn, if this one did not."""
    answered = {call.round for call in history.calls}
    prompts = [step for step in history.steps if isinstance(step, Text) and step.role == "user"]
    return [*[text for text in prompts if text.round not in answered][-1:], *prompts[-1:]]


def _keep_the_opening(reader: Reader) -> None:
    """A history that opens with the user has to go on doing so."""
    history = reader.history
    texts = (step for step in history.steps if isinstance(step, Text) and step.role == "user")
    opening = [text for text in texts if not text.round]
    opening = opening or [picture for picture in history.pictures if not picture.round]
    constrain(sorted(opening, key=lambda text: text.tokens)[:1], Constraint.STAYS)
    if history.message_sides[:1] == ["model"]:
        reader.staying.add(1)


def keep_neighbours_of_system_messages(reader: Reader, among: Set[int] | None = None) -> None:
    """In mid-conversation, a system message has to sit between a user message and a response."""
    history = reader.history
    sides, rounds = history.message_sides, history.message_rounds
    start = next((index for index, side in enumerate(sides) if side != "system"), len(sides))
    places = {index for index in range(start + 1, len(sides)) if sides[index] == "system"}
    before = {index - 1 for index in (places if among is None else places & among)}
    reader.staying.update(rounds[index] + 1 for index in before)
    for step in (*history.steps, *history.pictures) if before else ():
        if (step.result_message if isinstance(step, Call) else step.message) in before:
            constrain([step], Constraint.STAYS)
            if isinstance(step, Call):
                reader.staying.add(step.round)


def _protect_open_turn(history: History) -> None:
    """With manual thinking, a tool loop in progress must open with a thinking block.

    An edit before that block would void it, so only what comes after it may change.
    """
    calls, prompts = history.calls, _latest_prompts(history)
    opening = (prompts[0].round if len(prompts) > 1 else 0) + 1
    thoughtful = {aside.round for aside in history.asides if aside.is_bound}
    if opening in thoughtful and calls and calls[-1].round == history.rounds:
        for step in (*history.steps, *history.pictures):
            if step.round <= opening and isinstance(step, Call):
                step.fix("the open tool loop needs its first thinking")
            elif step.round <= opening:
                step.constraint = Constraint.FIXED


def _leave_what_is_out_of_context(history: History) -> None:
    """The provider has summarised these steps, so they cost nothing."""
    for step in (*history.steps, *history.pictures):
        if step.message < history.context_start and isinstance(step, Call):
            step.fix("the provider has summarised it")
            step.argument_tokens = step.output_tokens = 0
        elif step.message < history.context_start and isinstance(step, Text):
            step.constraint, step.tokens = Constraint.FIXED, 0
