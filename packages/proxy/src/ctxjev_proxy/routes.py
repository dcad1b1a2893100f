"""Which upstream a request goes to, and at what address."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import httpx

from ctxjev_core.errors import OptionError


def upstream_url(text: str) -> httpx.URL:
    """The message leaves the address out, since it may hold a key."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise OptionError("an upstream must be an address such as https://api.openai.com/v1")
    return url


@dataclass(frozen=True)
class Route:
    upstream: httpx.URL
    prefix: str = ""
    """The start of the paths that it takes, which is not passed on."""
    needs_header: str | None = None
    window_of: Callable[[str], int | None] = lambda _: None
    """By a model's name, how many of its tokens a request may take."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Added to each request."""
    reply_headers: Mapping[str, str] = field(default_factory=dict)

    def url_for(self, path: str, query: bytes) -> httpx.URL:
        """Joins the paths. Clients differ on whether `/v1` is part of a base URL, so what both
        hold is said once."""
        base_path, _, base_query = self.upstream.raw_path.partition(b"?")
        base = base_path.rstrip(b"/").split(b"/")[1:]
        rest = path.removeprefix(self.prefix).encode("ascii").split(b"/")[1:]
        shared = next(n for n in range(len(base), -1, -1) if base[len(base) - n :] == rest[:n])
        joined = b"/" + b"/".join(base + rest[shared:])
        query = b"&".join(filter(None, [base_query, query]))
        return self.upstream.copy_with(raw_path=joined + b"?" + query if query else joined)


def route_for(routes: Sequence[Route], path: str, headers: Mapping[str, str]) -> Route | None:
    for route in routes:
        if f"{path}/".startswith(f"{route.prefix}/") and (
            route.needs_header is None or route.needs_header in headers
        ):
            return route
    return None
