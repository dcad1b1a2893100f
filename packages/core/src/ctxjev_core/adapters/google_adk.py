"""Google's Agent Development Kit: a plugin, with the recall tool."""

from __future__ import annotations

import base64
from typing import Any

from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import grant_for, recalled, says_too_long, spared
from ctxjev_core.archive.tool import DESCRIPTION, NAME, schema

with needs("google-adk"):
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.plugins import BasePlugin
    from google.adk.tools.base_tool import BaseTool
    from google.adk.tools.tool_context import ToolContext
    from google.genai import types

__all__ = ["CompactionPlugin"]


class CompactionPlugin(BasePlugin):
    """Compacts what every agent of an `App` sends. The session keeps the full history."""

    def __init__(self, compactor: Compactor) -> None:
        super().__init__(name="ctxjev")
        self._compactor = compactor

    async def before_model_callback(
        self, *, callback_context: CallbackContext, llm_request: LlmRequest
    ) -> None:
        if llm_request.previous_interaction_id:  # the history is on the server
            return
        tool = _Recall(self._compactor, llm_request)
        llm_request.append_tools([tool] if self._compactor.archive else [])
        llm_request.tools_dict[tool.name] = tool  # also with no archive, for a retry to find it
        with spared():
            llm_request.contents = (await self._compactor.aapply(tool.body))["contents"]

    async def on_model_error_callback(
        self, *, callback_context: CallbackContext, llm_request: LlmRequest, error: Exception
    ) -> LlmResponse | None:
        tool, sent = llm_request.tools_dict.get(NAME), llm_request.contents
        if isinstance(tool, _Recall) and says_too_long(error):
            with spared():
                llm_request.contents = (await self._compactor.ashrink(tool.body))["contents"]
        if llm_request.contents == sent:
            return None
        agent: Any = callback_context.get_invocation_context().agent
        responses: list[LlmResponse] = [
            each async for each in agent.canonical_model.generate_content_async(llm_request)
        ]
        return responses[-1]


class _Recall(BaseTool):
    """Made anew for each request, since ADK runs a call with the tools of its request."""

    def __init__(self, compactor: Compactor, request: LlmRequest) -> None:
        super().__init__(name=NAME, description=DESCRIPTION)
        self._compactor, self._request = compactor, request
        self._history = request.contents

    @property
    def body(self) -> dict[str, Any]:
        """The request with its history as it was before compaction."""
        request = self._request
        return {"model": request.model, "config": request.config, "contents": self._history}

    def _get_declaration(self) -> types.FunctionDeclaration:
        return types.FunctionDeclaration(
            name=self.name, description=self.description, parameters_json_schema=schema()
        )

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        sent = {**self.body, "contents": self._request.contents}
        found = recalled(self._compactor, grant_for(self._compactor, sent), args)
        if isinstance(found, str):
            return found
        return types.Part.from_bytes(
            data=base64.b64decode(found.base64), mime_type=found.media_type
        )
