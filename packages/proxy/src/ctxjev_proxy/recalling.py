"""Answering the recall tool, for the MCP endpoint and for a plain HTTP call."""

from typing import Any

import anyio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from ctxjev_core.archive import tool
from ctxjev_core.errors import CtxjevError, FormatError, OptionError, RecallError, StorageError
from ctxjev_proxy.bodies import parsed_object
from ctxjev_proxy.compactors import Compactors
from ctxjev_proxy.keys import NO_KEY
from ctxjev_proxy.refusal import Refusal, body_of
from ctxjev_proxy.reports import Reports
from ctxjev_proxy.tickets import ticket_for

LONGEST_CALL = 1_000_000
_STATUSES = {RecallError: 404, StorageError: 503}


def definition() -> dict[str, Any]:
    return {"name": tool.NAME, "description": tool.DESCRIPTION, "inputSchema": tool.schema()}


class Recalling:
    def __init__(self, compactors: Compactors, reports: Reports) -> None:
        self._compactors, self._reports = compactors, reports

    async def answer(self, request: Request, arguments: object) -> tool.Answer:
        """Raises a `CtxjevError` whose message is fit for the model."""
        self._reports.recalls.inc()
        return await anyio.to_thread.run_sync(self._answer, request, arguments)

    def _answer(self, request: Request, arguments: object) -> tool.Answer:
        if not isinstance(arguments, dict) or not (arguments.get("id") or arguments.get("query")):
            raise OptionError("give an id or a query")
        owner = self._compactors.owner_of(request)
        if arguments.get("id"):
            archive = self._compactors.archive_of(owner)
            most = self._compactors.recall_tokens_of(owner)
            try:
                return tool.look_up(archive, [], arguments, most, any_id=True)
            except RecallError:
                if owner != NO_KEY:  # without a key, whose cut it is shows in the next request
                    raise
        return ticket_for(arguments)

    async def over_http(self, request: Request) -> Response:
        """GET gives the tool's definition, and POST takes a call's arguments."""
        if request.method != "POST":
            return JSONResponse(definition())
        try:
            arguments = parsed_object(await body_of(request, LONGEST_CALL))
        except FormatError:
            raise Refusal(400, "the body must be the call's arguments, as a JSON object") from None
        try:
            return JSONResponse(content_of(await self.answer(request, arguments)))
        except CtxjevError as error:
            return JSONResponse(content_of(f"Error: {error}"), _STATUSES.get(type(error), 400))


def content_of(found: tool.Answer) -> dict[str, str]:
    """As MCP gives a piece of a result."""
    if isinstance(found, str):
        return {"type": "text", "text": found.encode(errors="backslashreplace").decode()}
    return {"type": "image", "mimeType": found.media_type, "data": found.base64}
