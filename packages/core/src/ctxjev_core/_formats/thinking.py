"""Whether an edit voids the thinking that follows it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal

from ctxjev_core._history.steps import History, Text
from ctxjev_core.errors import OptionError

Thinking = Literal["auto", "strip", "keep"]

_CLAUDE = re.compile(r"claude-(?:(opus|sonnet|haiku|fable|mythos)-)?(\d{1,3})(?:[-.](\d{1,2})\b)?")
_GPT = re.compile(r"gpt-(\d{1,3})(?:\.(\d{1,3}))?")
_OPENAI_O_SERIES = re.compile(r"(?:^|[/:])o[134]\b")


def strips_thinking(thinking: Thinking, model: str | None, body: Mapping[str, Any]) -> bool:
    if thinking not in ("auto", "strip", "keep"):
        raise OptionError(f"thinking must be auto, strip or keep, not {thinking!r}")
    if thinking != "auto":
        return thinking == "strip"
    settings = body.get("thinking")
    binding = settings.get("block_binding") if isinstance(settings, dict) else None
    if isinstance(binding, dict) and binding.get("prefix_mismatch_behavior") == "drop_block":
        return False  # the server discards what is void
    return _binds_thinking(str(model or body.get("model") or "").lower())


def is_manual(body: Mapping[str, Any]) -> bool:
    settings = body.get("thinking")
    return isinstance(settings, dict) and "budget_tokens" in settings


def protect_open_turn(history: History) -> None:
    """With manual thinking, a tool loop in progress must open with a thinking block.

    An edit before that block would void it, so only the calls after it may change.
    """
    calls = history.calls
    # Text that comes along with results does not end the turn.
    prompts = {s.round for s in history.steps if isinstance(s, Text) and s.role == "user"}
    opening = max(prompts - {call.round for call in calls}, default=0) + 1
    thoughtful = {history.message_rounds[index] for index in history.thinking_tokens}
    if opening in thoughtful and calls and calls[-1].round == history.rounds:
        for call in calls:
            if call.round <= opening:
                call.fix("the open tool loop needs its first thinking")


def _binds_thinking(model: str) -> bool:
    if found := _CLAUDE.search(model):
        first_bound = (5, 1) if found[1] in ("fable", "mythos") else (5, 5)
        return (int(found[2]), int(found[3] or 0)) >= first_bound
    if found := _GPT.search(model):
        return (int(found[1]), int(found[2] or 0)) >= (6, 2)
    return not _OPENAI_O_SERIES.search(model)
