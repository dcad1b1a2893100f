"""LangChain and LangGraph: agent middleware, with the recall tool."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from ctxjev_core._formats.content import at
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import declared, grant_for, recalled, says_too_long, spared
from ctxjev_core.archive.tool import DESCRIPTION, NAME, schema

with needs("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools import ToolRuntime
    from langchain_core.messages import AIMessage, AnyMessage
    from langchain_core.tools import BaseTool, StructuredTool
    from langchain_core.utils.function_calling import convert_to_openai_tool

__all__ = ["CompactionMiddleware"]

# Bedrock's `model_id` can be an ARN that hides the family, which `base_model_id` then gives.
_MODEL_PATHS = ("model.base_model_id", "model.model_name", "model.model", "model.model_id")
_THINKING_PATHS = (
    "model_settings.thinking",
    "model.thinking",
    "model.additional_model_request_fields.thinking",
    "model.model_kwargs.thinking",
)


class CompactionMiddleware(AgentMiddleware[Any, Any]):
    """Compacts what is sent to the model. The graph's state keeps the full history."""

    def __init__(self, compactor: Compactor) -> None:
        super().__init__()
        self._compactor = compactor
        tool = StructuredTool(
            name=NAME,
            description=DESCRIPTION,
            args_schema=schema(),
            func=self._recall,
        )
        self.tools = [tool] if compactor.archive else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        sent = harder = request.messages
        with spared():
            sent = harder = self._compactor.apply(_body(request))["messages"]
        try:
            return self._granting(request, sent, handler(request.override(messages=sent)))
        except Exception as error:
            if says_too_long(error):
                with spared():
                    harder = self._compactor.shrink(_body(request))["messages"]
            if harder == sent:
                raise
        return self._granting(request, harder, handler(request.override(messages=harder)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        sent = harder = request.messages
        with spared():
            sent = harder = (await self._compactor.aapply(_body(request)))["messages"]
        try:
            return self._granting(request, sent, await handler(request.override(messages=sent)))
        except Exception as error:
            if says_too_long(error):
                with spared():
                    harder = (await self._compactor.ashrink(_body(request)))["messages"]
            if harder == sent:
                raise
        return self._granting(request, harder, await handler(request.override(messages=harder)))

    def _granting(
        self, request: ModelRequest[Any], sent: Sequence[AnyMessage], response: ModelResponse[Any]
    ) -> ModelResponse[Any]:
        """The tool runs in another node, perhaps in another process, and never sees `sent`."""
        for message in response.result:
            calls = message.tool_calls if isinstance(message, AIMessage) else ()
            if any(call["name"] == NAME for call in calls):
                with spared():
                    body = {**_body(request), "messages": sent}
                    message.response_metadata.update(grant_for(self._compactor, body))
        return response

    def _recall(self, runtime: ToolRuntime, **arguments: Any) -> Any:
        caller = next(m for m in reversed(runtime.state["messages"]) if isinstance(m, AIMessage))
        found = recalled(self._compactor, caller.response_metadata, arguments)
        if isinstance(found, str):
            return found
        return [{"type": "image", "base64": found.base64, "mime_type": found.media_type}]


def _body(request: ModelRequest[Any]) -> dict[str, Any]:
    def first(paths: tuple[str, ...], kind: type) -> Any:
        return next((v for v in (at(request, p) for p in paths) if v and isinstance(v, kind)), None)

    return {
        "model": first(_MODEL_PATHS, str),
        "thinking": first(_THINKING_PATHS, dict),
        "system": request.system_message.text if request.system_message else None,
        "tools": [tool if isinstance(tool, dict) else _declared(tool) for tool in request.tools],
        "messages": request.messages,
    }


def _declared(tool: BaseTool) -> dict[str, Any]:
    """LangChain's MCP adapters put a tool's annotations in its metadata."""
    hint = {"readOnlyHint": True} if at(tool.metadata, "readOnlyHint") is True else None
    parameters = convert_to_openai_tool(tool)["function"].get("parameters")
    deferred = at(tool.extras, "defer_loading")
    return declared(
        tool.name, tool.description, parameters, defer_loading=deferred, annotations=hint
    )
