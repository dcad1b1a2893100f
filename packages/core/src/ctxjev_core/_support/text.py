"""Small functions of text and JSON values."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def unescaped(text: str) -> str:
    """The text with JSON's `\\uXXXX` escapes as the characters that they spell."""
    return _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text) if "\\u" in text else text


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def skip(pattern: re.Pattern[str], text: str, at: int = 0) -> int:
    """The offset after what the pattern matches at `at`, which may be nothing."""
    found = pattern.match(text, at)
    return found.end() if found else at


def without(mapping: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name not in keys}


def strings_in(value: Any) -> list[str]:
    """Every string in a JSON value, at any depth."""
    if isinstance(value, str):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for item in items for text in strings_in(item)]
