"""XML: a value comes with the tags around it, and with the child that names its record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxjev_core._understand.units.names import names_among
from ctxjev_core._understand.units.region import Region, Source, Span

_SUFFIXES = (".xml", ".rss", ".atom", ".xsd", ".wsdl", ".csproj", ".kml", ".gpx")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,600})?>")
_NAMED = re.compile(
    r"<(?:\?xml |(?:\w{1,20}:)?(?:\w{0,30}(?:Id|Name|_id|_name)|(?i:id|name|key|title))"
    r">[^<]{1,200}</|(?!(?:a|meta|input|select|textarea|button|form|slot|iframe)\s)"
    r"[a-z]\w{0,40} name=)"
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_WEB_PAGE = re.compile(r"<(?:html|body|div|span)\b")
_WHOLE_CHARS = 300
_MAX_DEPTH = 30


class _Open(NamedTuple):
    name: str
    tag: Span
    children: dict[Span, str]
    """Those that are short."""


def split(source: Source) -> Iterator[Region]:
    text = source.text
    if not _is_xml(source):
        return
    for comment in _COMMENT.finditer(text):  # or what it disables would read as live
        start, end = comment.span()
        yield Region(start, end, ((start, start + len("<!--")), (end - len("-->"), end)))
    opened: list[_Open] = []
    for found in _TAG.finditer(text):
        if not found[1]:
            if not found[0].endswith("/>") and len(opened) < _MAX_DEPTH:
                opened.append(_Open(found[2], found.span(), {}))
        elif any(each.name == found[2] for each in opened):
            while (element := opened.pop()).name != found[2]:
                pass  # never closed, so it may be no tag at all
            span = element.tag[0], found.end()
            if span[1] - span[0] > _WHOLE_CHARS or text.find("\n[…", *span) >= 0:
                yield Region(*span, (*_naming(element), found.span()))
                continue
            yield Region(*span, whole=True)
            if opened:
                opened[-1].children[span] = element.name.rpartition(":")[2]
    # The text was cut short.
    yield from (Region(each.tag[0], len(text), _naming(each)) for each in opened if each.children)


def _is_xml(source: Source) -> bool:
    text = source.text
    if source.origin == "file":
        return source.path.endswith(_SUFFIXES)
    if source.origin == "search" or "<" not in text or "</" not in text:
        return False
    return "<?xml " in text or (not _WEB_PAGE.search(text) and bool(_NAMED.search(text)))


def _naming(element: _Open) -> tuple[Span, ...]:
    return element.tag, *(names_among(element.children) or list(element.children)[:1])
