"""LangChain and LangGraph: agent middleware, with the recall tool."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._blocks import GRANTED, carried_back
from ctxjev_core.adapters._extras import needs
from ctxjev_core.archive import tool as recall

with needs("langchain"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain.tools import ToolRuntime
    from langchain_core.messages import AIMessage, AnyMessage
    from langchain_core.tools import StructuredTool
    from langchain_core.utils.function_calling import convert_to_openai_tool

    from ctxjev_core.adapters._langchain_messages import rebuilt, shown

__all__ = ["CompactionMiddleware"]


class CompactionMiddleware(AgentMiddleware[Any, Any]):
    """Compacts what is sent to the model. The graph's state keeps the full history."""

    def __init__(self, compactor: Compactor) -> None:
        super().__init__()
        self._compactor = compactor
        tool = StructuredTool(
            name=recall.NAME,
            description=recall.DESCRIPTION,
            args_schema=recall.schema(),
            func=self._recall,
        )
        self.tools = [tool] if compactor.archive else []

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        changes = self._compactor.replacements(_body(request))
        sent = carried_back(request.messages, changes, rebuilt)
        return self._with_grants(sent, handler(request.override(messages=sent)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        changes = await self._compactor.areplacements(_body(request))
        sent = carried_back(request.messages, changes, rebuilt)
        return self._with_grants(sent, await handler(request.override(messages=sent)))

    def _with_grants(
        self, sent: Sequence[AnyMessage], response: ModelResponse[Any]
    ) -> ModelResponse[Any]:
        """The tool runs in another node, perhaps in another process, and never sees `sent`."""
        for message in response.result:
            calls = message.tool_calls if isinstance(message, AIMessage) else ()
            if any(call["name"] == recall.NAME for call in calls):
                message.response_metadata[GRANTED] = recall.scope_of([*map(shown, sent)])
        return response

    def _recall(self, runtime: ToolRuntime, **arguments: Any) -> Any:
        caller = next(m for m in reversed(runtime.state["messages"]) if isinstance(m, AIMessage))
        scope = caller.response_metadata.get(GRANTED, ())
        found = recall.answer(self._compactor.archive, scope, arguments)
        if isinstance(found, str):
            return found
        return [{"type": "image", "base64": found.base64, "mime_type": found.media_type}]


def _body(request: ModelRequest[Any]) -> dict[str, Any]:
    names = (getattr(request.model, key, None) for key in ("model_name", "model", "model_id"))
    return {
        "model": next((name for name in names if isinstance(name, str)), None),
        "system": request.system_message.text if request.system_message else None,
        "tools": [
            tool
            if isinstance(tool, dict)
            else {**convert_to_openai_tool(tool), **(tool.extras or {})}
            for tool in request.tools
        ],
        "messages": [*map(shown, request.messages)],
    }
