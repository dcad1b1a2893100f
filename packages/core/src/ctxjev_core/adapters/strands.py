"""Strands Agents: a plugin, with the recall tool."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable
from typing import Any

from ctxjev_core._formats.bedrock import Bedrock
from ctxjev_core._formats.content import at
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import grant_for, recalled, spared
from ctxjev_core.archive.tool import NAME

with needs("strands"):
    from strands import Agent
    from strands.middleware import InvokeModelContext, InvokeModelStage
    from strands.plugins import Plugin
    from strands.tools import PythonAgentTool
    from strands.types.exceptions import ContextWindowOverflowException
    from strands.types.tools import ToolResult, ToolUse

__all__ = ["CompactionPlugin"]


class CompactionPlugin(Plugin):
    """Compacts what is sent to the model. Give the agent `context_manager=False` with it."""

    name = "ctxjev"

    def __init__(self, compactor: Compactor) -> None:
        super().__init__()
        self._compactor = compactor

    def init_agent(self, agent: Agent) -> None:
        conversation = _Conversation(self._compactor)
        agent.add_middleware(InvokeModelStage, conversation.invoke)
        if self._compactor.archive:
            spec = Compactor.recall_tool("bedrock")["toolSpec"]
            tool = PythonAgentTool(NAME, spec, conversation.recall)
            agent.tool_registry.register_tool(tool)


class _Conversation:
    """One agent's middleware, which knows what that agent may recall."""

    def __init__(self, compactor: Compactor) -> None:
        self._compactor = compactor
        self._sent: Any = ()

    async def invoke(
        self,
        context: InvokeModelContext,
        call_next: Callable[[InvokeModelContext], AsyncGenerator[Any, None]],
    ) -> AsyncGenerator[Any, None]:
        sent = harder = {"messages": context.messages}
        with spared():
            sent = harder = await self._compactor.aapply(_body(context))
        try:
            self._sent = sent
            async for event in call_next(context.replace(messages=sent["messages"])):
                yield event
            return
        except ContextWindowOverflowException:
            with spared():
                harder = await self._compactor.ashrink(_body(context))
            if harder == sent:
                raise
        self._sent = harder
        async for event in call_next(context.replace(messages=harder["messages"])):
            yield event

    def recall(self, use: ToolUse, /, **_: Any) -> ToolResult:
        found = recalled(self._compactor, grant_for(self._compactor, self._sent), use["input"])
        answer = Bedrock().tool_result(dict(use), found)["toolResult"]
        return ToolResult(toolUseId=use["toolUseId"], content=answer["content"], status="success")


def _body(context: InvokeModelContext) -> dict[str, Any]:
    config = context.model.get_config()
    return {
        "model": at(config, "model_id"),
        "thinking": at(config, "additional_request_fields.thinking")
        or at(config, "params.thinking"),
        "thread": context.model.stateful,
        "system": context.system_prompt,
        "tools": context.tool_specs,
        "messages": context.messages,
    }
