"""The number in its file of each line of a text. A line that is not the file's has 0."""

from __future__ import annotations

import re

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.outcomes import frame_of

_GUTTER = re.compile(r" *([0-9]{1,9})[\t→]")
_NEXT_GUTTER = re.compile(r"\n *[0-9]{1,9}[\t→]")


def without_gutter(text: str) -> tuple[str, list[int], int]:
    """The text less its line numbers, the number of each line, and how many lines showed one."""
    padded = "\n" + text
    if not (first := _NEXT_GUTTER.search(padded)):
        return text, [], 0
    bare, count = _NEXT_GUTTER.subn("\n", padded)
    number, before = int(first[0][:-1]), padded.count("\n", 0, first.start())
    after = padded.count("\n") - before - count
    last = _GUTTER.match(padded.rsplit("\n", after + 1)[1])
    if last and int(last[1]) == number + count - 1:  # one range, as is usual
        return bare[1:], [*[0] * before, *range(number, number + count), *[0] * after], count
    numbers = [int(found[1]) if found else 0 for found in map(_GUTTER.match, text.split("\n"))]
    if 4 * sum(b not in (0, a + 1) for a, b in zip(numbers, numbers[1:])) > count:
        return text, [], 0  # a column of data, and no line numbers
    return bare[1:], numbers, count


def numbers_from(first_line: int, text: str) -> list[int]:
    """`first_line` counts the lines of a harness's header too, though they get no number."""
    above = text.count("\n", 0, frame_of(text))
    return [*[0] * above, *range(first_line + above, first_line + text.count("\n") + 1)]


def numbers_in_excerpt(lines: list[str]) -> tuple[list[int], set[int]]:
    """The numbers that an earlier pass's gap marks give, and which lines are those marks."""
    numbers: list[int] = []
    marks, number = set(), 0
    for index, line in enumerate(lines):
        if line.startswith("[") and (mark := GAP.fullmatch(line)):
            marks.add(index)
            numbers.append(0)
            number = int(mark["line"] or 0)
        else:
            numbers.append(number)
            number += bool(number)
    return numbers, marks
