"""The user's own function as a scorer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ctxjev_core._score.entries import masked
from ctxjev_core._score.scorer import Scorer, ScoreRequest, Scores
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core.errors import ScorerError, describe

_BATCH_ENTRIES = 50


class Custom(Scorer):
    name = "custom"

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def score(self, request: ScoreRequest) -> Scores | Awaitable[Scores]:
        goal, entries = redact_secrets(request.goal), list(map(masked, request.entries))
        starts = range(0, len(entries), _BATCH_ENTRIES)
        batches = [entries[start : start + _BATCH_ENTRIES] for start in starts]
        sizes = list(map(len, batches))
        calls = [(goal, batch, {"latest": list(request.latest)}) for batch in batches]
        answers = call_each(self._function, calls, "the scorer")
        if isinstance(answers, list):
            return _checked(answers, sizes)

        async def later() -> Scores:
            return _checked(await answers, sizes)

        return later()


def call_each(
    function: Callable[..., Any], calls: Iterable[Sequence[Any]], name: str
) -> list[Any] | Awaitable[list[Any]]:
    """The answers of a user's function, in turn. If it is async, they share one event loop."""
    answers: list[Any] = []
    pending = (function(*arguments) for arguments in calls)

    async def finish(first: Awaitable[Any]) -> list[Any]:
        with _blamed_on(name):
            answers.append(await first)
            for answer in pending:
                answers.append(await answer if isinstance(answer, Awaitable) else answer)
        return answers

    with _blamed_on(name):
        for answer in pending:
            if isinstance(answer, Awaitable):
                return finish(answer)
            answers.append(answer)
    return answers


@contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ScorerError(f"{name} failed with {describe(error)}") from error


def _checked(answers: list[Any], sizes: list[int]) -> Scores:
    from numbers import Real

    relevance: list[float] = []
    for answer, size in zip(answers, sizes):
        is_list = isinstance(answer, Iterable) and not isinstance(answer, (dict, set, str, bytes))
        scores = list(answer) if is_list else []
        if len(scores) != size:
            given = f"{len(scores)} scores" if is_list else type(answer).__name__
            raise ScorerError(f"the scorer must give a list of {size} scores, and gave {given}")
        for score in scores:
            if not (isinstance(score, Real) and 0 <= float(score) <= 1):
                raise ScorerError(f"the scorer gave {score!r:.40}, not a number from 0 to 1")
        relevance += map(float, scores)
    return Scores(relevance)
