"""The Anthropic SDK: a tool runner that compacts and recalls, and middleware for any client."""

from __future__ import annotations

from inspect import iscoroutinefunction
from typing import Any, Literal, overload

from ctxjev_core._formats import has_history
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import grant_for, log, recalled, spared
from ctxjev_core.archive.tool import anthropic_content
from ctxjev_core.errors import is_too_long

with needs("anthropic"):
    from anthropic import (
        Anthropic,
        APIRequest,
        APIResponse,
        AsyncAnthropic,
        AsyncAPIResponse,
        AsyncCallNext,
        CallNext,
        Middleware,
    )
    from anthropic.lib.tools import (
        BetaAsyncBuiltinFunctionTool,
        BetaAsyncStreamingToolRunner,
        BetaAsyncToolRunner,
        BetaBuiltinFunctionTool,
        BetaStreamingToolRunner,
        BetaToolRunner,
    )

__all__ = ["CompactionMiddleware", "tool_runner"]

_PATHS = ("/v1/messages", "/v1/messages/count_tokens")


class CompactionMiddleware(Middleware):
    """Compacts every Messages request: `Anthropic(middleware=[CompactionMiddleware(...)])`."""

    def __init__(self, compactor: Compactor) -> None:
        self._compactor = compactor

    def handle(self, request: APIRequest, call_next: CallNext) -> APIResponse[Any]:
        if not (body := _history_of(request)):
            return call_next(request)
        sent = harder = body
        with spared():
            sent = harder = self._compactor.apply(body)
        response = call_next(self._with_body(request, sent))
        if response.status_code >= 400 and is_too_long(response.status_code, response.text()):
            with spared():
                harder = self._compactor.shrink(body)
        return response if harder == sent else call_next(self._with_body(request, harder))

    async def handle_async(
        self, request: APIRequest, call_next: AsyncCallNext
    ) -> AsyncAPIResponse[Any]:
        if not (body := _history_of(request)):
            return await call_next(request)
        sent = harder = body
        with spared():
            sent = harder = await self._compactor.aapply(body)
        response = await call_next(self._with_body(request, sent))
        if response.status_code >= 400 and is_too_long(response.status_code, await response.text()):
            with spared():
                harder = await self._compactor.ashrink(body)
        return response if harder == sent else await call_next(self._with_body(request, harder))

    def _with_body(self, request: APIRequest, body: dict[str, Any]) -> APIRequest:
        return request.copy(body=body)


def _history_of(request: APIRequest) -> dict[str, Any] | None:
    body = request.json
    if not (request.path.endswith(_PATHS) and isinstance(body, dict)):
        return None
    if not has_history(body):
        log.warning("a thread's history is on the server; to compact it, pass thread=False")
        return None
    return body


class _Run(CompactionMiddleware):
    """One runner's middleware, which knows what that conversation may recall."""

    sent: Any = ()

    def _with_body(self, request: APIRequest, body: dict[str, Any]) -> APIRequest:
        self.sent = body
        return super()._with_body(request, body)

    def answer(self, arguments: object) -> Any:
        grant = grant_for(self._compactor, self.sent)
        return anthropic_content(recalled(self._compactor, grant, arguments))


class _RecallTool:
    def __init__(self, run: _Run) -> None:
        self._run = run

    def to_dict(self) -> Any:
        return Compactor.recall_tool("anthropic")


class _Recall(_RecallTool, BetaBuiltinFunctionTool):
    def call(self, input: object) -> Any:
        return self._run.answer(input)


class _AsyncRecall(_RecallTool, BetaAsyncBuiltinFunctionTool):
    async def call(self, input: object) -> Any:
        return self._run.answer(input)


@overload
def tool_runner(
    client: Anthropic, compactor: Compactor, *, stream: Literal[True], **options: Any
) -> BetaStreamingToolRunner[Any]: ...
@overload
def tool_runner(client: Anthropic, compactor: Compactor, **options: Any) -> BetaToolRunner[Any]: ...
@overload
def tool_runner(
    client: AsyncAnthropic, compactor: Compactor, *, stream: Literal[True], **options: Any
) -> BetaAsyncStreamingToolRunner[Any]: ...
@overload
def tool_runner(
    client: AsyncAnthropic, compactor: Compactor, **options: Any
) -> BetaAsyncToolRunner[Any]: ...
def tool_runner(client: Any, compactor: Compactor, **options: Any) -> Any:
    """`client.beta.messages.tool_runner(**options)`, with compaction and the recall tool."""
    run = _Run(compactor)
    messages = client.with_middleware(run).beta.messages
    tools = list(options.pop("tools", ()))
    if compactor.archive:
        tools.append((_AsyncRecall if iscoroutinefunction(client.post) else _Recall)(run))
    return messages.tool_runner(**{"thread": False, **options}, tools=tools)
