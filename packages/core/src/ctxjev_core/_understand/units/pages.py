"""A browser's accessibility snapshots: an element comes with the item that it is part of."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source

CONTROL = re.compile(
    r"\s*(?:- |uid=\S+ )?(?:button|link|textbox|searchbox|checkbox|combobox|radio|tab|menuitem)\b"
)
"""A line whose reference an agent could act on."""

_REFERENCE = re.compile(r"\[ref=\w+\]|\buid=[0-9]+_[0-9]+")
_ITEM = re.compile(r"\n( *)- (?:listitem|row|article|dialog|form)\b.*(?:\n\1 +- .*)+")
_MESSAGE = re.compile(r"\n *(?:- |uid=\S+ )(?:heading|alert|status|dialog)\b.*")
_WHOLE_CHARS = 600
_NOTABLE = 4


def is_snapshot(text: str) -> bool:
    top = text[:4000]
    return ("[ref=" in top or "uid=" in top) and len(_REFERENCE.findall(top)) > 1


def split(source: Source) -> Iterator[Region]:
    if source.origin == "file" or not is_snapshot(source.text):
        return
    for item in _ITEM.finditer(source.padded):
        start, end = item.start(), item.end() - 1
        first = start, source.text.index("\n", start)
        yield Region(start, end, (first,), whole=end - start <= _WHOLE_CHARS)
    messages = list(_MESSAGE.finditer(source.padded))[:_NOTABLE]
    yield from (Region(found.start(), found.end() - 1, notable=True) for found in messages)
