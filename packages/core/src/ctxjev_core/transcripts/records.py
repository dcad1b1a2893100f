"""The JSON values in a source, with damage named by line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from ctxjev_core._support.text import skip
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts.json_text import DECODER
from ctxjev_core.transcripts.source import MAX_BYTES, TOO_LARGE, Source

Record = dict[str, Any]

_BLANK = b" \t\r\n\0"
_GAP = re.compile(r"[ \t\r\n\0]*")
_OBJECT_START = re.compile(r'\{"\w+": ?')
_RESTARTS_TRIED = 100
_LINES_NAMED = 5
_FIRST_LINES = 500


class _NotJsonError(FormatError):
    """Damage that a crash could explain."""


def document(source: Source) -> Any:
    """The whole source as one value."""
    if source.size > MAX_BYTES:
        raise FormatError(f"the input is {TOO_LARGE}")
    data = source.read(source.start, source.size).rstrip(b"\0")
    if data.isspace() or not data:
        raise FormatError("the input is empty")
    return _value(data, source, source.start)


def has_value_lines(source: Source) -> bool:
    """Whether there is an object on each line. A document that spans lines opens with less."""
    filled = (line for _, line in source.lines(source.start, source.size) if line.strip(_BLANK))
    first, second = next(filled, b""), next(filled, b"")
    return bool(second) and first.lstrip(_BLANK).startswith(b"{") and bool(_split(first)[0])


def records_in(lines: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, Record]]:
    """The objects that can be read, each with its line's offset. Damage is passed over."""
    for offset, line in lines:
        if b"}" in line:
            yield from ((offset, record) for record in _split(line)[0])


def first_records(source: Source) -> Iterator[Record]:
    """Those on the first lines, which is where a log says what it is a log of."""
    lines = islice(source.lines(source.start, source.size), _FIRST_LINES)
    return (record for _, record in records_in(lines))


def last_records(source: Source, end: int, holding: bytes = b"") -> Iterator[Record]:
    """Those before `end` whose lines hold some bytes, last first."""
    return (record for _, record in records_in(source.lines_backwards(end, holding)))


class Lines:
    """The values on a range of lines. `notices` says what damage was met.

    A host goes on after a line that a crash tore, and so does this, if it is `lenient`. Otherwise
    only the last line may be torn.
    """

    def __init__(self, source: Source, start: int, end: int, *, lenient: bool) -> None:
        self._source, self._start, self._end, self._lenient = source, start, end, lenient
        self._damaged: list[int] = []
        self._last_is_torn = False

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        """Each value with its line's offset."""
        for offset, line in self._source.lines(self._start, self._end):
            try:
                yield offset, DECODER.decode(line.decode("utf-8", "surrogatepass"))
            except (ValueError, RecursionError):
                yield from ((offset, value) for value in self._mended(offset, line))

    def _mended(self, offset: int, line: bytes) -> list[Any]:
        if line.isspace():
            return []
        if len(line) > MAX_BYTES:
            raise FormatError(f"line {self._source.line_number(offset)} is {TOO_LARGE}")
        values, is_whole = _split(line)
        if is_whole:
            self._damaged += [offset] if b"\0" in line else []
            return values
        try:
            _value(line.rstrip(), self._source, offset)
        except _NotJsonError:
            after = self._source.lines(offset + len(line), self._end)
            is_last = not any(later.strip(_BLANK) for _, later in after)
            self._last_is_torn = is_last and not values and line.lstrip(_BLANK).startswith(b"{")
            is_miscoded = _split(line.decode("utf-8", "replace").encode())[1]
            if is_miscoded or not (self._lenient or self._last_is_torn):
                raise
        self._damaged.append(offset)
        return values

    @property
    def notices(self) -> list[str]:
        numbers = [self._source.line_number(offset) for offset in self._damaged]
        notices = []
        if self._last_is_torn:
            notices.append(f"line {numbers.pop()}, the last, is incomplete and was left out")
        if numbers:
            named = ", ".join(map(str, numbers[:_LINES_NAMED]))
            more = f" and {len(numbers) - _LINES_NAMED:,} more" if numbers[_LINES_NAMED:] else ""
            subject = f"lines {named}{more} are" if numbers[1:] else f"line {named} is"
            notices.insert(0, f"{subject} damaged, and what could not be read was left out")
        return notices


def _split(line: bytes) -> tuple[list[Any], bool]:
    """The objects on a line that may be damaged, and whether they are all that it holds.

    A crash leaves NULs, a lost newline, or half a record with the next one written onto it.
    """
    try:
        text = line.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError as error:  # a tear inside a character
        before, after = line[: error.start], line[error.end :].decode("utf-8", "replace")
        return _split(before)[0] + _written_onto(after, 0), False
    values, at = [], skip(_GAP, text, 0)
    while text.startswith("{", at) and (found := _value_at(text, at)):
        values.append(found[0])
        at = skip(_GAP, text, found[1])
    return (values, True) if at == len(text) else (values + _written_onto(text, at + 1), False)


def _written_onto(text: str, at: int) -> list[Any]:
    """The record that ends a torn line. Its id or payload tells it from a part of a record."""
    for _ in range(_RESTARTS_TRIED):
        if not (start := _OBJECT_START.search(text, at)):
            break
        value, at = _value_at(text, start.start()) or ({}, start.end())
        if skip(_GAP, text, at) == len(text) and value.keys() & {"uuid", "payload"}:
            return [value]
    return []


def _value_at(text: str, at: int) -> tuple[Any, int] | None:
    try:
        return DECODER.raw_decode(text, at)
    except (ValueError, RecursionError):
        return None


def _value(data: bytes, source: Source, offset: int) -> Any:
    try:
        return DECODER.decode(data.decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        line = source.line_number(offset + error.start)
        raise _NotJsonError(f"line {line} is not valid UTF-8 text") from None
    except json.JSONDecodeError as error:
        problem = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        line = source.line_number(offset) + error.lineno - 1
        raise _NotJsonError(f"line {line} is not valid JSON: {problem}") from None
    except ValueError:
        problem = "has a number too long to read"
    except RecursionError:
        problem = "is nested too deeply"
    raise FormatError(f"the JSON at line {source.line_number(offset)} {problem}")
