"""The scorers by name. Each is loaded only when it is chosen."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Union

from ctxjev_core.errors import OptionError

if TYPE_CHECKING:
    from ctxjev_core._score.scorer import Scorer

ScoreFunction = Callable[[str, list[Any], Any], Union[Sequence[float], Awaitable[Sequence[float]]]]
ScorerChoice = Union[str, "Scorer", ScoreFunction]

_SCORERS = {
    "reuse": ("reuse.scorer", "Reuse"),
    "recency": ("recency", "Recency"),
    "local": ("local", "Local"),
    "jev": ("jev.scorer", "Jev"),
}
SCORER_NAMES = tuple(_SCORERS)


def scorer_for(choice: ScorerChoice) -> Scorer:
    from ctxjev_core._score.scorer import Scorer

    if isinstance(choice, Scorer):
        return choice
    if callable(choice):
        return _made("custom", "Custom", choice)
    if choice not in SCORER_NAMES:
        raise OptionError(f"scorer must be {', '.join(SCORER_NAMES)} or a function, not {choice!r}")
    return _made(*_SCORERS[choice])


def _made(module: str, name: str, *arguments: object) -> Scorer:
    scorer: Scorer = getattr(import_module(f"{__package__}.{module}"), name)(*arguments)
    return scorer
