"""Mask credentials in text that is about to leave the process."""

from __future__ import annotations

from typing import Any

MASK = "[REDACTED]"


def redact_secrets(text: str) -> str:
    """Return `text` with each credential replaced by `[REDACTED]`, in time linear in its length.

    Mask before shortening: half a key is no longer recognisable.
    """
    # Compiling the rules takes longer than importing the rest of the core.
    from . import commands, formats, labelled, records, web
    from .values import lower

    lowered = lower(text)
    spans = sorted(
        span
        for rules in (formats, web, commands, labelled, records)
        for span in rules.find(text, lowered)
    )
    pieces: list[str] = []
    copied = 0
    for start, end in spans:
        if start > copied or not pieces:
            pieces += [text[copied:start], MASK]
        copied = max(copied, end)
    return "".join([*pieces, text[copied:]])


def redact_named_fields(record: dict[str, Any]) -> dict[str, Any]:
    """Mask the fields that only their neighbours give away, before a record is taken apart."""
    from .records import secrets_in

    strings = {key: value for key, value in record.items() if isinstance(value, str)}
    return {**record, **{key: MASK for key, _ in secrets_in(strings)}}
