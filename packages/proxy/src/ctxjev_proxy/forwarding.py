"""One request's way to the upstream, and its reply's way back."""

from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack

import anyio
import httpx
from starlette.requests import Request
from starlette.types import Send

from ctxjev_core.errors import FormatError, is_too_long
from ctxjev_proxy import codings, reports
from ctxjev_proxy.bodies import holds_history
from ctxjev_proxy.guards import TOKEN_HEADER
from ctxjev_proxy.openings import TooLong, continuing, watched
from ctxjev_proxy.preparing import Prepared, Preparer
from ctxjev_proxy.refusal import Refusal
from ctxjev_proxy.reports import Reports, log
from ctxjev_proxy.routes import Route

Pairs = list[tuple[bytes, bytes]]

_OF_THE_CONNECTION = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer "
    b"transfer-encoding upgrade".split()
)
_NOT_FOR_UPSTREAM = (b"host", b"content-length", b"expect", TOKEN_HEADER.encode())
_OF_THE_OLD_BODY = (b"content-encoding", b"content-md5", b"content-digest")
_LONGEST_ERROR = 100_000


def _passed_on(headers: Iterable[tuple[bytes, bytes]], *dropped: bytes) -> Pairs:
    pairs = [(name.lower(), value) for name, value in headers]
    named = b",".join(value for name, value in pairs if name == b"connection").lower()
    gone = {*_OF_THE_CONNECTION, *dropped, *map(bytes.strip, named.split(b","))}
    return [pair for pair in pairs if pair[0] not in gone]


