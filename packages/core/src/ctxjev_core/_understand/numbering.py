"""The number in its file of each line of a text. A line that is not the file's has 0."""

from __future__ import annotations

import re

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.gutters import gutter_in, numbers_shown
from ctxjev_core._understand.replies import frame_of

_PRINTER = re.compile(r"(?:cd|cat|head|tail|sed)\s")
_NUMBERING_OPTION = re.compile(r"cat\s(?:.*\s)?-(?:[a-zA-Z]*[nb]|-number)")
_TABLE_SUFFIXES = (".tsv", ".csv", ".psv", ".tab", ".dat")


def prints_as_stored(steps: list[str]) -> bool:
    """Whether a command is known to add no line numbers, so that any it shows are the file's."""
    return all(_PRINTER.match(step) and not _NUMBERING_OPTION.match(step) for step in steps)


def without_gutter(text: str, path: str = "") -> tuple[str, list[int], int]:
    """The text less its line numbers, the number of each line, and how many lines showed one."""
    padded = "\n" + text
    if not (gutter := gutter_in(padded)):
        return text, [], 0
    bare, count = gutter.subn("\n", padded)
    first = next(gutter.finditer(padded))
    # Only padding or an arrow tells a gutter from a table's first column.
    if path.endswith(_TABLE_SUFFIXES) and first[0][1] not in " 0" and "→" not in first[0]:
        return text, [], 0
    number, before = int(first[1]), padded.count("\n", 0, first.start())
    after = padded.count("\n") - before - count
    last = gutter.match("\n" + padded.rsplit("\n", after + 1)[1])
    if last and int(last[1]) == number + count - 1:  # one range, as is usual
        return bare[1:], [*[0] * before, *range(number, number + count), *[0] * after], count
    numbers = numbers_shown(gutter, text.split("\n"))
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
