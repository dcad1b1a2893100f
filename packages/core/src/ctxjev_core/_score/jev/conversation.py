"""The whole conversation as masked lines, shortened in stages until it fits a state."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ctxjev_core._history.steps import Call, Step
from ctxjev_core._score.entries import conversation, flatten
from ctxjev_core._score.jev.questionnaire import abridge, tokens
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._support.masking import redact_named_fields
from ctxjev_core._support.text import clip, to_json
from ctxjev_core._understand.speech import spoken

_NAME_CHARS = 60
_GAP_TOKENS = 10


class Line(NamedTuple):
    speaker: str
    """`user`, `assistant`, or a call's key."""
    text: str
    tool: str = ""
    outcome: str = ""


class _Stage(NamedTuple):
    """The characters allowed for each kind of line."""

    user: int
    assistant: int
    input: int


_STAGES = (
    _Stage(8000, 4000, 1000),
    _Stage(4000, 2000, 200),
    _Stage(2000, 600, 100),
    _Stage(1000, 200, 60),
    _Stage(400, 100, 40),
)


def lines_of(request: ScoreRequest) -> dict[Step, Line]:
    lines: dict[Step, Line] = {}
    calls = 0
    for step in conversation(request.history):
        if isinstance(step, Call):
            calls += 1
            name = clip(flatten(step.name), _NAME_CHARS) or "tool"
            outcome = request.facts.calls[step].outcome
            lines[step] = Line(f"c{calls}", _input(step.arguments), name, outcome)
        elif text := flatten(spoken(step.text) if step.role == "user" else step.text):
            lines[step] = Line(step.role, text)
    return lines


def _input(arguments: dict[str, Any]) -> str:
    """Short arguments first, so that a path survives where a file's content does not.

    Each is masked under its name and unescaped, which is how its secrets are best recognised.
    """
    fields = redact_named_fields(arguments).items()
    texts = (f"{k}: {v if isinstance(v, str) else to_json(v)}" for k, v in fields)
    return ", ".join(sorted(map(flatten, texts), key=len))


def fitted(lines: Sequence[Line], limit: int) -> list[str]:
    for stage in _STAGES:
        shown = [_render(line, stage) for line in lines]
        if tokens(shown) <= limit:
            return shown
    return _newest(lines, shown, limit)


def _render(line: Line, stage: _Stage) -> str:
    if line.tool:
        return f"{line.speaker}: {line.tool}({clip(line.text, stage.input)}) {line.outcome}"
    chars = stage.user if line.speaker == "user" else stage.assistant
    return f"{line.speaker}: {abridge(line.text, chars)}"


def _newest(lines: Sequence[Line], shown: list[str], limit: int) -> list[str]:
    """The last stage: the user's words in up to half of the room, then the newest steps."""
    kept: set[int] = set()
    newest_first = range(len(lines) - 1, -1, -1)
    users = [index for index in newest_first if lines[index].speaker == "user"]
    room = limit - 2 * _GAP_TOKENS
    for candidates, reserve, overhead in ((users, limit // 2, _GAP_TOKENS), (newest_first, 0, 1)):
        for index in candidates:
            if index not in kept:
                cost = tokens(shown[index]) + overhead
                if cost > room - reserve:
                    break
                kept.add(index)
                room -= cost
    history = []
    for is_kept, run in groupby(range(len(lines)), key=kept.__contains__):
        texts = [shown[index] for index in run]
        history += texts if is_kept else [f"({len(texts)} steps left out)"]
    return history
