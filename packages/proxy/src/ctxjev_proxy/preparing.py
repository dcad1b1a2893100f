"""What to send in place of a request's body. Whatever goes wrong, the request still goes."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from starlette.requests import Request

from ctxjev_core import Compaction
from ctxjev_core.archive import tool
from ctxjev_core.errors import CtxjevError
from ctxjev_proxy import codings, reports, tickets
from ctxjev_proxy.bodies import Body, parsed_object
from ctxjev_proxy.compactors import Compactors, Needs
from ctxjev_proxy.refusal import Refusal, too_large
from ctxjev_proxy.reports import Reports, log
from ctxjev_proxy.routes import Route
from ctxjev_proxy.settings import Settings

# Enough that a long compaction holds up no one else. More would take memory, and be no faster.
_THREADS = 6


class Prepared(NamedTuple):
    body: bytes | None
    """`None` if it goes on byte for byte."""
    report: str

    @property
    def outcome(self) -> str:
        return self.report.partition(";")[0]


class Preparer:
    def __init__(self, settings: Settings, compactors: Compactors, reports: Reports) -> None:
        self._limit, self._compactors, self._reports = settings.max_body_bytes, compactors, reports
        self._tickets = tickets.Tickets(compactors.archive_of)
        self._threads = ThreadPoolExecutor(_THREADS)

    async def prepare(self, request: Request, raw: bytes, route: Route, harder: bool) -> Prepared:
        """`harder` is for a request that the provider has found too long."""
        work = self._threads.submit(self._attempt, request, raw, route, harder)
        return await asyncio.wrap_future(work)

    def _attempt(self, request: Request, raw: bytes, route: Route, harder: bool) -> Prepared:
        try:
            with self._reports.seconds.time():
                return self._prepare(request, raw, route, harder)
        except Refusal:
            raise
        except Exception as error:
            # Only ctxjev's own messages are known not to quote a body.
            cause = error if isinstance(error, CtxjevError) else type(error).__name__
            log.warning("a request went on unchanged, since it could not be read: %s", cause)
            return Prepared(None, "unreadable")

    def _prepare(self, request: Request, raw: bytes, route: Route, harder: bool) -> Prepared:
        started = time.perf_counter()
        data = codings.decoded(raw, request.headers.get("content-encoding"), self._limit + 1)
        if len(data) > self._limit:
            raise too_large(self._limit)
        body = Body(parsed_object(data), request.scope["path"])
        owner = self._compactors.owner_of(request)
        made: list[Compaction] = []
        trigger = self._compactors.trigger_for(route, body.model)
        needs = Needs(owner, trigger, tool.is_declared(body.request))
        with self._compactors.using(needs, body.request, made) as compactor:
            given = body.request
            if tickets.MARK in data:
                given = self._tickets.redeemed(given, owner, compactor)
            sent = compactor.shrink(given) if harder else compactor.apply(given)
        # What did not change is the same object, which compares at once.
        new = None if sent == body.request else body.rewritten(sent)
        for compaction in made:
            self._reports.compacted(compaction, owner, time.perf_counter() - started)
        self._reports.bytes_received.inc(len(data))
        self._reports.bytes_sent.inc(len(new or data))
        return Prepared(new, reports.header(new is not None, made, harder))
