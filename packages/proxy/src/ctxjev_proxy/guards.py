"""Who may use the proxy."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers
from starlette.types import Scope

from ctxjev_core.errors import OptionError
from ctxjev_proxy.refusal import Refusal

OWN_PATHS = "/ctxjev"
HEALTH_PATH = f"{OWN_PATHS}/health"
TOKEN_HEADER = "x-ctxjev-token"
TOKEN_PATH = f"{OWN_PATHS}/token/"
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
_TOKEN_IN_PATH = re.compile(rf"{TOKEN_PATH}([^/]*)".encode())
_PORT = re.compile(r":[0-9]*$")


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise OptionError(f"to listen on {host or 'every address'}, set CTXJEV_PROXY_TOKEN")
    if token is not None and not _TOKEN.fullmatch(token):
        raise OptionError("the token must be 16 or more letters, digits and the signs . _ ~ -")


def admitted(scope: Scope, token: str | None) -> Scope:
    """The request without the token in its path, or a `Refusal`."""
    headers = Headers(scope=scope)
    # Browsers set these, and a page cannot take them off. Node sets only sec-fetch-mode.
    if "origin" in headers or headers.get("sec-fetch-site", "none") != "none":
        raise Refusal(403, "requests from web pages are refused")
    presented = headers.get(TOKEN_HEADER, "").encode("latin-1")
    if found := _TOKEN_IN_PATH.match(scope["raw_path"]):
        presented = found[1]
        path = scope["path"].removeprefix(found[0].decode())
        scope = {**scope, "path": path or "/", "raw_path": scope["raw_path"][found.end() :] or b"/"}
    if token is None:
        # A page whose own name has been pointed at this machine still sends that name.
        if not is_loopback(_PORT.sub("", headers.get("host", "")).strip("[]")):
            raise Refusal(403, "without a token, the proxy answers only to localhost")
    elif scope["path"] != HEALTH_PATH and not secrets.compare_digest(presented, token.encode()):
        raise Refusal(401, f"give the proxy's token in {TOKEN_HEADER}, or in the base URL")
    if not scope["raw_path"].startswith(b"/") or ".." in re.split(r"[/\\]", scope["path"]):
        raise Refusal(400, "a path must start with / and stay under the upstream's")
    if headers.get("upgrade", "").lower() == "websocket":
        # A socket carries only the newest messages. On this status Codex falls back at once.
        raise Refusal(426, "WebSockets are not proxied: use HTTP")
    return scope
