"""The read stage: any supported input to a `History`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache

from ctxjev_core._formats.body import Messages, list_key, message_list, plain, with_messages
from ctxjev_core._formats.content import TOO_DEEP, check_depth
from ctxjev_core._formats.format import Format
from ctxjev_core._formats.preamble import preamble_tokens, read_only_tools
from ctxjev_core._formats.table import FORMATS, detect
from ctxjev_core._formats.thinking import Thinking, is_manual, model_named, strips_thinking
from ctxjev_core._history.steps import History, Message, Replacements, replace_messages
from ctxjev_core._support.tokens import CountTokens, estimate_tokens
from ctxjev_core.errors import FormatError

_NOTICEABLE_SHARE = 0.25
_NOTICEABLE_TOKENS = 500


def format_of(given: Messages, messages: list[Message]) -> Format:
    """`messages` are those of `given`, made plain."""
    return detect(messages, list_key(given) if isinstance(given, Mapping) else "")


def read(
    given: Messages,
    *,
    model: str | None = None,
    thinking: Thinking = "auto",
    count_tokens: CountTokens | None = None,
    partial: bool = False,
    folds: bool = False,
) -> History:
    """With `partial`, `given` is a stretch that starts at the top or at a model's response.

    Its messages get the sizes and sides that they have in the whole. It gets no notices, and the
    tools' annotations are not read. A `context_start` above 0 means that the sizes start anew.
    """
    body = given if isinstance(given, Mapping) else {}
    # Planning measures each draft, most of whose texts it has counted before.
    count = cache(count_tokens or estimate_tokens)
    try:
        messages = [plain(message) for message in message_list(given)]
        check_depth(with_messages(given, messages))
        format = format_of(given, messages)
        model = model_named(model, body) or _model_of(format, messages)
        history = History(
            format.name,
            messages,
            count,
            strips_thinking(thinking, model or format.family, body),
            preamble_tokens(given, count),
            model=model,
            has_manual_thinking=thinking == "auto" and is_manual(body),
            folds=folds,
        )
        opaque = format.read(history)
        if not partial:
            history.read_only_tools = read_only_tools(given, messages)
            history.notices += _notices(history, opaque)
    except RecursionError:
        raise FormatError(TOO_DEEP) from None
    return history


def reread(history: History, replacements: Replacements) -> History:
    """The history that results from the replacements."""
    after = History(
        history.format,
        replace_messages(history.messages, replacements),
        history.count,
        history.strips_thinking,
        history.preamble_tokens,
        model=history.model,
        has_manual_thinking=history.has_manual_thinking,
        folds=history.folds,
        read_only_tools=history.read_only_tools,
    )
    FORMATS[history.format].read(after)
    return after


def _model_of(format: Format, messages: list[Message]) -> str:
    """The latest that a response names. A host's own messages have a stand-in in angle brackets."""
    names = map(format.model_of, reversed(messages))
    return next((n for n in names if n and isinstance(n, str) and not n.startswith("<")), "")


def _notices(history: History, opaque: Counter[str]) -> list[str]:
    size, total = sum(opaque.values()), sum(history.message_tokens)
    if size < max(total * _NOTICEABLE_SHARE, _NOTICEABLE_TOKENS):
        return []
    kinds = ", ".join(kind for kind, tokens in opaque.most_common(3) if tokens * 10 >= size)
    return [f"{size / total:.0%} of this history is in parts that ctxjev cannot shorten: {kinds}"]
