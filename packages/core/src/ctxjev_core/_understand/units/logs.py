"""Logs: a routine line comes with the errors and the rare lines, and a frame with its error."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source, lines_of

_ENTRY = re.compile(
    r"\n.{0,40}?(?:[0-9]{2}:[0-9]{2}:[0-9]{2}|\b(?:INFO|DEBUG|WARN(?:ING)?|ERROR|TRACE)\b)"
)
# Far faster to rule out than an entry.
_CLOCK = re.compile(r":[0-9]{2}:[0-9]{2}")
_LEVELS = ("INFO", "DEBUG", "WARN", "ERROR", "TRACE")
_GRAVE = re.compile(r"FATAL|CRIT|PANIC|panic|OOM")
_ERROR = re.compile(r"\b(?:ERROR|[Ee]rror|Exception|FAIL\w*|failed)\b(?!\"?[:=] ?(?:null|0|false))")
_TRACEBACK = re.compile(r"Traceback \(most recent call last\):\r?(?:\n[ \t\[].*){0,400}\n(\w.*)")
_COMMITS = re.compile(r"\n([0-9a-f]{7,12} .*)(?:\n(?:[0-9a-f]{7,12} .*|\[….*))+")
_VARYING = re.compile(r"\w*[0-9]\w*")
_SAMPLE_CHARS = 1500
_LEAST_LINES = 12
_RARE_SHARE = 0.03
_ROUTINE_REPEATS = 5
_NEEDED, _NOTABLE = 3, 10
_LONGEST_NEEDED = 400


def is_log(source: Source) -> bool:
    if source.origin == "search" or (source.origin == "file" and ".log" not in source.path):
        return False
    middle = len(source.text) // 2
    sample = source.text[max(middle - _SAMPLE_CHARS // 2, 0) :][:_SAMPLE_CHARS]
    if not (_CLOCK.search(sample) or any(level in sample for level in _LEVELS)):
        return False
    is_long = source.text.count("\n") >= _LEAST_LINES
    return is_long and 2 * len(_ENTRY.findall(sample)) > sample.count("\n")


def split(source: Source) -> Iterator[Region]:
    for found in _TRACEBACK.finditer(source.text) if source.origin in ("shell", "other") else ():
        error = found.start(1), min(found.end(), found.start(1) + _LONGEST_NEEDED)
        yield Region(found.start(), found.end(), (error,))
    # Without the newest commit, an older one would pass for the head.
    for found in _COMMITS.finditer(source.padded) if source.origin == "shell" else ():
        yield Region(found.start(), found.end() - 1, ((found.start(), found.end(1) - 1),))
    if not is_log(source):
        return
    text = source.text
    shapes = _VARYING.sub("", text).split("\n")
    uses = Counter(shapes)
    firsts = dict(zip(reversed(shapes), reversed(lines_of(text, 0, len(text)))))
    # Where most lines differ, being rare says nothing.
    rare = len(shapes) * _RARE_SHARE + 1 if _ROUTINE_REPEATS * len(uses) < len(shapes) else 0

    def rank(shape: str) -> int:
        return 0 if _GRAVE.search(shape) else 1 if _ERROR.search(shape) else 2

    telling = (s for s in uses if s.strip(" [].…") and "[…" not in s)
    unusual = sorted((s for s in telling if uses[s] <= rare or rank(s) < 2), key=rank)
    spans = [firsts[shape] for shape in unusual[:_NOTABLE]]
    needs = (span for span in spans[:_NEEDED] if span[1] - span[0] <= _LONGEST_NEEDED)
    yield Region(0, len(text), tuple(needs), counts="rows")
    yield from (Region(*span, notable=True) for span in spans)
