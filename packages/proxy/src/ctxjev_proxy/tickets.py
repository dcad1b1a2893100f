"""Answers that need a conversation, to calls that come without one.

A search may cover only what its own conversation has lost, and an MCP call does not say which
that is. So it gets a ticket, which the client files as the tool's result. The next request brings
the ticket and the conversation together, and the answer goes on in the ticket's place.
"""

import base64
import hashlib
import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ctxjev_core import Compactor
from ctxjev_core.archive import Archive, tool
from ctxjev_core.errors import CtxjevError, OptionError, StorageError
from ctxjev_proxy.bodies import serialised

Find = Callable[[str], tool.Answer]

_OPENING = "[ctxjev: the proxy gives the model the answer in place of this ticket: "
MARK = _OPENING.encode()
_LONGEST = 4000
# No sign in it needs escaping, since a client may wrap a result in JSON.
_TICKET = re.compile(rf"{re.escape(_OPENING)}[0-9a-f]{{32}}((?:[\w=-]{{4}}){{1,{_LONGEST}}})\]")
_LIST_KEYS = ("messages", "input", "contents")
_KIND = "answers"
_ANSWERS_IN_MEMORY = 512


def ticket_for(arguments: dict[str, Any]) -> str:
    if len(data := serialised(arguments)) > _LONGEST:
        raise OptionError(f"the arguments may take {_LONGEST} bytes at most")
    return f"{_OPENING}{secrets.token_hex(16)}{base64.urlsafe_b64encode(data).decode()}]"


class Tickets:
    def __init__(self, archive_of: Callable[[str | None], Archive]) -> None:
        self._archive_of = archive_of
        self._recorded = lru_cache(_ANSWERS_IN_MEMORY)(self._read)

    def redeemed(
        self, request: dict[str, Any], owner: str | None, compactor: Compactor
    ) -> dict[str, Any]:
        """The request with an answer for each ticket in its tool results."""
        key = next((key for key in _LIST_KEYS if isinstance(request.get(key), list)), None)
        if key is None:
            return request
        messages, asked_at = list(request[key]), 0

        def find(arguments: str) -> tool.Answer:
            scope = tool.scope_of(compactor.apply({**request, key: messages[:asked_at]}))
            most = compactor.recall_tokens_for(request)
            return tool.look_up(self._archive_of(owner), scope, arguments, most)

        def answer(ticket: re.Match[str]) -> str:
            # With the call, so that a copy in another conversation does not get this answer.
            asked = serialised([ticket[0], messages[asked_at - 1 : asked_at]])
            return self._answer(hashlib.sha256(asked).hexdigest()[:32], ticket[1], owner, find)

        for index, message in enumerate(request[key]):
            if _is_result(message):
                messages[index] = _replaced(message, answer)
            elif places := _results_in(message):
                field = "parts" if "parts" in message else "content"
                parts = enumerate(message[field])
                messages[index] = {
                    **message,
                    field: [_replaced(part, answer) if n in places else part for n, part in parts],
                }
            else:
                asked_at = index + 1
        return request if messages == request[key] else {**request, key: messages}

    def _answer(self, name: str, arguments: str, owner: str | None, find: Find) -> str:
        """It is recorded, so that every later request repeats it and the prompt cache holds."""
        try:
            try:
                return self._recorded(owner, name)
            except KeyError:
                return self._archive_of(owner).set_record(_KIND, name, _text(find, arguments))
        except StorageError:
            return "Error: the archive cannot be used at the moment"

    def _read(self, owner: str | None, name: str) -> str:
        if (text := self._archive_of(owner).record(_KIND, name)) is None:
            raise KeyError(name)  # unlike a value, it is not cached
        return text


def _text(find: Find, encoded: str) -> str:
    try:
        found = find(base64.urlsafe_b64decode(encoded).decode())
    except StorageError:
        raise
    except (CtxjevError, ValueError) as error:
        return f"Error: {error}"
    return found if isinstance(found, str) else "Error: this image cannot be given back here"


def _is_result(value: Any) -> bool:
    """Tickets anywhere else stay as they are, or tool output would speak as the user."""
    return isinstance(value, dict) and (
        value.get("role") == "tool"
        or str(value.get("type")).endswith(("tool_result", "_call_output"))
        or "functionResponse" in value
        or "function_response" in value
    )


def _results_in(message: Any) -> set[int]:
    parts = message.get("parts", message.get("content")) if isinstance(message, dict) else None
    return {
        n for n, part in enumerate(parts if isinstance(parts, list) else []) if _is_result(part)
    }


def _replaced(value: Any, answer: Callable[[re.Match[str]], str]) -> Any:
    if isinstance(value, str):
        return _TICKET.sub(answer, value) if _OPENING in value else value
    if isinstance(value, list):
        return [_replaced(item, answer) for item in value]
    if isinstance(value, dict):
        return {key: _replaced(item, answer) for key, item in value.items()}
    return value
