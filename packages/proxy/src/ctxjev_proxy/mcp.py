"""The recall tool over MCP's Streamable HTTP, with no sessions, so that any replica can answer."""

from importlib.metadata import version
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from ctxjev_core.archive import tool
from ctxjev_core.errors import CtxjevError, FormatError
from ctxjev_proxy.bodies import parsed_object, serialised
from ctxjev_proxy.recalling import LONGEST_CALL, Recalling, content_of, definition
from ctxjev_proxy.refusal import body_of

SERVER_NAME = "ctxjev-proxy"
_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
# With these hints, Codex runs the tool without asking.
_HINTS = {"readOnlyHint": True, "idempotentHint": True, "openWorldHint": False}
_UNPARSED, _NO_METHOD, _BAD_PARAMETERS = -32700, -32601, -32602


class McpEndpoint:
    def __init__(self, recalling: Recalling) -> None:
        self._recalling = recalling

    async def post(self, request: Request) -> Response:
        try:
            message = parsed_object(await body_of(request, LONGEST_CALL))
        except FormatError:
            return _reply(None, _error(_UNPARSED, "expected one JSON-RPC message"), 400)
        if not isinstance(message.get("id"), str | int) or "method" not in message:
            return Response(status_code=202)  # a notification
        given = message.get("params")
        parameters = given if isinstance(given, dict) else {}
        return _reply(message["id"], await self._outcome(request, message["method"], parameters))

    async def _outcome(
        self, request: Request, method: object, parameters: dict[str, Any]
    ) -> dict[str, Any]:
        match method:
            case "initialize":
                return {"result": _greeting(parameters.get("protocolVersion"))}
            case "ping":
                return {"result": {}}
            case "tools/list":
                return {"result": {"tools": [{**definition(), "annotations": _HINTS}]}}
            case "tools/call" if parameters.get("name") == tool.NAME:
                return {"result": await self._call(request, parameters.get("arguments"))}
            case "tools/call":
                return _error(_BAD_PARAMETERS, f"the only tool is {tool.NAME}")
        return _error(_NO_METHOD, "there is no such method")

    async def _call(self, request: Request, arguments: object) -> dict[str, Any]:
        try:
            return {"content": [content_of(await self._recalling.answer(request, arguments))]}
        except CtxjevError as error:
            return {"content": [content_of(f"Error: {error}")], "isError": True}


def _greeting(asked: object) -> dict[str, Any]:
    return {
        "protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": SERVER_NAME, "version": version("ctxjev-proxy")},
    }


def _error(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def _reply(call_id: str | int | None, outcome: dict[str, Any], status: int = 200) -> Response:
    document = {"jsonrpc": "2.0", "id": call_id, **outcome}
    return Response(serialised(document), status, media_type="application/json")
