"""Finding the lines of a view that later changes replaced."""

from __future__ import annotations

import re
from bisect import bisect_right

from ctxjev_core._understand.changes import Change
from ctxjev_core._understand.parts import Part

# A view of a file that this many edits have passed over is out of date as a whole.
MAX_LATER_CHANGES = 40
_DISTINCT_LINE_CHARS = 12
_WORD = re.compile(r"[A-Za-z_]\w{3,}|[0-9]{2,}")
_COMMON_SHARE = 0.3


def replaced_lines(part: Part, changes: list[Change], *, exact: bool) -> set[int]:
    """The lines of `part` that the changes replaced, or inserted something next to."""
    lines = part.lines
    if len(changes) > MAX_LATER_CHANGES:
        return set(range(len(lines)))
    found: set[int] = set()
    removed: set[str] = set()
    for _, old, new in changes:
        if old is None:
            current = set(map(str.strip, new.split("\n")))
            if exact and not (part.continued and part.text == new):
                found.update(i for i, line in enumerate(lines) if line.strip() not in current)
            continue
        at = part.text.find(old)
        if at < 0:  # a search's hits, a patch, or a view that holds only some of it
            removed |= {row.strip() for row in set(old.split("\n")) - set(new.split("\n"))}
            continue
        starts = part.starts
        first, last = _differing(old, new)
        for _ in range(MAX_LATER_CHANGES):
            span = bisect_right(starts, at + first) - 1, bisect_right(starts, at + last)
            found.update(range(span[0], min(span[1], len(lines))))
            if (at := part.text.find(old, at + len(old))) < 0:
                break
    if removed := {row for row in removed if len(row) >= _DISTINCT_LINE_CHARS}:
        found.update(i for i, line in enumerate(lines) if line.strip() in removed)
    # A search's hits have a prefix. Sorted, as the order of a set differs between processes.
    if gone := tuple(row for row in sorted(removed)[:200] if row in part.text):
        found.update(i for i, line in enumerate(lines) if line.rstrip().endswith(gone))
    return found


def _differing(old: str, new: str) -> tuple[int, int]:
    """The first and last character of `old` in a line that `new` does not repeat around it."""
    before, after = old.split("\n"), new.split("\n")
    shared = min(len(before), len(after))
    head = next((i for i in range(shared) if before[i] != after[i]), shared)
    head = min(head, len(before) - 1)
    tail = next((i for i in range(shared) if before[-1 - i] != after[-1 - i]), shared)
    tail = min(tail, len(before) - head - 1)
    first = sum(map(len, before[:head])) + head
    return first, max(first, len(old) - sum(map(len, before[len(before) - tail :])) - tail - 1)


def lines_mentioned(part: Part, command: str, path: str) -> set[int]:
    """The lines that a command probably changed, where it only shows which words it is after."""
    found: set[int] = set()
    words = set(_WORD.findall(command)) - set(_WORD.findall(path))
    for word in sorted(word for word in words if word in part.text)[:MAX_LATER_CHANGES]:
        holding = [index for index, line in enumerate(part.lines) if word in line]
        if len(holding) <= max(len(part.lines) * _COMMON_SHARE, 3):
            found.update(holding)
    return found
