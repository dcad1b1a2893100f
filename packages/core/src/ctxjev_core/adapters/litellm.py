"""The LiteLLM proxy: a hook that compacts the requests of every agent behind it."""

from __future__ import annotations

import logging
from typing import Any

from ctxjev_core._formats.thinking import strips_thinking
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.errors import FormatError

with needs("litellm"):
    from litellm.integrations.custom_logger import CustomLogger

__all__ = ["CompactionHook"]

_HISTORY_KEYS = {
    "completion": "messages",
    "acompletion": "messages",
    "anthropic_messages": "messages",
    "aanthropic_messages": "messages",
    "responses": "input",
    "aresponses": "input",
}


class CompactionHook(CustomLogger):
    """Name an instance under `litellm_settings.callbacks` in the proxy's configuration."""

    def __init__(self, compactor: Compactor) -> None:
        super().__init__()
        self._compactor = compactor

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        key = _HISTORY_KEYS.get(call_type)
        if key is None or data.get("thread"):  # a thread's history is on the provider's server
            return data
        body = {**data, "model": _provider_model(data.get("model"), user_api_key_dict.team_id)}
        try:
            data[key] = (await self._compactor.aapply(body))[key]
        except FormatError as error:  # the provider is the judge of what a request may hold
            logging.getLogger("ctxjev").warning("a request was passed on as it came: %s", error)
        return data


def _provider_model(alias: Any, team_id: str | None) -> Any:
    """Clients name a group of deployments, but what thinking may stay depends on the model."""
    from litellm.proxy.proxy_server import llm_router

    deployments = (
        llm_router and isinstance(alias, str) and llm_router.get_model_list(alias, team_id)
    )
    if not deployments:
        return alias
    models = (deployment["litellm_params"]["model"] for deployment in deployments)
    return max(models, key=lambda model: strips_thinking("auto", model, {}))
