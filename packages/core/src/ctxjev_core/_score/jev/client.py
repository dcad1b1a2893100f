"""Jev over HTTP: a bounded number of requests at once, each retried while that may help."""

from __future__ import annotations

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import astuple
from typing import Any

import httpx

from ctxjev_core._score.jev.questionnaire import encode
from ctxjev_core._score.jev.replies import PassingError, check_status, quotable, read_answers
from ctxjev_core._score.jev.settings import Settings
from ctxjev_core._score.scorer import Usage
from ctxjev_core.errors import ScorerError

_RETRIES = 2
_FIRST_PAUSE_SECONDS = 0.5
_JITTER = 0.25


class Client:
    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        self.usage = Usage()
        self._settings = settings
        self._http = http
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._ends = time.monotonic() + settings.deadline

    async def ask(self, body: dict[str, Any]) -> dict[str, float]:
        """The probability of yes for each question in a request's body."""
        # The slot is held through a pause, so that a busy server gets fewer requests.
        async with self._slots:
            response = await self._post_with_retries(encode(body))
        answers, usage = read_answers(response, body["questions"])
        self._count(usage)
        return answers

    def _count(self, usage: Usage) -> None:
        self.usage = Usage(*(sum(pair) for pair in zip(astuple(self.usage), astuple(usage))))

    async def _post_with_retries(self, content: bytes) -> httpx.Response:
        for attempt in range(_RETRIES):
            try:
                return await self._post(content)
            except PassingError as error:
                pause = error.retry_after
                if pause is None:
                    pause = _FIRST_PAUSE_SECONDS * 2**attempt * (1 - _JITTER * random.random())
                if time.monotonic() + pause >= self._ends:
                    raise
            await asyncio.sleep(pause)
        return await self._post(content)

    async def _post(self, content: bytes) -> httpx.Response:
        settings = self._settings
        self._count(Usage(requests=1))  # a refused request has left the machine too
        try:
            response = await self._http.post(settings.url, content=content)
        except httpx.TimeoutException:
            raise PassingError(f"Jev at {settings.host} did not answer in time") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Not chained: the original holds the request, and so the key.
            cause = quotable(str(error), settings.api_key) or type(error).__name__
            raise PassingError(f"cannot reach Jev at {settings.host}: {cause}") from None
        check_status(response, settings.api_key)
        return response


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[Client]:
    headers = {"Content-Type": "application/json", "User-Agent": "ctxjev"}
    if settings.api_key:
        headers["Authorization"] = f"Bearer {settings.api_key}"
    try:
        http = httpx.AsyncClient(
            headers=headers,
            # Half, so that one stalled connection leaves time for another try.
            timeout=settings.deadline / 2,
            # A transport of our own ignores the proxy variables: what is local stays local.
            transport=httpx.AsyncHTTPTransport() if settings.is_local else None,
        )
    except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:
        cause = quotable(str(error), settings.api_key)
        raise ScorerError(f"the proxy or certificate settings are unusable: {cause}") from None
    async with http:
        yield Client(settings, http)
