"""Words and distinctive names. They are bytes, which split several times faster than a regex."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ctxjev_core._support.text import unescaped

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
# The dot of a file's extension belongs to its name, and passes through the table as 0xFF.
_EXTENSION_DOT = re.compile(rb"\.(?=[a-z]{1,4}(?![(\w]))(?<=\w\.)")
_SPACE_THE_REST = bytes(byte if byte in _WORD_BYTES else 32 for byte in range(255)) + b"."
_MIN_WORD_CHARS = 4
_MIN_NAME_CHARS = 8
_MAX_NAME_CHARS = 120
_DISTINCTIVE = re.compile(rb"[a-z][A-Z]|[0-9A-Za-z][0-9_.-]")
# Compiled on first use, through re's cache, since that takes milliseconds.
_CJK_RUN = "[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}"
_CJK_LEADS = bytes(range(0xE3, 0xEE))
_PAIRS = re.compile("(?=([^ ]{2}))")


def words_in(text: str) -> set[bytes]:
    text = unescaped(text)
    marked = _EXTENSION_DOT.sub(b"\xff", text.encode("ascii", "replace"))
    words = set(marked.translate(_SPACE_THE_REST).split())
    if not text.isascii() and any(map(text.encode("utf-8", "replace").__contains__, _CJK_LEADS)):
        # Written without spaces, so pairs of characters stand in for words.
        runs = " ".join(re.findall(_CJK_RUN, text))
        words.update(" ".join(_PAIRS.findall(runs)).encode().split())
    return words


def names_among(words: Iterable[bytes]) -> set[bytes]:
    """Identifiers, hashes and the like: long, and not a plain word."""
    long = [word for word in words if _MIN_NAME_CHARS <= len(word) <= _MAX_NAME_CHARS]
    return set(filter(_DISTINCTIVE.search, long))


class Sieve:
    """Lets through the words that can matter: names, and those in play. Each is judged once."""

    def __init__(self, in_play: Iterable[bytes]) -> None:
        self._in_play = {word for word in in_play if len(word) >= _MIN_WORD_CHARS}
        self._telling: set[bytes] = set()
        self._idle: set[bytes] = set()
        self.names: set[bytes] = set()

    def __call__(self, words: set[bytes]) -> tuple[bytes, ...]:
        words = words - self._idle
        if new := words - self._telling:
            names = names_among(new)
            idle = new - names - self._in_play
            self.names |= names
            self._telling |= new - idle
            self._idle |= idle
            words -= idle
        return tuple(words)
