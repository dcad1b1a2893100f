"""JSON and JSON Lines: whole records, or fields with their record's name and brackets."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.brackets import GRID, Brackets, within_strings
from ctxjev_core._understand.units.names import ABOUT_KEYS, names_among
from ctxjev_core._understand.units.region import Region, Source, Span, head_of
from ctxjev_core._understand.units.unusual import rows_gone, unusual_rows

_ESCAPED_OPENING = re.compile(r'\{(?:\\n|\s)*\\"')
_KEY = re.compile(r"""["']\0?([^"'\n]{1,80})["']\0?\s{0,9}:\s*(?:["']\0?)?""")
_CELL = re.compile(r"""["']\0?(\w{1,40})["']\0?:\s*(["'][^"'\n]{0,40}["']|[\w.-]{1,20})""")
_CONTEXT_KEY = re.compile(
    r"(?i)status|state|error|success|has_?(?:more|next)\w*|next\w*|\w*cursor|\w*page_?token|total\w*"
    r"|page|page_?info|pag(?:ing|ination)|(?:is_?)?truncated|incomplete_results|exit_code"
    r"|@odata\.nextlink|meta(?:data)?|response_metadata|_?links|columns|headers?"
)
_COLUMNS_KEY = re.compile(r"(?i)col(?:umn)?_?(?:s|names|headers)|headers?|fields|schema")
_ROWS = re.compile(r"\[\s*\[")
_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".ipynb", ".log", ".txt", ".output")
_WHOLE_CHARS = 600
_SHORT_FIELD_CHARS = 200
_CONTEXT_FIELDS = 6
_HEADER_CHARS = 2000
_HEADER_ROWS = 3
_LARGE_UNUSUAL = 3
_MAX_DEPTH = 30


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if source.is_file_other_than(_DATA_SUFFIXES):
        return
    if source.origin == "search" or not ('":' in text or "':" in text or _has_grid(text)):
        return
    yield from _Reading(text, text).regions()
    if "\\" not in text:
        return
    if '[[\\"' in text or ('\\":' in text and _ESCAPED_OPENING.search(text)):
        yield from _Reading(text, within_strings(text)).regions()


def _has_grid(text: str) -> bool:
    return text.startswith('["') or ("]," in text and bool(GRID.search(text)))


