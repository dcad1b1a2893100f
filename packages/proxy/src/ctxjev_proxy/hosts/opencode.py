"""OpenCode, which takes one more layer of settings from the environment."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ctxjev_proxy.hosts.asking import output_of, settings_in
from ctxjev_proxy.hosts.launch import Launch, Start, merged, nested, option_values
from ctxjev_proxy.mcp import SERVER_NAME
from ctxjev_proxy.routes import Route, upstream_url

Model = dict[str, Any]

_LAYER = "OPENCODE_CONFIG_CONTENT"
_LISTED = re.compile(r"^\{$.*?^\}$", re.MULTILINE | re.DOTALL)
_PLAIN_URL = re.compile(r"https?://[^${}]+")
# Where each package sends a model's requests, if nothing gives it an address.
_DEFAULTS = {
    "@ai-sdk/anthropic": ("ANTHROPIC_BASE_URL", "https://api.anthropic.com/v1"),
    "@ai-sdk/google": ("", "https://generativelanguage.googleapis.com/v1beta"),
    "@ai-sdk/groq": ("", "https://api.groq.com/openai/v1"),
    "@ai-sdk/mistral": ("", "https://api.mistral.ai/v1"),
    "@ai-sdk/openai": ("OPENAI_BASE_URL", "https://api.openai.com/v1"),
    "@ai-sdk/xai": ("", "https://api.x.ai/v1"),
}
# Other packages may sign their requests, or make their own addresses.
_PACKAGES = {*_DEFAULTS, "@ai-sdk/openai-compatible", "@openrouter/ai-sdk-provider"}
_MOST_OUTPUT, _MOST_RESERVED = 32_000, 20_000


@contextmanager
def launch(start: Start) -> Iterator[Launch]:
    folder = _project(start.arguments)
    # One after the other: on its first start, each would set up the same database.
    settings = settings_in(output_of(start.program, "debug", "config", folder=folder), "its config")
    listing = output_of(start.program, "models", "--verbose", folder=folder)
    models = [json.loads(text) for text in _LISTED.findall(listing)]
    routes: list[Route] = []
    providers: dict[str, Any] = defaultdict(lambda: {"models": {}})
    for (provider, url), group in _by_address(models, settings, start.arguments).items():
        limits = {model["api"]["id"]: _summary_limit(model, settings) for model in group}
        routes.append(Route(upstream_url(url), f"/{len(routes)}", window_of=limits.get))
        address = start.base_url + routes[-1].prefix
        if _base_url(settings, provider):
            providers[provider] = {"options": {"baseURL": address}}
            continue
        # Unlike a base URL, a model's address gives way to one that a login sets. Most models
        # share their provider's, which keeps the variable short.
        shared = providers[provider].setdefault("api", address)
        is_plain = address == shared and provider not in settings.get("provider", ())
        for model in group:
            own = {"provider": {"api": address, "npm": model["api"]["npm"]}}
            providers[provider]["models"][model["id"]] = {} if is_plain else own
    ours = {"provider": providers, "mcp": {SERVER_NAME: {"type": "remote", "url": start.mcp_url}}}
    layer = merged(settings_in(os.environ.get(_LAYER, ""), _LAYER), ours)
    yield Launch(routes, start.arguments, {_LAYER: json.dumps(layer, separators=(",", ":"))})


def _project(arguments: Sequence[str]) -> Path | None:
    named = [value for _, value in option_values(arguments, "--dir", "--dir")] or arguments[:1]
    is_folder = named and named[-1] != "run" and os.path.isdir(named[-1])  # noqa: PTH112
    return Path(named[-1]) if is_folder else None


def _by_address(
    models: list[Model], settings: dict[str, Any], arguments: Sequence[str]
) -> dict[tuple[str, str], list[Model]]:
    groups = defaultdict(list)
    # With no model named, OpenCode picks among the providers in its settings, so none is added.
    is_named = settings.get("model") or any(option_values(arguments, "-m", "--model"))
    only = None if is_named else settings.get("provider")
    for model in models:
        provider, api = model["providerID"], model["api"]
        variable, default = _DEFAULTS.get(api["npm"], ("", ""))
        url = _base_url(settings, provider) or api["url"] or os.environ.get(variable) or default
        is_wanted = not only or provider in only
        if is_wanted and api["npm"] in _PACKAGES and _PLAIN_URL.fullmatch(url):
            groups[provider, url].append(model)
    return groups


def _base_url(settings: dict[str, Any], provider: str) -> Any:
    return nested(settings, "provider", provider, "options", "baseURL")


def _summary_limit(model: Model, settings: dict[str, Any]) -> int | None:
    """The size at which OpenCode would write its summary."""
    limit = model["limit"]
    output = min(limit.get("output") or _MOST_OUTPUT, _MOST_OUTPUT)
    reserved = nested(settings, "compaction", "reserved") or min(output, _MOST_RESERVED)
    size = limit["input"] - reserved if limit.get("input") else limit["context"] - output
    return int(size) if size > 0 else None
