"""The read and write stages. No other stage knows one format from another."""

from ctxjev_core._formats.body import (
    Messages,
    has_history,
    message_list,
    plain,
    with_messages,
    with_replacements,
)
from ctxjev_core._formats.markers import restore_markers, unmarked
from ctxjev_core._formats.preamble import declares_tool, preamble_tokens, standing_tokens
from ctxjev_core._formats.reading import read, reread
from ctxjev_core._formats.writing import cache_cost, write

__all__ = [
    "Messages", "cache_cost", "declares_tool", "has_history", "message_list", "plain",
    "preamble_tokens", "read", "reread", "restore_markers", "standing_tokens", "unmarked",
    "with_messages", "with_replacements", "write",
]  # fmt: skip
