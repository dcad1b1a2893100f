"""The web application: the guards, then the proxy's own endpoints, or else the upstream."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from ctxjev_core import estimate_tokens
from ctxjev_proxy.compactors import Compactors
from ctxjev_proxy.connecting import upstream_client
from ctxjev_proxy.forwarding import Forwarding
from ctxjev_proxy.guards import HEALTH_PATH, OWN_PATHS, admitted
from ctxjev_proxy.mcp import McpEndpoint
from ctxjev_proxy.preparing import Preparer
from ctxjev_proxy.recalling import Recalling
from ctxjev_proxy.refusal import Refusal, body_of
from ctxjev_proxy.reports import Reports, log
from ctxjev_proxy.routes import route_for
from ctxjev_proxy.settings import Settings

MCP_PATH = f"{OWN_PATHS}/mcp"


class Proxy:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.reports = Reports()
        compactors = Compactors(settings)
        self._preparer = Preparer(settings, compactors, self.reports)
        self._client = upstream_client(settings.certificates)
        recalling = Recalling(compactors, self.reports)
        routes = [
            Route(HEALTH_PATH, self._health),
            Route(f"{OWN_PATHS}/metrics", self._metrics),
            Route(f"{OWN_PATHS}/recall", recalling.over_http, methods=["GET", "POST"]),
            Route(MCP_PATH, McpEndpoint(recalling).post, methods=["POST"]),
        ]
        self._router = Router(
            routes, redirect_slashes=False, default=self._forward, lifespan=self._lifespan
        )

    @staticmethod
    def warm_up() -> None:
        """Loads the vocabulary, so that the first request does not have to."""
        estimate_tokens("ctxjev")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] == "http":
                scope = admitted(scope, self._settings.token)
            await self._router(scope, receive, send)
        except Refusal as refusal:
            self.reports.refusals.labels(refusal.status).inc()
            await refusal.response()(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            cause = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
            log.error("a request failed with %s", type(cause).__name__)
            raise

    async def _forward(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        route = route_for(self._settings.routes, scope["path"], request.headers)
        if route is None or scope["path"].startswith(f"{OWN_PATHS}/"):
            raise Refusal(404, "there is no such path")
        with self.reports.open.track_inprogress():
            body = await body_of(request, self._settings.max_body_bytes)
            forwarding = Forwarding(
                request, body, route, self._client, self._preparer, self.reports
            )
            await forwarding.run(send)

    async def _health(self, _: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def _metrics(self, _: Request) -> Response:
        return Response(generate_latest(self.reports.registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def _lifespan(self, _: object) -> AsyncIterator[None]:
        async with self._client:
            yield
