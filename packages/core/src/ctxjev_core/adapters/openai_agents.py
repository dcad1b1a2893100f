"""The OpenAI Agents SDK: a model input filter, and the recall tool that goes with it."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import declared, grant_for, recalled, spared
from ctxjev_core.archive.tool import DESCRIPTION, NAME, schema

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
            NAME,
            DESCRIPTION,
            schema(),
            self._recall,
            strict_json_schema=False,
        )

    async def __call__(self, data: CallModelData[Any]) -> ModelInputData:
        sent = {"input": data.model_data.input}
        with spared():
            sent = await self._compactor.aapply(_body(data))
        _sent.set(sent)
        return ModelInputData(input=sent["input"], instructions=data.model_data.instructions)

    async def _recall(self, _: object, arguments: str) -> str | ToolOutputImage:
        found = recalled(self._compactor, grant_for(self._compactor, _sent.get()), arguments)
        return found if isinstance(found, str) else ToolOutputImage(image_url=found.data_url())


def _body(data: CallModelData[Any]) -> dict[str, Any]:
    agent = data.agent
    model = getattr(agent.model, "model", agent.model)
    tools = (tool for tool in agent.tools if isinstance(tool, FunctionTool))
    return {
        "model": model if isinstance(model, str) else None,
        "thinking": (agent.model_settings.extra_args or {}).get("thinking"),
        "extra_body": agent.model_settings.extra_body,
        "instructions": data.model_data.instructions,
        "tools": [
            declared(t.name, t.description, t.params_json_schema, defer_loading=t.defer_loading)
            for t in tools
        ],
        "input": data.model_data.input,
    }
