"""Codex, which takes the proxy's address and the recall server as `-c` options."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ctxjev_core.errors import OptionError
from ctxjev_proxy.hosts.codex_settings import Ask, app_server, models_of, overrides_in, settings_of
from ctxjev_proxy.hosts.launch import Launch, Start, nested
from ctxjev_proxy.mcp import SERVER_NAME
from ctxjev_proxy.routes import Route, upstream_url

_API = "https://api.openai.com/v1"
_CHATGPT = "https://chatgpt.com"
_CHATGPT_PATH = "/backend-api/codex"  # Codex turns some features off for a base URL without it
_CHATGPT_HEADER = "chatgpt-account-id"
_ELSEWHERE = ("--cloud", "--oss", "--remote")
_UNKNOWN_WINDOW = 272_000
_SUMMARY_SHARE = 0.9
# Without it, on gpt-5.5 Codex adds all the reasoning in its own history to the reported usage.
_USAGE_IS_WHOLE = {"x-reasoning-included": "true"}


@contextmanager
def launch(start: Start) -> Iterator[Launch]:
    if flag := next((a for a in start.arguments if a.partition("=")[0] in _ELSEWHERE), None):
        raise OptionError(f"with {flag.partition('=')[0]}, Codex cannot be pointed at a proxy")
    with app_server(start.program, start.arguments) as ask:
        settings = settings_of(ask, start.arguments)
        key, routes = _routes(settings, ask)
    limits = {
        model["slug"]: _summary_limit(model, settings)
        for model in models_of(start.program, settings)
    }
    other = _summary_limit({}, settings)
    options = {
        key: start.base_url + routes[0].prefix,
        f"mcp_servers.{SERVER_NAME}.url": start.mcp_url,
        f"mcp_servers.{SERVER_NAME}.required": True,  # or the first requests go without it
        f"mcp_servers.{SERVER_NAME}.omit_tools_from": ["deferred"],
    }
    ours = [
        part for name, value in options.items() for part in ("-c", f"{name}={json.dumps(value)}")
    ]
    # Beside the user's last `-c`, since those after a subcommand can replace those before it.
    place = max((end for end, _ in overrides_in(start.arguments)), default=0)
    yield Launch(
        [
            replace(route, window_of=lambda m: limits.get(m, other), reply_headers=_USAGE_IS_WHOLE)
            for route in routes
        ],
        [*start.arguments[:place], *ours, *start.arguments[place:]],
        certificates_variable="CODEX_CA_CERTIFICATE",
    )


def _routes(settings: dict[str, Any], ask: Ask) -> tuple[str, list[Route]]:
    """The setting that holds the base URL, and where requests would have gone."""
    provider = settings.get("model_provider") or "openai"
    if provider == "openai":
        key, own = "openai_base_url", settings.get("openai_base_url")
    elif own := nested(settings, "model_providers", provider, "base_url"):
        key = f"model_providers.{provider}.base_url"
    else:
        raise OptionError(f"Codex's provider {provider} has no base_url in its settings")
    if own:
        url = upstream_url(own)
        is_chatgpt = url.path.rstrip("/").endswith(_CHATGPT_PATH)
        return key, [Route(url, _CHATGPT_PATH if is_chatgpt else "")]
    # A workspace can be bound to a region, which Codex honours only when it connects directly.
    workspace = ask("account/read", {}).get("workspaceRouting") or {}
    region = workspace.get("accountRoutingOverride", "NO_CONSTRAINT")
    chatgpt = Route(
        upstream_url(workspace.get("backendOrigin", _CHATGPT) + _CHATGPT_PATH),
        _CHATGPT_PATH,
        needs_header=_CHATGPT_HEADER,
        headers={} if region == "NO_CONSTRAINT" else {"x-openai-account-routing-override": region},
    )
    return key, [chatgpt, Route(upstream_url(_API), _CHATGPT_PATH)]


def _summary_limit(model: dict[str, Any], settings: dict[str, Any]) -> int:
    """The size at which Codex would write its summary."""
    window = settings.get("model_context_window") or model.get("context_window") or _UNKNOWN_WINDOW
    window = min(window, model.get("max_context_window") or window)
    limit = settings.get("model_auto_compact_token_limit") or model.get("auto_compact_token_limit")
    return int(min(window * _SUMMARY_SHARE, limit or window))
