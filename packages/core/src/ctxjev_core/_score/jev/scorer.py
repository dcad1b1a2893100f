"""The `Jev` scorer: from a request for scores to questions, and from the answers to scores."""

from __future__ import annotations

import inspect
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from ctxjev_core._score.jev.cache import ScoreCache, cache_keys
from ctxjev_core._score.jev.questionnaire import (
    Json,
    Questionnaire,
    Scope,
    Subject,
    context_tokens,
    encode,
)
from ctxjev_core._score.jev.questions import call_questionnaire, entry_questionnaire
from ctxjev_core._score.jev.settings import settings_from
from ctxjev_core._score.jev.verdicts import scores_from
from ctxjev_core._score.scorer import Scorer, ScoreRequest, Scores
from ctxjev_core._support.options import check_share
from ctxjev_core.errors import OptionError, StorageError
from ctxjev_core.files import expanded

if TYPE_CHECKING:
    from ctxjev_core._score.jev.asking import Findings

_KEEP_THRESHOLD = 0.5
# Of the room for subjects, so that the largest leaves space for its own questions.
_SUBJECT_SHARE = 0.4


class Request(NamedTuple):
    """One POST. Besides this, only the key is sent."""

    url: str
    body: bytes


class _Round(NamedTuple):
    """A request made ready to send."""

    questionnaire: Questionnaire
    context: Json
    keys: dict[str, str]
    cached: dict[str, list[float]]
    batches: list[list[Subject]]


class Jev(Scorer):
    """The `jev` scorer with its settings. Those left out come from the environment.

    api_key: TYPESAFE_API_KEY. An empty one means none.
    base_url: TYPESAFE_BASE_URL, for OpenRouter, a gateway or a local server.
    model: TYPESAFE_DEFAULT_MODEL, or else "jev-latest".
    deadline: the seconds allowed for all of a history's requests and retries, 60 by default.
    concurrency: how many requests may be under way at once, 5 by default.
    max_questions, max_state_tokens, max_request_tokens: the limits of one request.
    keep_threshold: the probability at which `compact` counts an answer as yes, 0.5 by default.
        If it is given and no budget is, it alone decides.
    cache: a file to keep answers in. Without one they last as long as this object.
    """

    name, judges = "jev", True

    def __init__(
        self,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        model: str | None = None,
        deadline: float | None = None,
        concurrency: int | None = None,
        max_questions: int | None = None,
        max_state_tokens: int | None = None,
        max_request_tokens: int | None = None,
        keep_threshold: float | None = None,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        check_share(keep_threshold=keep_threshold)
        self._settings = settings_from(
            api_key=api_key,
            base_url=base_url,
            model=model,
            deadline=deadline,
            concurrency=concurrency,
            max_questions=max_questions,
            max_state_tokens=max_state_tokens,
            max_request_tokens=max_request_tokens,
        )
        self.decides_alone = keep_threshold is not None
        self._keep_threshold = _KEEP_THRESHOLD if keep_threshold is None else keep_threshold
        self._cache = ScoreCache(None if cache is None else expanded(cache))

    def preview(
        self, function: Callable[..., object], /, *arguments: Any, **options: Any
    ) -> list[Request]:
        """What `function(*arguments, scorer=self, **options)` would send. It needs no key.

        `function` is `compact_messages`, `prune_messages` or the like. It is stopped at scoring.
        """
        if inspect.iscoroutinefunction(function):
            raise OptionError("preview takes the plain function, not its async twin")
        try:
            function(*arguments, scorer=_Interceptor(self), **options)
        except _InterceptedError as stop:
            settings, ready = self._settings, self._prepare(stop.request)
            bodies = (
                ready.questionnaire.body(settings.model, ready.context, b) for b in ready.batches
            )
            return [Request(settings.url, encode(body)) for body in bodies]
        return []

    def score(self, request: ScoreRequest) -> Awaitable[Scores]:
        self._settings.check_sendable()
        return self._score(request, self._prepare(request))

    def _prepare(self, request: ScoreRequest) -> _Round:
        settings = self._settings
        limit = context_tokens(settings)
        make = call_questionnaire if request.planner == "compact" else entry_questionnaire
        questionnaire = make(request, int(limit * _SUBJECT_SHARE))
        context = questionnaire.context(limit, Scope.EVERYTHING)
        keys = cache_keys(questionnaire, context, settings)
        known = self._cache.get(keys.values(), len(questionnaire.questions))
        cached = {subject: known[key] for subject, key in keys.items() if key in known}
        pending = [subject for subject in questionnaire.subjects if subject.key not in cached]
        return _Round(
            questionnaire, context, keys, cached, questionnaire.batches(context, pending, settings)
        )

    async def _score(self, request: ScoreRequest, ready: _Round) -> Scores:
        from ctxjev_core._score.jev.asking import Findings, ask

        findings = Findings(dict(ready.cached))
        try:
            if ready.batches:
                await ask(ready.questionnaire, ready.batches, self._settings, findings)
        finally:
            unsaved = self._remember({ready.keys[k]: v for k, v in findings.answers.items()})
        answers = [findings.answers.get(subject.key) for subject in ready.questionnaire.subjects]
        refused = [step.id for step, given in zip(request.steps, answers) if given is None]
        scores = scores_from(request, answers, self._keep_threshold)
        notices = (*_firewall_notices(findings, refused), *unsaved)
        return replace(scores, usage=findings.usage, notices=notices)

    def _remember(self, answers: dict[str, list[float]]) -> list[str]:
        """A cache that cannot be written is worth a notice, but not the answers paid for."""
        try:
            if answers:
                self._cache.put(answers)
        except StorageError as error:
            return [f"Jev's scores were not cached: {error}"]
        return []


def _firewall_notices(findings: Findings, refused: list[str]) -> list[str]:
    ray = next((f" (cf-ray {ray})" for ray in findings.rays if ray), "")
    notices = []
    if findings.scope is not Scope.EVERYTHING:
        kept = "the conversation's words" if findings.scope is Scope.WORDS else "the goal"
        notices.append(f"Jev's firewall refused the shared context{ray}, so it was cut to {kept}")
    if refused:
        named = ", ".join(refused[:5]) + (", ..." if len(refused) > 5 else "")
        notices.append(
            f"Jev's firewall refused {len(refused)} of the entries{ray}. Scored offline: {named}"
        )
    return notices


class _InterceptedError(Exception):
    def __init__(self, request: ScoreRequest) -> None:
        self.request = request


class _Interceptor(Scorer):
    """Stands in for a `Jev` up to the moment of scoring."""

    name = Jev.name

    def __init__(self, jev: Jev) -> None:
        self.decides_alone = jev.decides_alone

    def score(self, request: ScoreRequest) -> Scores:
        raise _InterceptedError(request)
