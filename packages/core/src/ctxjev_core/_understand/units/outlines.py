"""YAML and its like: a line comes with the keys that it stands under, and its record's name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.units.names import ABOUT_KEYS, names_among
from ctxjev_core._understand.units.pages import is_snapshot
from ctxjev_core._understand.units.region import Region, Source, Span, head_of

_KEY = (
    r"""(?:[A-Z][\w-]{0,24}(?: [\w-]{1,16}){1,2}|["']?[\w/$.][\w./{}@-]{0,80}["']?"""
    r"|[\w.-]{1,40}(?:[ :][\w.-]{1,40}){1,3}(?=: ?\r?\n))"
)
_MARKER = r"(?:-|[0-9]{1,3}\.)(?: +|(?=\r?\n))"
_BREAK = rf" ?\r?\n(?:{GAP.pattern.replace('?P<line>', '').replace('?P<rows>', '')}\n|#.*\n)?"
_NESTED_KEY = re.compile(rf":{_BREAK}(?: *- | +){_KEY}:\s")
_RECORD = re.compile(rf"\n(?: *(?:-|[0-9]{{1,3}}\.) .*{_BREAK} +|---{_BREAK}){_KEY}:\s")
_LINE = re.compile(rf"\n( *)(?=[^\s#])({_MARKER})?(?:({_KEY}):(?!\S))?.*")
_SUFFIXES = (".yaml", ".yml")
_DATA_SUFFIXES = (".txt", ".out", ".output", ".lock")
_CONTEXT_KEYS = ("kind", "namespace")
_LONG_LINE_CHARS = 500
_MAX_DEPTH = 30


@dataclass
class _Node:
    """A document, an item of a list, or a key. It holds the lines of a higher rank that follow."""

    rank: int
    line: Span
    key: str = ""
    fields: dict[Span, str] = field(default_factory=dict)
    about: dict[Span, str] = field(default_factory=dict)


def split(source: Source) -> Iterator[Region]:
    if not _is_outline(source):
        return
    holding: list[_Node] = []
    end, follows_gap = 0, False
    for found in _LINE.finditer(source.padded, frame_of(source.text)):
        indent, marker, key = found.groups("")
        line, row = (found.start(), found.end() - 1), found[0][1:]
        is_gap, is_rule = bool(GAP.fullmatch(row)), row.rstrip() == "---" or row[:4] == "--- "
        # What follows a gap may be the end of a long line, whose indent is unknown.
        if not is_gap and (marker or key or is_rule or not follows_gap):
            # A list may stand at the indent of its key. Other text at the margin ends a document.
            rank = 2 * len(indent) + bool(marker) if indent or marker or key else -1
            # With no rule between them, a document starts where the first key comes again.
            repeats = not rank and holding and key == next(iter(holding[0].fields.values()), None)
            while holding and (holding[-1].rank >= rank or repeats):
                yield from _closed(holding.pop(), end)
            if is_rule or (key and not rank and not holding):
                holding.append(_Node(-1, line))
            if marker and len(holding) < _MAX_DEPTH:
                holding.append(_Node(rank, line))
            if key and len(holding) < _MAX_DEPTH:
                _enter(_Node(2 * len(indent + marker), line, key), holding)
        end, follows_gap = line[1], is_gap
    for node in holding:
        yield from _closed(node, end)


def _is_outline(source: Source) -> bool:
    if source.is_file_other_than(_DATA_SUFFIXES):
        return source.path.endswith(_SUFFIXES)
    if source.origin == "search" or ": " not in source.text:
        return False
    is_nested = _NESTED_KEY.search(source.text) or _RECORD.search(source.padded)
    return bool(is_nested) and not is_snapshot(source.text)


def _enter(node: _Node, holding: list[_Node]) -> None:
    if holding:
        holding[-1].fields[head_of(node.line)] = node.key
    if len(holding) > 1 and holding[-1].key in ABOUT_KEYS:
        holding[-2].about[head_of(node.line)] = node.key
    holding.append(node)


def _closed(node: _Node, end: int) -> Iterator[Region]:
    start, first_end = node.line
    if end <= first_end and end - start <= _LONG_LINE_CHARS:
        return
    needs = [head_of(node.line)]
    if not node.key:
        fields = {**node.fields, **node.about}
        needs += names_among(node.fields) or names_among(node.about) or list(node.fields)[:1]
        needs += [line for line, key in fields.items() if key in _CONTEXT_KEYS][:2]
    yield Region(start, end, tuple(needs))
