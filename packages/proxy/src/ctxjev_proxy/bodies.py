"""Which requests hold a history, and where in the JSON it is."""

import json
import re
from typing import Any

from ctxjev_core.errors import FormatError

_WITH_HISTORY = re.compile(
    r"(?:/messages(?:/count_tokens)?|/chat/completions"
    r"|/responses(?:/input_tokens|/compact)?"
    r"|:(?:generateContent|streamGenerateContent|countTokens|rawPredict|streamRawPredict))/?$"
)
_ONE_MESSAGE = re.compile(r"/threads/[^/]+/messages/?$")
_LONGEST_NAME = 500
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):")
# Gemini's countTokens, and the API behind a Google login, wrap an ordinary request.
_WRAPPERS = ("generateContentRequest", "generate_content_request", "request")


def holds_history(method: str, path: str) -> bool:
    return method == "POST" and bool(_WITH_HISTORY.search(path)) and not _ONE_MESSAGE.search(path)


def parsed_object(data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except (RecursionError, ValueError):
        raise FormatError("it is not JSON") from None
    if not isinstance(document, dict):
        raise FormatError("it is not a JSON object")
    return document


def serialised(document: object) -> bytes:
    text = json.dumps(document, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.encode("utf-8", "backslashreplace")  # half a surrogate pair becomes JSON's escape


class Body:
    """`request` is what `Compactor` takes. It names the model, wherever the client put that."""

    def __init__(self, document: dict[str, Any], path: str = "") -> None:
        self._document = document
        self._wrapper = next((k for k in _WRAPPERS if isinstance(document.get(k), dict)), None)
        self._inner = document[self._wrapper] if self._wrapper else document
        in_path = _MODEL_IN_PATH.search(path)
        model = self._inner.get("model") or document.get("model") or (in_path and in_path[1])
        self.model = model[:_LONGEST_NAME] if isinstance(model, str) else ""
        self.request: dict[str, Any] = {"model": self.model, **self._inner}

    def rewritten(self, request: dict[str, Any]) -> bytes:
        inner = {key: request[key] for key in self._inner}
        return serialised({**self._document, self._wrapper: inner} if self._wrapper else inner)
