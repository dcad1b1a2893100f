"""The read stage: any supported input to a `History`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from ctxjev_core._formats.body import Messages, list_key, message_list, plain, with_messages
from ctxjev_core._formats.content import TOO_DEEP, check_depth, part_tokens
from ctxjev_core._formats.entry_list import EntryList
from ctxjev_core._formats.format import Format
from ctxjev_core._formats.table import FORMATS, detect
from ctxjev_core._formats.thinking import Thinking, is_manual, protect_open_turn, strips_thinking
from ctxjev_core._history.steps import History, Message
from ctxjev_core._support.text import to_json
from ctxjev_core._support.tokens import CountTokens, estimate_tokens
from ctxjev_core.errors import FormatError


def format_of(given: Messages, messages: list[Message]) -> Format:
    """`messages` are those of `given`, made plain."""
    is_named = isinstance(given, Mapping) and list_key(given) == "entries"
    return FORMATS[EntryList.name] if is_named else detect(messages)


def read(
    given: Messages,
    *,
    model: str | None = None,
    thinking: Thinking = "auto",
    count_tokens: CountTokens | None = None,
) -> History:
    body = given if isinstance(given, Mapping) else {}
    # Planning measures each draft, most of whose texts it has counted before.
    count = cache(count_tokens or estimate_tokens)
    try:
        messages = [plain(message) for message in message_list(given)]
        check_depth(with_messages(given, messages))
        history = History(
            format_of(given, messages).name,
            messages,
            count,
            strips_thinking(thinking, model, body),
            part_tokens([body.get("system"), body.get("instructions")], count)
            + (count(to_json(body["tools"])) if body.get("tools") else 0),
        )
        history.model = str(model or body.get("model") or "")
        FORMATS[history.format].read(history)
    except RecursionError:
        raise FormatError(TOO_DEEP) from None
    if thinking == "auto" and history.strips_thinking and is_manual(body):
        protect_open_turn(history)
    return history
