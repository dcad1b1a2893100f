"""The shape of JSON, found by following brackets.

Nothing is parsed, so this also reads JSON that is cut short, wrapped in text, printed by Python,
or already an excerpt. Every character keeps its place.
"""

from __future__ import annotations

import re

from ctxjev_core._history.notes import GAP
from ctxjev_core._support.text import skip
from ctxjev_core._understand.units.region import Span

GRID = re.compile(r"""\[(?:\r?\n\s*)?\[(?:\r?\n\s*)?["']""")
"""The opening of an array of arrays whose first could be a header."""

# A double quote that is never closed takes the rest, so that none is searched for twice.
_STRING = r""""[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"""
_OPENING = re.compile(r"""(?:\[\s*)?\{\s*["'][^"'\n]{1,80}["']\0?:|\[\s*\"|""" + GRID.pattern)
_TO_BRACKET = re.compile(rf"""[^"'{{}}\[\]]*(?:(?:{_STRING})[^"'{{}}\[\]]*)*""", re.DOTALL)
_TO_COMMA = re.compile(rf"""[^"'{{}}\[\],]*(?:(?:{_STRING})[^"'{{}}\[\],]*)*""", re.DOTALL)
_SPACE = re.compile(r"\s*")
_GAP_LINE = re.compile(rf"\n?{GAP.pattern}\n?")
_QUOTE = re.compile("[\"']")


class Brackets:
    def __init__(self, text: str) -> None:
        self._given = text
        self.text = _GAP_LINE.sub(lambda gap: " " * len(gap[0]), text) if "[…" in text else text
        self.ends: dict[int, int] = {}
        """Where each bracket closes."""

    def values(self) -> list[Span]:
        """The objects and arrays that stand in the text."""
        values, at = [], 0
        while found := _OPENING.search(self.text, at):
            at = self._close(found.start())
            values.append((found.start(), at))
        return values

    def _close(self, start: int) -> int:
        text, opened, at = self.text, [start], start + 1
        while opened and (at := skip(_TO_BRACKET, text, at)) < len(text):
            if text[at] in "{[":
                opened.append(at)
            elif text[at] in "}]":
                self.ends[opened.pop()] = at + 1
            at += 1
        self.ends.update(dict.fromkeys(opened, len(text)))
        return self.ends[start]

    def members(self, start: int) -> list[Span]:
        """The fields of an object or the items of an array, each with its comma."""
        text, end, members = self.text, self.ends[start] - 1, []
        at = first = skip(_SPACE, text, start + 1)
        while (at := skip(_TO_COMMA, text, at)) < end:
            if text[at] == ",":
                following = skip(_SPACE, text, at + 1)
                # The space up to the next one comes too, or it would be a piece of its own.
                line_end = self._given.find("\n", at, following)
                members.append((first, following if line_end < 0 else line_end))
                at = first = following
            else:
                at = self.ends.get(at, at + 1)
        if first < end:
            members.append((first, first + len(text[first:end].rstrip())))
        return members


def within_strings(text: str) -> str:
    """The text with one level of escapes off, and a NUL after each quote in place of its escape."""
    inner = _QUOTE.sub(" ", text.replace("\\\\", "\1\1").replace('\\"', "\0"))
    inner = inner.replace("\1\1\1\1", "____").replace("\1\1\0", "____")
    return inner.replace("\0", '"\0').replace("\\n", "  ")
