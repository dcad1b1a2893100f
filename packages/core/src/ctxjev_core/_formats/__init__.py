"""The read and write stages. No other stage knows one format from another."""

from ctxjev_core._formats.body import Messages, message_list, plain, with_replacements
from ctxjev_core._formats.reading import read
from ctxjev_core._formats.writing import cache_cost, reread, write

__all__ = [
    "Messages", "cache_cost", "message_list", "plain", "read", "reread", "with_replacements",
    "write",
]  # fmt: skip
