"""Pydantic AI: a capability, with the recall tool."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field, replace
from typing import Any

from ctxjev_core._formats.content import at
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import declared, grant_for, recalled, says_too_long, spared
from ctxjev_core.archive.tool import DESCRIPTION, NAME, schema

with needs("pydantic-ai"):
    from pydantic_ai import (
        BinaryContent,
        FunctionToolset,
        ModelResponse,
        RetryModelRequest,
        RunContext,
        Tool,
    )
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import ModelRequestContext

    from ctxjev_core.adapters._pydantic_ai_messages import carried_back, shown, system_prompts

__all__ = ["CompactionCapability"]


@dataclass
class CompactionCapability(AbstractCapability[Any]):
    """Compacts what is sent to the model. The run's `all_messages()` keeps the full history."""

    compactor: Compactor
    _latest: dict[str, Any] | None = field(default=None, init=False, repr=False, compare=False)
    """The body that this run's latest request was made from."""
    _retried_step: int | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    async def for_run(self, ctx: RunContext[Any]) -> CompactionCapability:
        return replace(self)

    def get_toolset(self) -> FunctionToolset[Any] | None:
        tool = Tool.from_schema(self._recall, NAME, DESCRIPTION, schema(), takes_ctx=True)
        return FunctionToolset([tool], id="ctxjev") if self.compactor.archive else None

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        with spared():
            self._latest = _body(request_context)
            changes = await self.compactor.areplacements(self._latest)
            messages = carried_back(request_context.messages, changes)
            return replace(request_context, messages=messages)
        return request_context

    async def on_model_request_error(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, error: Exception
    ) -> ModelResponse:
        """The compactor remembers a harder compaction, and so prepares the next attempt with it."""
        is_smaller = False
        if self._latest and self._retried_step != ctx.run_step and says_too_long(error):
            with spared():
                sent = await self.compactor.aapply(self._latest)
                is_smaller = await self.compactor.ashrink(self._latest) != sent
        if not is_smaller:
            raise error
        self._retried_step = ctx.run_step
        raise RetryModelRequest from error

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """The tool sees the full history, not what was sent, so the response carries its rights."""
        if not any(call.tool_name == NAME for call in response.tool_calls):
            return response
        sent = {**(self._latest or {}), "messages": shown(request_context.messages)}
        grant = grant_for(self.compactor, sent)
        return replace(response, metadata={**(response.metadata or {}), **grant})

    def _recall(self, ctx: RunContext[Any], /, **arguments: Any) -> str | BinaryContent:
        caller = next(m for m in reversed(ctx.messages) if isinstance(m, ModelResponse))
        found = recalled(self.compactor, caller.metadata or {}, arguments)
        if isinstance(found, str):
            return found
        return BinaryContent(base64.b64decode(found.base64), media_type=found.media_type)


def _body(request: ModelRequestContext) -> dict[str, Any]:
    parameters = request.model_request_parameters
    settings: dict[str, Any] = {**(request.model.settings or {}), **(request.model_settings or {})}
    instructions = [part.content for part in parameters.instruction_parts or ()]
    return {
        "model": request.model.model_name,
        "thinking": settings.get("anthropic_thinking"),
        "additionalModelRequestFields": settings.get("bedrock_additional_model_requests_fields"),
        "system": [*instructions, *system_prompts(request.messages)],
        "tools": [
            declared(
                tool.name,
                tool.description,
                tool.parameters_json_schema,
                defer_loading=tool.defer_loading,
                annotations=at(tool.metadata, "annotations"),
            )
            for tool in (*parameters.function_tools, *parameters.output_tools)
        ],
        "messages": shown(request.messages),
    }
