"""Gets a questionnaire answered: splits what is too long, and finds what the firewall refuses."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ctxjev_core._score.jev.client import Client, connect
from ctxjev_core._score.jev.questionnaire import Json, Questionnaire, Scope, Subject, context_tokens
from ctxjev_core._score.jev.replies import FirewallError, TooLongError
from ctxjev_core._score.jev.settings import Settings
from ctxjev_core._score.scorer import Usage
from ctxjev_core.errors import ScorerError

_LEAST_CONTEXT_TOKENS = 200
# Past this many refusals a refused batch is given up whole, or the search would eat the deadline.
_MAX_REFUSALS = 48
_NO_SUBJECT = Subject("none", {})


@dataclass
class Findings:
    """Filled as answers arrive, so that those before a failure can still be cached."""

    answers: dict[str, list[float]] = field(default_factory=dict)
    """By subject. A subject that the firewall refused has none."""
    rays: list[str] = field(default_factory=list)
    """The firewall's reference for each refusal."""
    scope: Scope = Scope.EVERYTHING
    usage: Usage = field(default_factory=Usage)


async def ask(
    questionnaire: Questionnaire,
    batches: Iterable[Sequence[Subject]],
    settings: Settings,
    findings: Findings,
) -> None:
    async with connect(settings) as client:
        asking = _Asking(questionnaire, settings, client, findings)
        work = _together(asking.settle(batch, context_tokens(settings)) for batch in batches)
        try:
            await asyncio.wait_for(work, settings.deadline)
        except asyncio.TimeoutError:
            raise ScorerError(f"Jev did not finish within {settings.deadline:g} s") from None
        findings.usage = client.usage


async def _together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """The first failure stops the others."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


class _Asking:
    def __init__(
        self, questionnaire: Questionnaire, settings: Settings, client: Client, findings: Findings
    ) -> None:
        self._questionnaire = questionnaire
        self._settings = settings
        self._client = client
        self._findings = findings
        self._probing = asyncio.Lock()
        self._context_passes: bool | None = None

    async def settle(self, subjects: Sequence[Subject], limit: int) -> None:
        """Ends with an answer for each subject that is not refused. No body is sent twice."""
        context = self._context(limit)
        try:
            answers = await self._ask(context, subjects)
        except TooLongError:
            await self._settle_smaller(subjects, limit, context)
        except FirewallError as refusal:
            self._findings.rays.append(refusal.ray)
            if not await self._find_passing_context(limit):
                return
            if self._context(limit) != context:
                await self.settle(subjects, limit)
            elif len(subjects) > 1 and len(self._findings.rays) <= _MAX_REFUSALS:
                await self._settle_halves(subjects, limit)
        else:
            for subject in subjects:
                asked = self._questionnaire.question_ids(subject)
                self._findings.answers[subject.key] = [answers[question] for question in asked]

    def _context(self, limit: int) -> Json:
        return self._questionnaire.context(limit, self._findings.scope)

    async def _ask(self, context: Json, subjects: Sequence[Subject]) -> dict[str, float]:
        return await self._client.ask(
            self._questionnaire.body(self._settings.model, context, subjects)
        )

    async def _settle_halves(self, subjects: Sequence[Subject], limit: int) -> None:
        middle = len(subjects) // 2
        await _together(self.settle(half, limit) for half in (subjects[:middle], subjects[middle:]))

    async def _settle_smaller(self, subjects: Sequence[Subject], limit: int, sent: Json) -> None:
        """The reply does not say which part is too long, so both shrink."""
        if len(subjects) > 1:
            await self._settle_halves(subjects, max(limit // 2, _LEAST_CONTEXT_TOKENS))
            return
        while self._context(limit) == sent:
            limit //= 2
            if limit < _LEAST_CONTEXT_TOKENS:
                raise ScorerError("Jev finds even a request about one entry too long")
        await self.settle(subjects, limit)

    async def _find_passing_context(self, limit: int) -> bool:
        """Every request holds the context, so it is tried alone, once, and narrowed if refused."""
        async with self._probing:
            if self._context_passes is None:
                self._context_passes = await self._probe(limit)
        return self._context_passes

    async def _probe(self, limit: int) -> bool:
        refused = None
        for scope in Scope:
            context = self._questionnaire.context(limit, scope)
            if context != refused and not await self._is_refused(context):
                self._findings.scope = scope
                return True
            refused = context
        return False

    async def _is_refused(self, context: Json) -> bool:
        try:
            await self._ask(context, [_NO_SUBJECT])
        except (FirewallError, TooLongError) as error:
            return isinstance(error, FirewallError)
        return False
