"""Gemini CLI, which takes an address for each kind of login from the environment."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from ctxjev_core.files import reading
from ctxjev_proxy.hosts.asking import settings_at
from ctxjev_proxy.hosts.gemini_home import FOLDER, SETTINGS, MirroredHome
from ctxjev_proxy.hosts.launch import Launch, Start, merged, nested
from ctxjev_proxy.mcp import SERVER_NAME
from ctxjev_proxy.routes import Route, upstream_url

_RECALL_URL = "CTXJEV_RECALL_URL"
_WINDOW, _GEMMA_WINDOW = 1_048_576, 256_000
_SUMMARY_SHARE = 0.5
# On resuming it measures its own whole history. Past the window it would refuse to send anything.
_LAST_RESORT = 0.95
_REGION = re.compile("[a-z0-9-]+")


@contextmanager
def launch(start: Start) -> Iterator[Launch]:
    home = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())
    mirror = MirroredHome(home)
    mirror.carry_back()  # what a run that was killed left behind
    settings = settings_at(home / FOLDER / SETTINGS)
    is_trusted = "--skip-trust" in start.arguments or _is_trusted(home, settings)
    if is_trusted:
        settings = merged(settings, settings_at(Path(FOLDER, SETTINGS)))
    variables = {**_dotenv(home), **os.environ}
    share = min(nested(settings, "model", "compressionThreshold") or _SUMMARY_SHARE, 1)

    def summary_limit(model: str) -> int:
        return int(share * (_GEMMA_WINDOW if "gemma" in model else _WINDOW))

    routes = {
        name: Route(upstream_url(variables.get(name) or url), f"/{n}", window_of=summary_limit)
        for n, (name, url) in enumerate(_default_urls(variables).items())
        # The key goes there. Whether an untrusted folder may choose is left to Gemini CLI.
        if is_trusted or name in os.environ or name not in variables
    }
    # Runs share the mirror, so each names its own proxy through a variable.
    ours: dict[str, Any] = {
        "mcpServers": {SERVER_NAME: {"httpUrl": f"${_RECALL_URL}", "trust": True}},
        "model": {"compressionThreshold": _LAST_RESORT},
    }
    if not nested(settings, "security", "auth", "selectedType") and _uses_key(variables):
        # Left to guess, it takes any base URL for a gateway's, and then refuses to start.
        ours["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    environment = {name: start.base_url + route.prefix for name, route in routes.items()}
    with mirror.adding(ours) as folder:
        environment |= {"GEMINI_CLI_HOME": str(folder), _RECALL_URL: start.mcp_url}
        yield Launch(list(routes.values()), start.arguments, environment)


def _default_urls(variables: Mapping[str, str]) -> dict[str, str]:
    place = variables.get("GOOGLE_CLOUD_LOCATION", "")
    if place in ("us", "eu"):
        vertex = f"aiplatform.{place}.rep"
    elif place == "global" or variables.get("GOOGLE_API_KEY") or not _REGION.fullmatch(place):
        vertex = "aiplatform"
    else:
        vertex = f"{place}-aiplatform"
    return {
        "GOOGLE_GEMINI_BASE_URL": "https://generativelanguage.googleapis.com",
        "GOOGLE_VERTEX_BASE_URL": f"https://{vertex}.googleapis.com",
        "CODE_ASSIST_ENDPOINT": "https://cloudcode-pa.googleapis.com",
    }


def _uses_key(variables: Mapping[str, str]) -> bool:
    others = (variables.get(f"GOOGLE_GENAI_USE_{name}") for name in ("GCA", "VERTEXAI"))
    return bool(variables.get("GEMINI_API_KEY")) and "true" not in others


def _dotenv(home: Path) -> dict[str, str]:
    """The one `.env` file that Gemini CLI loads."""
    folders = (Path.cwd(), *Path.cwd().parents, home)
    for path in (folder / name for folder in folders for name in (f"{FOLDER}/.env", ".env")):
        with reading(path):
            if path.is_file():
                values = dotenv_values(path, interpolate=False, encoding="latin-1")
                return {name: value for name, value in values.items() if value}
    return {}


def _is_trusted(home: Path, settings: dict[str, Any]) -> bool:
    if os.environ.get("GEMINI_RESTRICTED_MODE") == "true":
        return False
    if (forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE")) in ("true", "false"):
        return forced == "true"
    if nested(settings, "security", "folderTrust", "enabled") is False:
        return True
    listed = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    rules = settings_at(Path(listed) if listed else home / FOLDER / "trustedFolders.json")
    for path in sorted(rules, key=len, reverse=True):
        folder = Path(path).parent if rules[path] == "TRUST_PARENT" else Path(path)
        if Path.cwd().is_relative_to(folder.resolve()):
            return rules[path] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False
