"""Telling clients apart by their keys, without keeping any."""

import hashlib

from starlette.requests import Request

_KEY_HEADERS = ("authorization", "x-api-key", "x-goog-api-key", "api-key")
NO_KEY = "no-key"


def owner_of(request: Request) -> str:
    """A name for the key, the same in whichever header it comes.

    A login's token is a key like any other. What it claims about its account is not trusted,
    since only the provider can verify that.
    """
    values = [value for name in _KEY_HEADERS for value in request.headers.getlist(name)]
    values += request.query_params.getlist("key")
    keys = sorted({value.split()[-1] for value in values if value.strip()})
    if not keys:
        return NO_KEY
    return "key-" + hashlib.sha256("\n".join(["ctxjev", *keys]).encode()).hexdigest()[:32]
