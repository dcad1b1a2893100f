"""Where Jev is, and how much it is sent at once: arguments first, then the environment."""

from __future__ import annotations

import ipaddress
import os
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ctxjev_core.errors import OptionError, ScorerError

DEFAULT_BASE_URL = "https://api.typesafe.ai"
_PATH = "/v1/systemone"
_VARIABLES = {
    "api_key": "TYPESAFE_API_KEY",
    "base_url": "TYPESAFE_BASE_URL",
    "model": "TYPESAFE_DEFAULT_MODEL",
    "deadline": "CTXJEV_JEV_DEADLINE",
    "concurrency": "CTXJEV_JEV_CONCURRENCY",
    "max_questions": "CTXJEV_JEV_MAX_QUESTIONS",
    "max_state_tokens": "CTXJEV_JEV_MAX_STATE_TOKENS",
    "max_request_tokens": "CTXJEV_JEV_MAX_REQUEST_TOKENS",
}
_LEAST = {
    "concurrency": 1,
    "max_questions": 2,
    "max_state_tokens": 1000,
    "max_request_tokens": 1500,
}
# What a host leaves behind when it has no value to put in, and what a template says instead.
_PLACEHOLDER = re.compile(r"\$\{.*\}|\$\w+|%\w+%|<.*>|\{\{.*\}\}|(?i:your[-_ ].*key.*)")


@dataclass(frozen=True)
class Settings:
    api_key: str = field(default="", repr=False)
    base_url: str = DEFAULT_BASE_URL
    model: str = "jev-latest"
    deadline: float = 60.0
    concurrency: int = 5
    max_questions: int = 50
    # Jev allows 32k and 64k by a count that it does not publish, and some gateways 32k in all.
    max_state_tokens: int = 25_000
    max_request_tokens: int = 30_000

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if type(value) is not int or value < least:
                raise _invalid(name, f"a whole number, {least} or more, not {value!r:.40}")
        if type(self.deadline) not in (int, float) or not 0 < self.deadline < float("inf"):
            raise _invalid("deadline", f"a positive number of seconds, not {self.deadline!r:.40}")
        # Neither of these is quoted back: either may hold a secret.
        if not (isinstance(self.api_key, str) and re.fullmatch("[!-~]*", self.api_key)):
            raise _invalid("api_key", "printable ASCII without spaces")
        if not _is_plain_url(self.base_url):
            raise _invalid("base_url", "an http or https address, with no password or query")
        if not (isinstance(self.model, str) and self.model):
            raise _invalid("model", "a model's name")

    @property
    def url(self) -> str:
        return self.base_url.rstrip("/").removesuffix(_PATH).removesuffix("/v1") + _PATH

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_local(self) -> bool:
        try:
            return self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False

    def check_sendable(self) -> None:
        if not self.api_key and self.host == urlsplit(DEFAULT_BASE_URL).hostname:
            raise ScorerError(
                "the jev scorer needs a key in TYPESAFE_API_KEY, "
                "or a server that takes none in TYPESAFE_BASE_URL"
            )
        if self.api_key and urlsplit(self.base_url).scheme == "http" and not self.is_local:
            raise ScorerError(
                f"the key would cross the network to {self.host} unencrypted: "
                "use https, or unset the key"
            )


def settings_from(**given: Any) -> Settings:
    """`None` stands for an argument that was not given."""
    values = {}
    for name, value in given.items():
        value = _from_environment(name) if value is None else _cleaned(value)
        if value != "":
            values[name] = value
    return Settings(**values)


def is_configured() -> bool:
    """Whether the environment holds a key for Jev, or the address of a server."""
    return bool(_from_environment("api_key") or _from_environment("base_url"))


def _cleaned(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "" if _PLACEHOLDER.fullmatch(value.strip()) else value.strip()


def _from_environment(name: str) -> Any:
    text = _cleaned(os.environ.get(_VARIABLES[name], ""))
    try:
        return float(text) if name == "deadline" else int(text) if name in _LEAST else text
    except ValueError:
        return text


def _is_plain_url(url: object) -> bool:
    if not isinstance(url, str) or re.search(r"[@?#\s]", url) or not url.isprintable():
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _invalid(name: str, expected: str) -> OptionError:
    return OptionError(f"Jev's {name} ({_VARIABLES[name]}) must be {expected}")
