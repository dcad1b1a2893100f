"""The LiteLLM proxy: a hook that compacts the requests of every agent behind it."""

from __future__ import annotations

from typing import Any

from ctxjev_core._formats import has_history
from ctxjev_core._formats.thinking import strips_thinking
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.adapters._extras import needs
from ctxjev_core.adapters._shared import spared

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
    "agenerate_content": "contents",
    "agenerate_content_stream": "contents",
}


class CompactionHook(CustomLogger):
    """Name an instance under `litellm_settings.callbacks` in the proxy's configuration."""

    def __init__(self, compactor: Compactor) -> None:
        super().__init__()
        self._compactor = compactor

    async def async_pre_call_hook(
        self, user_api_key_dict: Any, cache: Any, data: dict[str, Any], call_type: str
    ) -> dict[str, Any]:
        if (key := _HISTORY_KEYS.get(call_type)) and has_history(data):
            with spared():
                model = _provider_model(data.get("model"), user_api_key_dict.team_id)
                data[key] = (await self._compactor.aapply({**data, "model": model}))[key]
        return data


def _provider_model(alias: Any, team_id: str | None) -> Any:
    """Clients name a group of deployments, but what thinking may stay depends on the model."""
    from litellm.proxy.proxy_server import llm_router

    router: Any = llm_router
    if not (router and isinstance(alias, str)):
        return alias
    # Newer releases deprecate `get_model_list` for the registry, which older ones lack.
    find = router.registry().deployments if hasattr(router, "registry") else router.get_model_list
    models = [each["litellm_params"]["model"] for each in find(alias, team_id=team_id) or ()]
    return max(models, key=lambda model: strips_thinking("auto", model, {}), default=alias)
