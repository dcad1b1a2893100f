"""The things that an agent can only get right by having seen them: exact names and whole lines."""

from __future__ import annotations

import re

from ctxjev_core._score.reuse.words import names_among, words_in

_MIN_LINE_CHARS = 24
# What tools put before a line: a file name and a line number, a diff's sign, indentation.
_MARGIN = re.compile(r"\s*(?:[\w./-]{1,300}[:-](?=[0-9]))?(?:[0-9]+[\t→:-])?[+-]?\s*")


def names_in(text: str) -> set[str]:
    return {name.decode() for name in names_among(words_in(text))}


def bare_line(line: str) -> str:
    return _MARGIN.sub("", line, 1).rstrip()


def lines_in(text: str) -> set[str]:
    lines = (bare_line(line) for line in text.split("\n") if len(line) >= _MIN_LINE_CHARS)
    return {line for line in lines if len(line) >= _MIN_LINE_CHARS and " " in line}


def facts_in(text: str) -> frozenset[str]:
    """Distinctive names, which hold no space, and lines, which do."""
    return frozenset(names_in(text) | lines_in(text))