class _Reading:
    def __init__(self, original: str, text: str) -> None:
        self._original, self._brackets = original, Brackets(text)
        self._text, self._ends = self._brackets.text, self._brackets.ends

    def regions(self) -> Iterator[Region]:
        values = self._brackets.values()
        is_list = len(values) > 1 or (values and self._gone((0, len(self._text)), values))
        if is_list:
            yield from self._list((0, len(self._text)), values, 0)
        elif values:
            yield from self._member(values[0], values[0][0], 0)

    def _gone(self, span: Span, items: list[Span]) -> int:
        """How many of a list's items an earlier pass took out."""
        if self._original.find("[… ", *span) < 0:
            return 0
        edges = [span[0], *(edge for item in items for edge in item), span[1]]
        return sum(rows_gone(self._original[a:b]) for a, b in zip(edges[::2], edges[1::2]))

    def _list(self, span: Span, items: list[Span], depth: int) -> Iterator[Region]:
        header = self._header(items, is_array=depth > 0)
        if header and len(items) > len(header):
            yield Region(items[len(header)][0], items[-1][1], tuple(header))
        if unusual := list(self._unusual(items, self._gone(span, items), len(header))):
            yield Region(items[0][0], items[-1][1], tuple(unusual))
        yield from (Region(*shown, notable=True) for shown in unusual)
        for item in items:
            yield Region(*item, counts="record")
            yield from self._member(item, item[0], depth)
            if header and not self._is_whole(*item):  # its first cell names a wide row
                yield Region(*item, tuple(map(head_of, self._cells(item)[:1])))

    def _cells(self, item: Span) -> list[Span]:
        is_row = item[0] in self._ends and self._text[item[0]] == "["
        return self._brackets.members(item[0]) if is_row else []

    def _header(self, items: list[Span], is_array: bool) -> list[Span]:
        """Of rows that are arrays, the first with several cells, and any title above it."""
        if not (is_array or self._text.startswith('["')):
            return []
        for count, item in enumerate(items[:_HEADER_ROWS], 1):
            if not self._text.startswith("[", item[0]) or item[1] - item[0] > _HEADER_CHARS:
                break
            if len(self._cells(item)) > 1:
                return items[:count]
        return []

    def _unusual(self, items: list[Span], gone: int, header_rows: int) -> Iterator[Span]:
        """The small records that stand out, and of a few large ones the field that does."""
        text, large, items = self._text, 0, items[header_rows:]
        heads = [(start, min(end, start + 2 * _WHOLE_CHARS)) for start, end in items]
        # Reversed, so that a record's own field counts and not one of the same name within it.
        cells = [_CELL.findall(text, *head)[::-1] for head in heads]
        if header_rows:
            values = ([text[a:b].rstrip(", ") for a, b in self._cells(row)] for row in items)
            cells = [list(enumerate(row)) for row in values]
        for index, key in unusual_rows(cells, gone).items():
            if self._is_whole(*items[index]):
                yield items[index]
            elif (large := large + 1) <= _LARGE_UNUSUAL or key is None:
                fields = (
                    cell for cell in _CELL.finditer(text, *heads[index]) if key in (None, cell[1])
                )
                yield from [cell.span() for cell in fields][:1]

    def _is_whole(self, start: int, end: int) -> bool:
        return end - start <= _WHOLE_CHARS and self._original.find("\n[…", start, end) < 0

    def _member(self, span: Span, value: int, depth: int) -> Iterator[Region]:
        """`value` is where it starts, after any key."""
        start, end = span
        if self._is_whole(start, end):
            yield Region(start, end, whole=True)
        elif value not in self._ends or depth > _MAX_DEPTH:  # a long text: its key and its quotes
            closing = max(self._text.rfind('"', start, end), end - 3, start)
            yield Region(start, end, ((start, max(value, start + 1)), (closing, end)))
        else:
            inside = value, self._ends[value]
            yield Region(start, end, ((start, value + 1), (inside[1] - 1, end)))
            members = self._brackets.members(value)
            if self._text[value] == "[":
                yield from self._list(inside, members, depth + 1)
            else:
                yield from self._record(span, members, depth + 1)

    def _record(self, span: Span, fields: list[Span], depth: int) -> Iterator[Region]:
        keys = self._keys(fields)
        short = _short(keys)
        names = self._names(keys) or list(short)[:1]
        context = [field for field, key in short.items() if _CONTEXT_KEY.fullmatch(key)]
        if needs := (*names, *context[:_CONTEXT_FIELDS], *self._columns(keys)):
            yield Region(*span, needs)
        for field, key in keys.items():
            yield from self._member(field, key.end() if key else field[0], depth)

    def _columns(self, keys: dict[Span, re.Match[str] | None]) -> list[Span]:
        """The fields that name the columns, where another holds rows that are arrays."""
        if not any(key and _ROWS.match(self._text, key.end()) for key in keys.values()):
            return []
        named = (field for field, key in keys.items() if key and _COLUMNS_KEY.fullmatch(key[1]))
        return [(start, end) for start, end in named if end - start <= _HEADER_CHARS]

    def _keys(self, fields: list[Span]) -> dict[Span, re.Match[str] | None]:
        return {field: _KEY.match(self._text, field[0]) for field in fields}

    def _names(self, keys: dict[Span, re.Match[str] | None]) -> list[Span]:
        """The fields that name a record. Some APIs keep them in an object of their own."""
        about = (key.end() for key in keys.values() if key and key[1] in ABOUT_KEYS)
        within = (self._keys(self._brackets.members(at)) for at in about if at in self._ends)
        for short in map(_short, (keys, *within)):
            if names := names_among(short):
                return names
        return []


def _short(keys: dict[Span, re.Match[str] | None]) -> dict[Span, str]:
    return {f: key[1] for f, key in keys.items() if key and f[1] - f[0] <= _SHORT_FIELD_CHARS}