class Forwarding:
    def __init__(
        self,
        request: Request,
        body: bytes,
        route: Route,
        client: httpx.AsyncClient,
        preparer: Preparer,
        reports: Reports,
    ) -> None:
        self._request, self._body, self._route = request, body, route
        self._client, self._preparer, self._reports = client, preparer, reports
        self._has_history = holds_history(request.method, request.scope["path"])
        self._is_responses = request.scope["path"].endswith("/responses")
        self._replies = AsyncExitStack()
        self._prepared = Prepared(None, "passed")

    async def run(self, send: Send) -> None:
        """Ends as soon as the client has gone, and closes the upstream's connection with it."""
        refusal = None
        async with self._replies, anyio.create_task_group() as tasks:

            async def stop_on_disconnect() -> None:
                await self._request.receive()  # the body has been read, so nothing else can come
                tasks.cancel_scope.cancel()

            tasks.start_soon(stop_on_disconnect)
            try:
                await self._relay(send)
            except Refusal as error:
                refusal = error
            tasks.cancel_scope.cancel()
        if refusal:
            raise refusal

    async def _relay(self, send: Send) -> None:
        if self._has_history:
            self._prepared = await self._prepare()
        self._reports.requests.labels(self._prepared.outcome).inc()
        try:
            reply, chunks = await self._first_reply()
        except httpx.HTTPError as error:
            cause = f"{self._route.upstream.host} did not answer ({_cause_of(error)})"
            log.warning("%s", cause)
            raise Refusal(502, cause) from None
        await send({"type": "http.response.start", **self._head_of(reply)})
        try:
            async for chunk in chunks:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        except httpx.HTTPError as error:
            # Left unfinished, the reply breaks off for the client as it did here.
            log.warning("a reply broke off (%s)", _cause_of(error))
            return
        await send({"type": "http.response.body"})

    async def _prepare(self, *, harder: bool = False) -> Prepared:
        return await self._preparer.prepare(self._request, self._body, self._route, harder)

    async def _first_reply(self) -> tuple[httpx.Response, AsyncIterator[bytes]]:
        """The reply to pass on: the retry's, if the first said that the request was too long."""
        reply = await self._ask(self._prepared)
        chunks = reply.aiter_raw()
        if self._has_history and reply.is_client_error:
            error = await _start_of(chunks)
            if _says_too_long(reply, error) and (second := await self._retry()):
                return second, second.aiter_raw()
            return reply, _following(error, chunks)
        if self._has_history and self._may_fail_in_stream(reply):
            return reply, self._retrying_in_stream(chunks)
        return reply, chunks

    def _may_fail_in_stream(self, reply: httpx.Response) -> bool:
        headers = reply.headers
        return (
            self._is_responses
            and reply.is_success
            and "event-stream" in headers.get("content-type", "event-stream")  # it may name none
            and not {"content-length", "content-encoding"} & headers.keys()
        )

    async def _retrying_in_stream(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """The client has seen no output yet, so the retry's events can follow in this stream."""
        try:
            async for chunk in watched(chunks):
                yield chunk
            return
        except TooLong as failure:
            rest, known_id = _following(failure.held, chunks), failure.response_id
        if (second := await self._retry()) and second.is_success:
            rest = continuing(second.aiter_bytes(), known_id)
        async for chunk in rest:
            yield chunk

    async def _retry(self) -> httpx.Response | None:
        """`None` if the request can be made no shorter."""
        harder = await self._prepare(harder=True)
        if harder.body in (None, self._prepared.body):
            return None
        self._prepared = harder
        self._reports.retries.inc()
        return await self._ask(harder)

    async def _ask(self, prepared: Prepared) -> httpx.Response:
        scope, is_changed = self._request.scope, prepared.body is not None
        dropped = _NOT_FOR_UPSTREAM + _OF_THE_OLD_BODY if is_changed else _NOT_FOR_UPSTREAM
        headers = httpx.Headers(_passed_on(scope["headers"], *dropped))
        headers.update(self._route.headers)
        if self._has_history and "accept-encoding" in headers:
            # A Responses stream is read on its way, so it has to be plain.
            accepted = "" if self._is_responses else headers["accept-encoding"]
            headers["accept-encoding"] = codings.readable(accepted)
        try:
            url = self._route.url_for(scope["raw_path"].decode(), scope["query_string"])
        except httpx.InvalidURL:
            raise Refusal(400, "the path is not part of a valid address") from None
        # Built by hand, a request gets none of the client object's headers or cookies.
        request = httpx.Request(
            self._request.method,
            url,
            headers=headers,
            content=prepared.body or self._body,
            extensions={"timeout": self._client.timeout.as_dict()},
        )
        reply = await self._client.send(request, stream=True)
        self._replies.push_async_callback(_release, reply)
        self._reports.replies.labels(reply.status_code).inc()
        return reply

    def _head_of(self, reply: httpx.Response) -> dict[str, object]:
        added = dict(self._route.reply_headers)
        if self._has_history:
            added[reports.HEADER] = self._prepared.report
        pairs = [(name.encode(), value.encode()) for name, value in added.items()]
        kept = _passed_on(reply.headers.raw, *(name for name, _ in pairs))
        return {"status": reply.status_code, "headers": kept + pairs}


async def _release(reply: httpx.Response) -> None:
    await reply.aclose()
    # A reply and its stream refer to each other, which would keep the request's body in memory.
    reply.stream = httpx.ByteStream(b"")


async def _start_of(chunks: AsyncIterator[bytes]) -> bytes:
    start = b""
    async for chunk in chunks:
        if len(start := start + chunk) > _LONGEST_ERROR:
            break
    return start


async def _following(start: bytes, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield start
    async for chunk in chunks:
        yield chunk


def _says_too_long(reply: httpx.Response, error: bytes) -> bool:
    try:
        error = codings.decoded(error, reply.headers.get("content-encoding"), _LONGEST_ERROR)
    except FormatError:
        error = b""
    return is_too_long(reply.status_code, error.decode(errors="replace"))


def _cause_of(error: httpx.HTTPError) -> str:
    """A protocol error quotes what it could not send or read, which may be a key."""
    is_plain = isinstance(error, httpx.NetworkError) and str(error)
    return str(error) if is_plain else type(error).__name__
