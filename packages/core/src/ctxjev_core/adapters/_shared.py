"""What every adapter needs: to survive a failure, to tell when to retry, and to answer a recall."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ctxjev_core._formats.content import at
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core.archive import tool
from ctxjev_core.errors import CtxjevError, is_too_long

_SCOPE, _MOST_TOKENS = "ctxjev_granted", "ctxjev_recall_tokens"

_STATUS_PATHS = ("status_code", "code")

log = logging.getLogger("ctxjev")


@contextmanager
def spared() -> Iterator[None]:
    """A failure in here is logged, and the user's request goes on as it stood."""
    try:
        yield
    except Exception as error:
        is_a_bug = not isinstance(error, CtxjevError)
        log.warning("a request goes on as it came: %s", error, exc_info=is_a_bug)


def says_too_long(error: BaseException | None) -> bool:
    """Frameworks wrap a provider's error in their own, so its causes count too."""
    texts: list[str] = []
    status = None
    while error and len(texts) < 5:
        texts.append(str(error))
        codes = (at(error, path) for path in _STATUS_PATHS)
        status = status or next((code for code in codes if isinstance(code, int)), None)
        error = error.__cause__
    return is_too_long(status, "\n".join(texts))


def declared(name: str, description: Any, parameters: Any, **marks: Any) -> dict[str, Any]:
    """A framework's tool, as `Compactor` counts it and reads its annotations."""
    given = {key: value for key, value in marks.items() if value}
    return {"name": name, "description": description, "parameters": parameters, **given}


def grant_for(compactor: Compactor, sent: Any) -> dict[str, Any]:
    """What the model may recall and how much at once, given the request that it was sent.

    It is JSON, so that a response can carry it to a tool that runs in another process.
    """
    with spared():
        return {_SCOPE: tool.scope_of(sent), _MOST_TOKENS: compactor.recall_tokens_for(sent)}
    return {}


def recalled(compactor: Compactor, grant: Mapping[str, Any], arguments: Any) -> tool.Answer:
    most = grant.get(_MOST_TOKENS, compactor.recall_tokens)
    return tool.answer(compactor.archive, grant.get(_SCOPE, ()), arguments, most)
