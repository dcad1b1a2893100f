"""The text that a call replaced in a file, and what it put there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ctxjev_core._understand.activity import PATCHED_FILE, Activity
from ctxjev_core._understand.tools import CONTENT_KEYS, DIFF_KEY, NEW_KEYS, OLD_KEYS, first_string

_DIFF_FENCE = re.compile(
    r"^[-<]{3,} SEARCH>?\n|\n={3,}(?:\n|$)|\n?^[+>]{3,} REPLACE$", re.MULTILINE
)


class Change(NamedTuple):
    path: str
    old: str | None
    """`None` where the whole file was written."""
    new: str


def changes_of(arguments: dict[str, Any], activity: Activity) -> Iterator[Change]:
    """The replacements that a call asked for, as far as its arguments show them."""
    if activity.command:
        for path in activity.command.files_overwritten() if activity.changed else ():
            yield Change(path, None, activity.command.text)
    if activity.patch:
        yield from _patch_changes(activity.patch)
    elif activity.kind == "write":
        if (content := first_string(arguments, CONTENT_KEYS)) is not None:
            yield Change(activity.paths[0], None, content)
    elif activity.kind == "edit" and (diff := first_string(arguments, (DIFF_KEY,))):
        halves = _DIFF_FENCE.split(diff)
        pairs = zip(halves[1::3], halves[2::3])
        yield from (Change(activity.paths[0], old, new) for old, new in pairs if old)
        if len(halves) == 1:
            yield from _hunk_changes(activity.paths[0], f"\n{diff}")
    elif activity.kind == "edit":
        several = arguments.get("edits")
        for edit in several if isinstance(several, list) else [arguments]:
            if isinstance(edit, dict) and (old := first_string(edit, OLD_KEYS)):
                yield Change(activity.paths[0], old, first_string(edit, NEW_KEYS) or "")


def _patch_changes(patch: str) -> Iterator[Change]:
    sections = PATCHED_FILE.split(patch)
    for path, body in zip(sections[1::2], sections[2::2]):
        yield from _hunk_changes(path, body)
        if not body.replace("*** End Patch", "").strip():  # a deleted file
            yield Change(path, None, "")


def _hunk_changes(path: str, hunks: str) -> Iterator[Change]:
    for hunk in re.split(r"\n@@.*", hunks):
        rows = [row for row in hunk.split("\n") if row[:1] in ("+", "-", " ")]
        if old := "\n".join(row[1:] for row in rows if row[0] != "+"):
            yield Change(path, old, "\n".join(row[1:] for row in rows if row[0] != "-"))
