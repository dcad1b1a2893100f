"""Text for the user's screen."""

from __future__ import annotations

from ctxjev_core import redact_secrets


def one_line(text: str, limit: int = 200) -> str:
    """Tool output reaches the terminal this way, so its control characters must not."""
    line = " ".join(redact_secrets(text).split())
    line = line if len(line) <= limit else line[: limit - 1] + "…"
    return "".join(char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in line)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
