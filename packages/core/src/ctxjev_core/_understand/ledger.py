"""Finding the code that a later call replaced, so that it never passes for current."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from itertools import islice

from ctxjev_core._understand.activity import COMMAND_KEYS
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.changes import Change
from ctxjev_core._understand.parts import Part

# A view of a file that this many edits have passed over is out of date as a whole.
_MAX_LATER_CHANGES = 40
_DISTINCT_LINE_CHARS = 12
_FILES_SOUGHT = 30


def mark_stale(calls: list[CallFacts]) -> None:
    later: dict[str, list[Change]] = defaultdict(list)
    rewritten: dict[str, str] = {}
    for facts in reversed(calls):
        activity = facts.activity
        for path in activity.paths:
            changes = later.get(file_name(path), [])[-_MAX_LATER_CHANGES - 1 :]
            own = [change for change in changes if _same_file(change.path, path)]
            _bar_replaced(facts, own, exact=len(activity.paths) == 1)
            if (known := rewritten.get(file_name(path))) and _same_file(known, path):
                _flag_rewritten(facts)
        if activity.kind == "search":  # the hits of a folder's search name their files
            found = (n for n in islice(reversed(later), _FILES_SOUGHT) if n in facts.output.text)
            changes = [change for name in found for change in later[name][-_MAX_LATER_CHANGES:]]
            _bar_replaced(facts, changes[:_MAX_LATER_CHANGES], exact=False)
        # The pass that shortened a call has already marked what came before it.
        if facts.took_effect and not facts.note:
            shown = {change.path for change in facts.changes}
            rewritten.update((file_name(p), p) for p in activity.changed if p not in shown)
        for change in facts.changes:
            later[file_name(change.path)].append(change)


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _same_file(one: str, other: str) -> bool:
    """One may be relative to a folder that only the agent knows."""
    if one == other:
        return True
    one, other = ("/" + p.replace("\\", "/").removeprefix("./").lstrip("/") for p in (one, other))
    return one.endswith(other) or other.endswith(one)


def _flag_rewritten(facts: CallFacts) -> None:
    """A call changed the file, and its arguments do not tell in which lines."""
    shows_file = facts.activity.kind in ("read", "edit", "write") and facts.took_effect
    if shows_file and not (facts.note and facts.note.stale):
        facts.stale = True


def _bar_replaced(facts: CallFacts, changes: list[Change], *, exact: bool) -> None:
    if not changes or facts.outcome == "failed":
        return
    kind = facts.activity.kind
    for part in facts.parts:
        is_report = part is facts.output and kind not in ("read", "search") and not part.numbers
        if is_report or (kind == "read" and part.name in COMMAND_KEYS):
            continue
        outdated = _outdated(part, changes, exact=exact)
        if outdated := {i for i in outdated - part.barred if not part.lines[i].startswith("*** ")}:
            part.barred |= outdated
            facts.stale = True
    # The text of a short edit stays in the call, so all that can be done is to say so.
    if not (facts.stale or facts.bulky or (facts.note and facts.note.stale)):
        facts.stale = any(
            _outdated(Part("", own.new, 0), changes, exact=True) for own in facts.changes[:9]
        )


def _outdated(part: Part, changes: list[Change], *, exact: bool) -> set[int]:
    """The lines of `part` that the changes replaced, or inserted something next to."""
    lines = part.lines
    if len(changes) > _MAX_LATER_CHANGES:
        return set(range(len(lines)))
    found: set[int] = set()
    removed: set[str] = set()
    starts: list[int] = []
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
        starts = starts or part.starts()
        first, last = _differing(old, new)
        for _ in range(_MAX_LATER_CHANGES):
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
