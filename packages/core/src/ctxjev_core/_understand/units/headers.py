"""Records that open with `Key: value` lines, as mail, chats and commits do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.units.region import Region, Source, Span, head_of, trimmed

_FIELD = re.compile(
    r"\n(?:(?: {0,4}|\*\*)[A-Z][\w-]{0,24}(?: [\w-]{1,16}){0,2}|[a-z][\w-]{1,24})"
    r"(?=\*{0,2}:\*{0,2}[ \t]+\S)|\ncommit(?= [0-9a-f]{7})"
)
_NAME = r"from|sender|author|user|speaker|name|title|subject|channel|commit|(?:\w+[ _-])?id"
_NAMING = re.compile(rf"(?i)[ *]*(?:{_NAME})")
_TELLING = re.compile(rf"(?i)[ *]*(?:{_NAME}|to|date|sent|time|timestamp|namespace)")
# A rule, a heading or a number above the fields belongs to their record, and not to the last.
_LEAD_IN = re.compile(
    r"(?:\n(?:[-=*_]{3}.*|#{1,6} .*(?:\n ?\r?)?|<\w.*> ?\r?"
    r"|\W{0,2}(?:\w+ #?)?[0-9]+\W{0,3})){1,2}\Z"
)
_LEAD_IN_CHARS = 200
_DATA_SUFFIXES = (".txt", ".eml", ".mbox", ".log", ".out", ".output", ".patch")
_HEADER_FIELDS = 12
_NEEDED_FIELDS = 5
_DEPTH = 3


class _Field(NamedTuple):
    key: str
    line: Span
    opens: bool
    """Whether the line above it is no field."""
    leads: bool
    """Whether a record could start here: another field follows, or this one is a name."""


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if source.origin == "search" or ":" not in text:
        return
    if source.is_file_other_than(_DATA_SUFFIXES):
        return
    yield from _records(source, _fields(source), len(text), 1)


def _fields(source: Source) -> list[_Field]:
    padded = source.padded + "\n"
    found = _FIELD.finditer(padded, frame_of(source.text))
    keys = {each.start(): each[0][1:] for each in found}
    fields, following = [], -1
    for start, key in keys.items():
        opens, following = start != following, padded.index("\n", start + 1)
        leads = keys.get(following, key) != key or (opens and bool(_NAMING.fullmatch(key)))
        fields.append(_Field(key, (start, following - 1), opens, leads))
    return fields


def _records(source: Source, fields: list[_Field], end: int, depth: int) -> Iterator[Region]:
    """A record may hold others, as a channel holds messages."""
    key = _opening_key(source.text, fields, is_outermost=depth == 1)
    firsts = [index for index, field in enumerate(fields) if field.key == key and field.leads]
    starts = [_start(source.padded, fields[first].line[0]) for first in firsts]
    for first, last, start, stop in zip(firsts, [*firsts[1:], None], starts, [*starts[1:], end]):
        own = fields[first:last]
        header = _header(source.text, own)
        yield Region(*trimmed(source.text, start, stop), ((start, header[0][1]), *header[1:]))
        if depth < _DEPTH:
            yield from _records(source, own[1:], stop, depth + 1)


def _opening_key(text: str, fields: list[_Field], is_outermost: bool) -> str:
    leading = [field for field in fields if field.leads]
    uses = Counter(field.key for field in leading)
    openings = Counter(field.key for field in leading if field.opens)
    for field in leading:
        is_name = is_outermost and field.opens and _NAMING.fullmatch(field.key)
        opens_another = uses[field.key] > 1 and openings[field.key] > field.opens
        if is_name or opens_another:
            return field.key
    repeated = (key for key, count in uses.items() if count > 1)
    # An earlier pass may have left only one.
    lone = leading[0].key if leading and is_outermost and "[…" in text else ""
    return next(repeated, lone)


def _start(padded: str, first_field: int) -> int:
    lead_in = _LEAD_IN.search(padded, max(first_field - _LEAD_IN_CHARS, 0), first_field)
    return lead_in.start() if lead_in else first_field


def _header(text: str, fields: list[_Field]) -> list[Span]:
    """Its first two lines, by which a later pass knows it, and those that say who and when."""
    lines = [fields[0].line]
    for above, field in zip(fields, fields[1:_HEADER_FIELDS]):
        if field.opens and not GAP.fullmatch(text, above.line[1] + 1, field.line[0] - 1):
            break
        if (above is fields[0] and not field.opens) or _TELLING.fullmatch(field.key):
            lines.append(field.line)
    return list(map(head_of, lines[:_NEEDED_FIELDS]))
