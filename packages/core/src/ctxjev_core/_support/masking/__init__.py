"""Mask credentials in text that is about to leave the process."""

from __future__ import annotations

MASK = "[REDACTED]"


def redact_secrets(text: str) -> str:
    """Return `text` with each credential replaced by `[REDACTED]`, in time linear in its length.

    Mask before shortening: half a key is no longer recognisable.
    """
    # Compiling the rules takes longer than importing the rest of the core.
    from . import commands, formats, labelled, web

    # The rules search a lower-case copy; this is the one letter that lowering makes longer.
    lowered = text.replace("İ", "i").lower()
    spans = sorted(
        span for rules in (formats, web, commands, labelled) for span in rules.find(text, lowered)
    )
    pieces: list[str] = []
    copied = 0
    for start, end in spans:
        if start > copied or not pieces:
            pieces += [text[copied:start], MASK]
        copied = max(copied, end)
    return "".join([*pieces, text[copied:]])
