"""The lines of a cut: their numbers, a range of them, and those that hold some text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence

from ctxjev_core._understand.gutters import LINES_AROUND_A_VIEW, gutter_in, numbers_shown
from ctxjev_core.errors import OptionError

LONG_LINE_CHARS = 500

_LINE_RANGE = re.compile(r"([0-9]{0,12})(:?)([0-9]{0,12})")
_CONTEXT_CHARS = 200
_RECORD_CHARS = 1200


def line_numbers(rows: Sequence[str], first_line: int | None = None) -> Sequence[int]:
    """Each line's number, as the gap markers give it.

    A numbered view of a file goes by its own numbers. A line that is not the file's has 0.
    """
    gutter = gutter_in("\n".join(["", *rows]))
    shown = numbers_shown(gutter, rows) if gutter else []
    numbers = list(filter(None, shown))
    in_order = sum(later == earlier + 1 for earlier, later in zip(numbers, numbers[1:]))
    is_view = (
        bool(numbers)
        and 2 * in_order >= len(numbers) - 1
        and len(rows) - len(numbers) <= max(len(numbers), LINES_AROUND_A_VIEW)
    )
    first = 1 if first_line is None else first_line
    return shown if is_view else [max(number, 0) for number in range(first, first + len(rows))]


def select_lines(
    text: str, *, grep: str | None = None, lines: str | None = None, first_line: int | None = None
) -> str:
    """The lines in the range `A:B` (inclusive) that hold `grep`, in any case.

    Lines found by `grep` are numbered, so that their surroundings can be asked for. Of a long
    line it gives the piece around each match.
    """
    if not grep and not lines:
        return text
    rows = text.split("\n")
    chosen = list(zip(line_numbers(rows, first_line), rows))
    if lines:
        first, last = _range(lines)
        chosen = [(number, row) for number, row in chosen if first <= number <= last]
    if not grep:
        return "\n".join(row for _, row in chosen)
    wanted = {grep.casefold(), json.dumps(grep)[1:-1].casefold()}  # as typed, and inside JSON
    return "\n".join(
        f"{number}:{piece}" if number else piece
        for number, row in chosen
        for piece in _matching(row, wanted)
    )


def _range(lines: str) -> tuple[int, float]:
    found = _LINE_RANGE.fullmatch(lines.strip())
    if not found or not found[0]:
        raise OptionError(f"lines must be a range such as 10:40, not {lines[:60]!r}")
    first = int(found[1] or 1)
    last = float(found[3] or "inf") if found[2] else first
    if not 1 <= first <= last:
        raise OptionError(f"lines count from 1 and run upwards, which {lines!r} does not")
    return first, last


def _matching(row: str, wanted: set[str]) -> Iterator[str]:
    folded = row.casefold()
    present = sorted(text for text in wanted if text in folded)
    if not present:
        return
    # A few letters fold to two, which moves all that follows them.
    origins: Sequence[int] = range(len(row))
    if len(folded) != len(row):
        origins = [index for index, letter in enumerate(row) for _ in letter.casefold()]
    shown = 0
    for found in re.finditer("|".join(map(re.escape, present)), folded):
        start, end = origins[found.start()], origins[found.end() - 1] + 1
        if end > shown:
            left, shown = span_around(row, start, end)
            yield piece_of(row, left, shown)


def span_around(line: str, start: int, end: int) -> tuple[int, int]:
    """What to show of a line for a match: all of a short one, its JSON record, or what is near."""
    if len(line) <= LONG_LINE_CHARS:
        return 0, len(line)
    opening = line.find("{", max(end - _RECORD_CHARS, 0), start)
    while opening >= 0:
        try:
            _, size = json.JSONDecoder().raw_decode(line[opening : opening + _RECORD_CHARS])
        except (RecursionError, ValueError):
            size = 1
        if opening + size >= end:
            return opening, opening + size
        opening = line.find("{", opening + size, start)
    return max(start - _CONTEXT_CHARS, 0), min(end + _CONTEXT_CHARS, len(line))


def piece_of(line: str, start: int, end: int) -> str:
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"
