"""JSON and JSON Lines: whole records, or fields with their record's name and brackets.

This follows brackets and parses nothing, so it also reads JSON that is cut short, wrapped in text,
escaped within a string, printed by Python, or already an excerpt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.units.region import Region, Source, Span
from ctxjev_core._understand.units.unusual import unusual_rows

_STRING = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
_OPENING = re.compile(
    r"""(?:\[\s*(?:\[….*\s*)?)?\{\s*(?:\[….*\s*)?["'][^"'\n]{1,80}["']:|\[\s*\""""
)
_ESCAPED_OPENING = re.compile(r'\{(?:\\n|\s)*\\"')
_TO_BRACKET = re.compile(rf"""[^"'{{}}\[\]]*(?:(?:{_STRING})[^"'{{}}\[\]]*)*""", re.DOTALL)
_TO_COMMA = re.compile(rf"""[^"'{{}}\[\],]*(?:(?:{_STRING})[^"'{{}}\[\],]*)*""", re.DOTALL)
_SPACE = re.compile(rf"(?:\s+|\\n|{GAP.pattern})*")
_KEY = re.compile(r"""["']([^"'\n]{1,80})["']\s*:\s*["']?""")
_CELL = re.compile(r"""["'](\w{1,40})["']:\s*(["'][^"'\n]{0,40}["']|[\w.-]{1,20})""")
_NAME_KEY = re.compile(r"(?i:(?:.*[_-])?(?:id|name|url|path|title|key))")
_WEAK_NAME_KEY = re.compile(r".*(?:Id|Name|Url)|number|login|email|source|slug|label|sku")
_CONTEXT_KEY = re.compile(
    r"(?i)status|state|error|success|has_?(?:more|next)\w*|next\w*|\w*cursor|\w*page_?token|total\w*"
    r"|page|page_?info|pag(?:ing|ination)|(?:is_?)?truncated|incomplete_results|exit_code"
)
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".ipynb", ".log", ".txt", ".output")
_WHOLE_CHARS = 600
_SHORT_FIELD_CHARS = 200
_MAX_DEPTH = 30


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if source.origin == "search" or ('":' not in text and "':" not in text):
        return
    if source.origin == "file" and not source.path.endswith(_DATA_SUFFIXES):
        return
    yield from _Reading(text).regions()
    if '\\":' in text and _ESCAPED_OPENING.search(text):
        # One level of escapes comes off, and every character keeps its place.
        inner = text.replace('\\\\\\"', "____").replace("\\\\", "__").replace('\\"', "\0")
        yield from _Reading(
            re.sub("[\"']", " ", inner).replace("\0", ' "').replace("\\n", "  ")
        ).regions()


class _Reading:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends: dict[int, int] = {}
        """Where each bracket closes."""

    def regions(self) -> Iterator[Region]:
        values, at = [], 0
        while found := _OPENING.search(self._text, at):
            at = self._close(found.start())
            values.append((found.start(), at))
        yield from self._list(values, 0)

    def _close(self, start: int) -> int:
        text, opened, at = self._text, [start], start + 1
        while opened and (at := _end_of(_TO_BRACKET, text, at)) < len(text):
            if text[at] in "{[":
                opened.append(at)
            elif text[at] in "}]":
                self._ends[opened.pop()] = at + 1
            at += 1
        self._ends.update(dict.fromkeys(opened, len(text)))
        return self._ends[start]

    def _members(self, start: int) -> list[Span]:
        """The fields of an object or the items of an array, each with its comma."""
        text, end, members = self._text, self._ends[start] - 1, []
        at = first = _end_of(_SPACE, text, start + 1)
        while (at := _end_of(_TO_COMMA, text, at)) < end:
            if text[at] == ",":
                members.append((first, at + 1 + text.startswith(" ", at + 1)))
                at = first = _end_of(_SPACE, text, at + 1)
            else:
                at = self._ends.get(at, at + 1)
        return (
            [*members, (first, first + len(text[first:end].rstrip()))] if first < end else members
        )

    def _list(self, items: list[Span], depth: int) -> Iterator[Region]:
        text = self._text
        cells = [_CELL.findall(text, a, min(b, a + 2 * _WHOLE_CHARS)) for a, b in items]
        unusual = [items[index] for index in unusual_rows(cells)]
        if small := tuple(item for item in unusual if item[1] - item[0] <= _WHOLE_CHARS):
            yield Region(items[0][0], items[-1][1], small)
        yield from (Region(*item, notable=True) for item in small)
        for item in items:
            if len(items) > 1:
                yield Region(*item, counts="record")
            yield from self._member(item, item[0], depth)

    def _member(self, span: Span, value: int, depth: int) -> Iterator[Region]:
        """`value` is where it starts, after any key."""
        start, end = span
        if end - start <= _WHOLE_CHARS:
            yield Region(start, end, whole=True)
        elif value not in self._ends or depth > _MAX_DEPTH:  # a long text: its key and its quotes
            closing = max(self._text.rfind('"', start, end), end - 3)
            yield Region(start, end, ((start, max(value, start + 1)), (closing, end)))
        else:
            yield Region(start, end, ((start, value + 1), (self._ends[value] - 1, end)))
            members = self._members(value)
            is_array = self._text[value] == "["
            yield from (self._list if is_array else self._record)(members, depth + 1)

    def _record(self, fields: list[Span], depth: int) -> Iterator[Region]:
        keys = {field: _KEY.match(self._text, field[0]) for field in fields}
        short = {f: key[1] for f, key in keys.items() if key and f[1] - f[0] <= _SHORT_FIELD_CHARS}
        names = [field for field, key in short.items() if _NAME_KEY.fullmatch(key)]
        names += [field for field, key in short.items() if _WEAK_NAME_KEY.fullmatch(key)]
        context = [field for field, key in short.items() if _CONTEXT_KEY.fullmatch(key)]
        if needs := (*(names[:2] or list(short)[:1]), *context[:6]):
            yield Region(fields[0][0], fields[-1][1], needs)
        for field, key in keys.items():
            yield from self._member(field, key.end() if key else field[0], depth)


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
