"""Diffs and patches: whole hunks under their file, and never one side of a change alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source, Span, line_at

_SIGN = re.compile(r"\n(?:@@|\*\*\* |diff --|\+\+\+ )")
_FILE = re.compile(
    r"\ndiff --(?:git|cc) .*|\n\*\*\* (?:Add|Update|Delete) File: .*|\n--- .*\n\+\+\+ .*"
)
_HUNK = re.compile(
    r"\n@@.*(?:\n(?!--- .*\n\+\+\+ )(?:[ +\\-].*|\r?(?=\n[ +-])|\[….*(?=\n[ +-])(?!\n--- )))*"
)
_CHANGE = re.compile(r"(?:\n-.*)+(?:\n\\.*)?(?:\n\+.*)*")
_COMMIT = re.compile(r"\ncommit [0-9a-f]{40}.*")
_WHOLE_HUNK_CHARS = 3000


def split(source: Source) -> Iterator[Region]:
    padded = source.padded
    if not _SIGN.search(padded):
        return
    commits = _headers(_COMMIT, padded)
    for headers in (commits, sorted([*commits, *_headers(_FILE, padded)])):  # a commit ends a file
        ends = [*(start for start, _ in headers[1:]), len(source.text)]
        yield from (Region(header[0], end, (header,)) for header, end in zip(headers, ends))
    if "\n@@" not in padded and "\n+++ " in padded:  # filtered down to its changed lines
        changes = _CHANGE.finditer(padded)
        yield from (Region(change.start(), change.end() - 1, whole=True) for change in changes)
    for hunk in _HUNK.finditer(padded):
        start, end = hunk.start(), hunk.end() - 1
        if end - start <= _WHOLE_HUNK_CHARS and "\n[…" not in hunk[0]:
            yield Region(start, end, whole=True)
            continue
        yield Region(start, end, (line_at(source.text, start),))
        changes = _CHANGE.finditer(padded, start, end + 1)
        yield from (Region(change.start(), change.end() - 1, whole=True) for change in changes)


def _headers(pattern: re.Pattern[str], padded: str) -> list[Span]:
    """Git names a file twice, and the first is enough."""
    headers: list[Span] = []
    awaits_second = False
    for found in pattern.finditer(padded):
        is_second = found[0].startswith("\n---")
        if not (is_second and awaits_second):
            headers.append((found.start(), found.end() - 1))
        awaits_second = found[0].startswith("\ndiff")
    return headers
