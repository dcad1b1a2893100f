"""Small helpers for text and JSON values."""

from __future__ import annotations

import json
from typing import Any

to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else to_json(value)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def strings_in(value: Any) -> list[str]:
    """Every string in a JSON value, at any depth."""
    if isinstance(value, str):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for item in items for text in strings_in(item)]
