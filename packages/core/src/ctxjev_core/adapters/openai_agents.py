"""The OpenAI Agents SDK: a model input filter, and the recall tool that goes with it."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.archive import tool as recall

with needs("openai-agents"):
    from agents import FunctionTool, ToolOutputImage
    from agents.run_config import CallModelData, ModelInputData

__all__ = ["CompactionFilter"]

# A tool is not told the history, but it runs in the context of the turn that called it.
_sent: ContextVar[Any] = ContextVar("ctxjev_sent", default=())


class CompactionFilter:
    """Pass it as `RunConfig(call_model_input_filter=...)`, and give the agent its `recall_tool`."""

    def __init__(self, compactor: Compactor) -> None:
        self._compactor = compactor
        self.recall_tool = FunctionTool(
            recall.NAME, recall.DESCRIPTION, recall.schema(), self._recall, strict_json_schema=False
        )

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        agent, given = data.agent, data.model_data
        tools = [
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.params_json_schema,
                "defer_loading": tool.defer_loading,
            }
            for tool in agent.tools
            if isinstance(tool, FunctionTool)
        ]
        model = getattr(agent.model, "model", agent.model)
        body = {
            "model": model if isinstance(model, str) else None,
            "instructions": given.instructions,
            "tools": tools,
            "input": given.input,
        }
        items = (await self._compactor.aapply(body))["input"]
        _sent.set(items)
        return ModelInputData(input=items, instructions=given.instructions)

    async def _recall(self, _: object, arguments: str) -> str | ToolOutputImage:
        found = recall.answer(self._compactor.archive, recall.scope_of(_sent.get()), arguments)
        return found if isinstance(found, str) else ToolOutputImage(image_url=found.data_url())
