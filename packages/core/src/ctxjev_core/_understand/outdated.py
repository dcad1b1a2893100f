"""Finding the lines of a view that later changes replaced."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Any

from ctxjev_core._history.notes import GAP
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.activity import is_rehearsal
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.changes import Change
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.shell import NAMED_FILE
from ctxjev_core._understand.tools import PATH_KEYS, first_string

# A view of a file that this many edits have passed over is out of date as a whole.
MAX_LATER_CHANGES = 40
_DISTINCT_LINE_CHARS = 12
_WORD = re.compile(r"[A-Za-z_]\w{3,}|[0-9]{2,}")
_COMMON_SHARE = 0.3
_CODE_WRITES = re.compile(r"""write|dump|\.to_|save|unlink|remove|rename|["'][wa]b?["']""")
_MOVED_KEYS = ("source", "destination", "src", "dest", "old_path", "new_path")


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


def lines_missing(part: Part, later: Part) -> set[int]:
    """The lines that a later view of the same text lacks.

    None if it lacks most, since it may then be a host's word that nothing changed, or if either
    has long lines, which are not split alike.
    """
    if part.continued or later.continued:
        return set()
    current, first = set(later.lines), part.text.count("\n", 0, frame_of(part.text))
    own = [
        i for i in range(first, len(part.lines)) if part.lines[i] and not GAP.match(part.lines[i])
    ]
    if any(part.numbers):  # the rest is a host's text
        own = [i for i in own if part.numbers[i]]
    missing = {i for i in own if part.lines[i] not in current}
    return missing if 2 * len(missing) <= len(own) else set()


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


def _lines_mentioned(part: Part, command: str, path: str) -> set[int]:
    """The lines that a command probably changed, where it only shows which words it is after."""
    found: set[int] = set()
    words = set(_WORD.findall(command)) - set(_WORD.findall(path))
    for word in sorted(word for word in words if word in part.text)[:MAX_LATER_CHANGES]:
        holding = [index for index, line in enumerate(part.lines) if word in line]
        if len(holding) <= max(len(part.lines) * _COMMON_SHARE, 3):
            found.update(holding)
    return found


def probably_replaced(part: Part, writer: CallFacts, file: str) -> set[int]:
    """For a command, or an edit of unknown shape, which only hints at what it replaced."""
    if writer.changes:
        return set()
    if command := writer.activity.command:
        return _lines_mentioned(part, command.rewriting_text, file)
    is_unknown = writer.activity.kind == "edit" and not writer.cuts
    given = (text for text in strings_in(writer.call.arguments) if is_unknown)
    changes = [Change(file, text, "") for text in given if len(text) >= _DISTINCT_LINE_CHARS]
    return replaced_lines(part, changes[:MAX_LATER_CHANGES], exact=False) if changes else set()


def files_given(arguments: dict[str, Any]) -> list[str]:
    """The files that an unknown action is given, or that its code names if that writes any."""
    if is_rehearsal(arguments):
        return []
    paths = (first_string(arguments, (key,)) for key in (*PATH_KEYS, *_MOVED_KEYS))
    code = first_string(arguments, ("code",)) or ""
    words = code.replace('"', "'").split("'") if _CODE_WRITES.search(code) else ()
    return [*filter(None, paths), *(word for word in words if NAMED_FILE.fullmatch(word[:300]))]
