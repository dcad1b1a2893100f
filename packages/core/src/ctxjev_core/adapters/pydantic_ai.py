"""Pydantic AI: a capability, with the recall tool."""

from __future__ import annotations

import base64
from dataclasses import dataclass, replace
from typing import Any

from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._blocks import GRANTED, carried_back
from ctxjev_core.adapters._extras import needs
from ctxjev_core.archive import tool as recall

with needs("pydantic-ai"):
    from pydantic_ai import BinaryContent, FunctionToolset, ModelResponse, RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import ModelRequestContext

    from ctxjev_core.adapters._pydantic_ai_messages import rebuilt, shown

__all__ = ["CompactionCapability"]


@dataclass
class CompactionCapability(AbstractCapability[Any]):
    """Compacts what is sent to the model. The run's `all_messages()` keeps the full history."""

    compactor: Compactor

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_toolset(self) -> FunctionToolset[Any] | None:
        tool = Tool.from_schema(
            self._recall, recall.NAME, recall.DESCRIPTION, recall.schema(), takes_ctx=True
        )
        return FunctionToolset([tool], id="ctxjev") if self.compactor.archive else None

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages, parameters = request_context.messages, request_context.model_request_parameters
        body = {
            "model": request_context.model.model_name,
            "system": [part.content for part in parameters.instruction_parts or ()],
            "tools": [
                {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters_json_schema,
                    "defer_loading": tool.defer_loading,
                }
                for tool in (*parameters.function_tools, *parameters.output_tools)
            ],
            "messages": [*map(shown, messages)],
        }
        changes = await self.compactor.areplacements(body)
        return replace(request_context, messages=carried_back(messages, changes, rebuilt))

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """The tool sees the full history, not what was sent, so the response carries its rights."""
        if not any(call.tool_name == recall.NAME for call in response.tool_calls):
            return response
        scope = recall.scope_of([*map(shown, request_context.messages)])
        return replace(response, metadata={**(response.metadata or {}), GRANTED: scope})

    def _recall(self, ctx: RunContext[Any], /, **arguments: Any) -> str | BinaryContent:
        caller = next(m for m in reversed(ctx.messages) if isinstance(m, ModelResponse))
        scope = (caller.metadata or {}).get(GRANTED, ())
        found = recall.answer(self.compactor.archive, scope, arguments)
        if isinstance(found, str):
            return found
        return BinaryContent(base64.b64decode(found.base64), media_type=found.media_type)
