"""The line numbers that a tool prints before a file's lines, read alike by excerpts and recall."""

from __future__ import annotations

import re
from collections.abc import Iterable

_NUMBER = r" *([0-9]{1,9})"
_SURE = r"[\t→]"
# Ordinary text opens lines in these ways too, so they count only where most of it is numbered so.
_UNSURE = {":": ":", "|": r"\|", " |": r" \|"}
_ANY = rf"(?:{_SURE}|:| ?\|)"
_FIRST = re.compile(rf"\n{_NUMBER}({_ANY})")
_SURE_GUTTER = re.compile(rf"\n{_NUMBER}({_SURE})")
_TIME = re.compile(r"[0-9]{2}\b")
_RULE = re.compile(r"[ +|-]{3,}\r?")
_LEAST_LINES = 3
_IN_ORDER_SHARE = 0.75

LINES_AROUND_A_VIEW = 20
ANY_GUTTER = re.compile(rf"^{_NUMBER}{_ANY}", re.MULTILINE)


def gutter_in(padded: str) -> re.Pattern[str] | None:
    """What matches each newline with the gutter after it, and captures the number.

    `padded` is a text after a newline.
    """
    first = _FIRST.search(padded)
    if first and first[2] in _UNSURE:
        if unsure := _unsure_gutter(padded, first):
            return unsure
        first = _SURE_GUTTER.search(padded, first.start())
    return _SURE_GUTTER if first and not _is_under_a_header(padded, first) else None


def numbers_shown(gutter: re.Pattern[str], lines: Iterable[str]) -> list[int]:
    """0 for a line that has none."""
    return [int(found[1]) if (found := gutter.match(f"\n{line}")) else 0 for line in lines]


def _unsure_gutter(padded: str, first: re.Match[str]) -> re.Pattern[str] | None:
    gutter = rf"\n{_NUMBER}{_UNSURE[first[2]]}"
    rows = re.compile(rf"{gutter}( *)(.?.?.?)").findall(padded, first.start())
    count, numbers = len(rows), [int(row[0]) for row in rows]
    in_order = sum(later == earlier + 1 for earlier, later in zip(numbers, numbers[1:]))
    if count < _LEAST_LINES or in_order < _IN_ORDER_SHARE * (count - 1):
        return None
    if padded.count("\n") - count > max(count, LINES_AROUND_A_VIEW):
        return None
    filled = [(len(spaces), rest) for _, spaces, rest in rows if rest.strip("\r")]
    are_times = all(not spaces and _TIME.match(rest) for spaces, rest in filled)
    if are_times or _is_under_a_header(padded, first):
        return None
    # Some tools add a space and some do not. A file's own indents are mostly even.
    indents = [spaces for spaces, _ in filled]
    is_mostly_odd = 2 * sum(indent % 2 for indent in indents) > len(indents)
    adds_space = min(indents) == 1 or (min(indents) > 1 and is_mostly_odd)
    return re.compile(f"{gutter} ?" if adds_space else gutter)


def _is_under_a_header(padded: str, first: re.Match[str]) -> bool:
    """Whether the numbers are a table's first column, with as many columns named above them."""
    delimiter = first[2].strip(" ")
    is_padded_for_a_tab = delimiter == "\t" and first[0][1] == " "
    if delimiter not in "\t|" or is_padded_for_a_tab or not first.start():
        return False
    *_, before, above = ["", *padded[: first.start()].rsplit("\n", 2)]
    header = before if _RULE.fullmatch(above) else above
    row = padded[first.start() + 1 :].partition("\n")[0]
    return header.count(delimiter) == row.count(delimiter)
