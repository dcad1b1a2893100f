"""What a model's name says of its rules: above all, whether an edit voids later thinking."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal

from ctxjev_core._formats.content import at
from ctxjev_core.errors import OptionError

Thinking = Literal["auto", "strip", "keep"]

_CLAUDE = re.compile(r"claude-(?:(opus|sonnet|haiku|fable|mythos)-)?(\d{1,3})(?:[-.](\d{1,2})\b)?")
_GPT = re.compile(r"gpt-(\d)(?:[-.](\d{1,2})\b)?")
# These bind nothing, and several refuse a tool call whose thinking is missing.
_OTHER_FAMILIES = re.compile(
    r"(?:^|[/:])o[134]\b|gpt-oss|deepseek|kimi|moonshot|gemini|gemma|qwen|qwq|\bglm|minimax|\bmimo"
    r"|grok|stral|mixtral|llama|\bnova|nemotron|doubao|hunyuan|ernie"
)
# As hosted APIs name them. Ollama, whose names are bare, joins neighbouring messages itself.
_STRICT_TURNS = re.compile(
    r"(?:/|\b(?:mistral|meta)\.)[^/]{0,40}(?:stral|mixtral|gemma|llama)"
    r"|(?:stral|mixtral)\S{0,40}-(?:latest|\d{4})$"
)
_SETTINGS_KEYS = ("thinking", "additionalModelRequestFields.thinking", "extra_body.thinking")


def model_named(model: str | None, body: Mapping[str, Any]) -> str:
    return str(model or body.get("model") or body.get("modelId") or "")


def strips_thinking(thinking: Thinking, model: str | None, body: Mapping[str, Any]) -> bool:
    if thinking not in ("auto", "strip", "keep"):
        raise OptionError(f"thinking must be auto, strip or keep, not {thinking!r}")
    if thinking != "auto":
        return thinking == "strip"
    if at(_settings(body), "block_binding.prefix_mismatch_behavior") == "drop_block":
        return False  # the server discards what is void
    return _binds_thinking(model_named(model, body).lower())


def is_manual(body: Mapping[str, Any]) -> bool:
    return bool(at(_settings(body), "budget_tokens") or at(body, "reasoning.max_tokens"))


def has_strict_turns(model: str) -> bool:
    """Whether its template wants roles to alternate, and no user text right after a result."""
    return bool(_STRICT_TURNS.search(model.lower()))


def is_gemini(model: str) -> bool:
    return "gemini" in model.lower()


def _settings(body: Mapping[str, Any]) -> Any:
    return next(filter(None, (at(body, key) for key in _SETTINGS_KEYS)), None)


def _binds_thinking(model: str) -> bool:
    if found := _CLAUDE.search(model):
        first_bound = (5, 1) if found[1] in ("fable", "mythos") else (5, 5)
        return (int(found[2]), int(found[3] or 0)) >= first_bound
    if found := _GPT.search(model):
        return (int(found[1]), int(found[2] or 0)) >= (6, 2)
    return "claude" in model or not _OTHER_FAMILIES.search(model)
