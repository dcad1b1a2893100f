"""JSON to values and back, with every number as it was written."""

from __future__ import annotations

import json
import marshal
import os
import re
from typing import Any

from ctxjev_core.errors import FormatError


class WrittenNumber(float):
    """A number that a float would round or spell differently, such as 1e400 or 0.10."""

    text: str


def _number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    written = WrittenNumber(text)
    written.text = text
    return written


DECODER = json.JSONDecoder(parse_float=_number)


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """One JSON value and a newline, in UTF-8, which has no room for half a surrogate pair."""
    encoder = json.JSONEncoder(
        ensure_ascii=False, indent=indent, separators=None if indent else (",", ":")
    )
    try:
        if _has_only_builtin_types(value):
            text = encoder.encode(value)
        else:  # the encoder has no hook for floats, so they pass through it as marked strings
            mark = os.urandom(16).hex()
            text = re.sub(f'"{mark}([^"]*)"', r"\1", encoder.encode(_marked(value, mark)))
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None
    return text.encode("utf-8", "backslashreplace") + b"\n"


def _has_only_builtin_types(value: Any) -> bool:
    """`marshal` refuses any subclass, and walks a value far faster than Python can."""
    try:
        marshal.dumps(value, 2)  # the last version that keeps no table of shared objects
    except ValueError:
        return False
    return True


def _marked(value: Any, mark: str) -> Any:
    if isinstance(value, dict):
        return {key: _marked(item, mark) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_marked(item, mark) for item in value]
    return mark + value.text if isinstance(value, WrittenNumber) else value
