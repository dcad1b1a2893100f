"""A call's arguments, where a format holds them as JSON text."""

from __future__ import annotations

import json
import re
from typing import Any

from ctxjev_core._formats.content import MAX_DEPTH, check_depth
from ctxjev_core._history.steps import Call
from ctxjev_core._support.text import skip, to_json

_HALF_PAIR = re.compile("[\ud800-\udfff]")
_PUNCTUATION = re.compile(r"[\s{:,]*")
_BEFORE_VALUE = re.compile(r"\s*:\s*")
_decode = json.JSONDecoder().raw_decode


def parsed(text: str) -> Any:
    """The value, or the text itself where it is not JSON."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    if text.count("{") + text.count("[") > MAX_DEPTH:
        check_depth(value)
    return value


def escapes_half_a_pair(text: str, value: Any) -> bool:
    """Harmless as an escape; but decoded and quoted in a result, it would break the request."""
    if "\\ud" not in text and "\\uD" not in text:
        return False
    return len(_HALF_PAIR.findall(to_json(value))) > len(_HALF_PAIR.findall(text))


def in_form_of(given: Any, call: Call, arguments: dict[str, Any]) -> Any:
    """New arguments for a call, in the form in which it was `given` its own.

    In JSON text, a value that stays keeps its spelling: decoding rounds a long number.
    """
    if call.free_form:
        return arguments["input"]
    if not isinstance(given, str):
        return arguments
    spelled = _spellings(given)

    def member(key: str, value: Any) -> str:
        stays = key in spelled and (value is call.arguments[key] or value == call.arguments[key])
        return f"{to_json(key)}: {spelled[key] if stays else to_json(value)}"

    return "{" + ", ".join(member(key, value) for key, value in arguments.items()) + "}"


def _spellings(text: str) -> dict[str, str]:
    """The text of each value of a valid JSON object."""
    spelled, end = {}, 0
    while text[(start := skip(_PUNCTUATION, text, end))] != "}":
        key, end = _decode(text, start)
        start = skip(_BEFORE_VALUE, text, end)
        end = _decode(text, start)[1]
        spelled[key] = text[start:end]
    return spelled
