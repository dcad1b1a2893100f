"""Fenced text, in backticks or in a tag, comes with both of its fences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source

_BACKTICKS = re.compile(r"\n {0,4}(`{3,}|~{3,})(.*)")
_OPENING = re.compile(r"\n( {0,4})<([A-Za-z][\w:-]{0,60})(?: [^<>\n]{0,300})?>")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]{0,60})>(?=\r?\n|\Z)")
_MARKERS = re.compile(r"\n(?:[<\[=-]{2,40} ?(BEGIN|START|END)(?![A-Za-z])|<<<(?=[A-Za-z])).{0,80}")


def split(source: Source) -> Iterator[Region]:
    padded = source.padded
    # One character is found many times faster than several.
    if ("`" in padded and "```" in padded) or ("~" in padded and "~~~" in padded):
        opening = None
        for found in _BACKTICKS.finditer(padded):
            if opening is None:
                opening = found
            elif found[1].startswith(opening[1]) and not found[2].strip():
                yield _between(opening, found)
                opening = None
    if "<" in padded and (closings := list(_CLOSING.finditer(padded))):
        opened: dict[str, list[re.Match[str]]] = {}
        for found in sorted([*_OPENING.finditer(padded), *closings], key=re.Match.start):
            if found.re is _OPENING:
                if not (found[1] and source.origin == "file"):  # markup within code is no fence
                    opened.setdefault(found[2], []).append(found)
            elif waiting := opened.get(found[1]):
                yield _between(waiting.pop(), found)
    if "END" in padded:
        markers = list(_MARKERS.finditer(padded))
        pairs = zip(markers, markers[1:])
        yield from (_between(a, b) for a, b in pairs if a[1] != "END" and b[1] == "END")


def _between(opening: re.Match[str], closing: re.Match[str]) -> Region:
    last = closing.start() - (closing[0][0] != "\n"), closing.end() - 1
    return Region(opening.start(), last[1], ((opening.start(), opening.end() - 1), last))
