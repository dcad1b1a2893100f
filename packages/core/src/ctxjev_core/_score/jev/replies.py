"""What Jev's replies mean. Nothing in one is trusted, and little of it is repeated."""

from __future__ import annotations

import json
import time
from collections.abc import Collection
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from ctxjev_core._score.entries import flatten
from ctxjev_core._score.scorer import Usage
from ctxjev_core._support.masking import MASK
from ctxjev_core._support.text import clip
from ctxjev_core.errors import ScorerError, is_too_long

if TYPE_CHECKING:
    from httpx import Response

_USD_PER_INPUT_TOKEN = 0.042 / 1_000_000
_MESSAGE_CHARS = 200
_MEANINGS = {
    401: "the key was rejected",
    402: "no credit is left",
    403: "the key is missing or not allowed",
    404: "no such address or model",
    429: "rate limited",
    451: "this region is not served",
    529: "overloaded",
}


class TooLongError(ScorerError):
    """The request is over a size limit."""


class FirewallError(ScorerError):
    """The firewall in front of Jev refused the request for its content."""

    def __init__(self, ray: str) -> None:
        super().__init__("Jev's firewall refused the request")
        self.ray = ray


class PassingError(ScorerError):
    """A failure that may not happen again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def check_status(response: Response, api_key: str) -> None:
    status = response.status_code
    if status == 200:
        return
    body = _json(response)
    # Gateways wrap Jev's own error in theirs, and a 422 may echo the request.
    is_jevs = status != 422 and b"max_tokens_exceeded" in response.content
    if is_jevs or is_too_long(status, _message(body)):
        raise TooLongError("Jev found the request too long")
    if status == 403 and body is None:
        raise FirewallError(quotable(response.headers.get("cf-ray", ""), api_key))
    summary = f"Jev answered {status}" + (f" ({_MEANINGS[status]})" if status in _MEANINGS else "")
    if said := quotable(_message(body), api_key):
        summary += f": {said}"
    if request := quotable(response.headers.get("x-typesafe-request-id", ""), api_key):
        summary += f" [request {request}]"
    if status in (408, 429) or status >= 500:
        raise PassingError(summary, _retry_after(response))
    raise ScorerError(summary)


def read_answers(response: Response, asked: Collection[str]) -> tuple[dict[str, float], Usage]:
    body = _json(response)
    answers = _field(body, "answers")
    if not isinstance(answers, dict):
        raise ScorerError("Jev's reply holds no answers: is the base URL right?")
    probabilities = {}
    for question in asked:
        value = _field(answers.get(question), "noul")
        if not _is_number(value):
            raise ScorerError(f"Jev left question {question} unanswered")
        if not 0 <= value <= 1:
            raise ScorerError(f"Jev answered {value!r:.20}, which is not a probability")
        probabilities[question] = float(value)
    return probabilities, _usage(body)


def quotable(text: str, api_key: str) -> str:
    """Someone else's words as one short, masked line."""
    line = flatten(text.replace(api_key, MASK) if api_key else text)
    return "".join(filter(str.isprintable, clip(line, _MESSAGE_CHARS)))


def _usage(body: dict[str, Any]) -> Usage:
    read, written, cost = (
        value if _is_number(value) and 0 <= value < 1e15 else None
        for name in ("input_tokens", "output_tokens", "cost")
        for value in [_field(body.get("usage"), name)]
    )
    if cost is None:
        model = str(body.get("model"))
        is_billed = "jev" in model and not model.endswith("-free")
        cost = (read or 0) * _USD_PER_INPUT_TOKEN * is_billed
    return Usage(int(read or 0), int(written or 0), cost_usd=cost)


def _json(response: Response) -> Any:
    try:
        return json.loads(response.content)
    except (ValueError, RecursionError):
        return None


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _message(body: Any, depth: int = 0) -> str:
    """Never a validation error's `input`, which repeats what was sent."""
    if isinstance(body, str) or depth > 3:
        return body if isinstance(body, str) else ""
    if isinstance(body, list):
        return "; ".join(filter(None, (_message(item, depth + 1) for item in body[:3])))
    names = ("error", "message", "detail", "msg", "title", "error_type")
    said = (_message(_field(body, name), depth + 1) for name in names if _field(body, name))
    return next(filter(None, said), "")


def _retry_after(response: Response) -> float | None:
    headers = response.headers
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
