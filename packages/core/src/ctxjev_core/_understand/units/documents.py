"""Documents, search results and web pages: a passage comes with its headings and its source."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source, Span

_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".markdown")
_HEADING = re.compile(r"\n[ \t]*(#{2,6}) \S.*|\n(#) \S.*")
_SUBHEADING = re.compile(r"\n[ \t]*(#{2,6}) \S.*")
_HTML_HEADING = re.compile(r"<(?:h([1-6])|title)\b[^<>]{0,300}>.{0,300}?</(?:h[1-6]|title)>")
_UNDERLINE = re.compile(r"\n(?:===|---)")
# Three dashes above a field part two records.
_UNDERLINED = re.compile(
    r"\n\w.{0,100}\n(?!---\r?\n(?:# .*\n)?[*\w -]{1,30}:)(?:={3,}|-{3,})(?=\r?\n)"
)
_WIKI_HEADING = re.compile(r"\n(={2,6}) ?\w[^=\n]{0,100}\1\r?(?=\n)")
_BOLD_LINE = re.compile(r"\n\*\*[^*\n]{1,100}\*\*:?\r?(?=\n)")
_BOLD_LEVEL = 7
_SOURCE_LINE = r"(?:- )?(?:Page )?(?i:title|url|link|source|address): \S.*"
# These may open a search result, or be only a link within a page, so they end no heading.
_CITATION = re.compile(
    r"\n(?:\[?[0-9]{1,3}[.)\]] .{0,200}(?:\n[ \t]{0,9})?https?://.*"
    r"|\[[^\[\]\n]{1,200}\]\(https?://\S{1,300}\)\r?(?=\n)|(?:Source|Document|File): \S.*)"
)
_SOURCE = re.compile(rf"\n(?:#{{1,6}} .*\n)?{_SOURCE_LINE}(?:\n{_SOURCE_LINE}){{0,2}}")
# What a shell prints between the outputs of several files or commands.
_DIVIDER = re.compile(r"\n(?:==> .* <==|(?:={3,}|-{3}) \S.* [=-]{3,})")
_HTML_BLOCK = re.compile(r"<(?:p|li|tr|div|section|article)\b")
_HTML_NOISE = re.compile(r"<(script|style|svg)\b.*?(?:</\1>|\Z)", re.DOTALL)


def split(source: Source) -> Iterator[Region]:
    """A heading holds until the next one of its level or above. A source is above them all.

    A line with one # may be a comment, so it ends no deeper heading.
    """
    is_web_page = source.origin in ("shell", "other") and "<" in source.text and "</" in source.text
    headings = sorted(_headings(source, is_web_page))
    yield from _sections([each for each in headings if each[1] <= 1], len(source.text))
    yield from _sections([each for each in headings if each[1] != 1], len(source.text))
    if source.origin == "other" or (source.origin == "shell" and "://" in source.text):
        cited = [((f.start(), f.end() - 1), 1) for f in _CITATION.finditer(source.padded)]
        sources = [each for each in headings if each[1] == 0] if cited else []
        yield from _sections(sorted([*sources, *cited]), len(source.text))
    if is_web_page:
        text = source.text
        yield from (Region(*found.span(), noise=True) for found in _HTML_NOISE.finditer(text))
        yield from (Region(at.start(), at.start()) for at in _HTML_BLOCK.finditer(text))


def _sections(headings: list[tuple[Span, int]], end: int) -> Iterator[Region]:
    holding: list[tuple[Span, int]] = []
    for span, level in headings:
        while holding and holding[-1][1] >= level:
            heading = holding.pop()[0]
            yield Region(heading[0], span[0], (heading,))
        holding.append((span, level))
    yield from (Region(heading[0], end, (heading,)) for heading, _ in holding)


def _headings(source: Source, is_web_page: bool) -> Iterator[tuple[Span, int]]:
    text, padded = source.text, source.padded
    is_code = source.origin == "file" and not source.path.lower().endswith(_PROSE_SUFFIXES)
    if "#" in text:  # in code, a single # opens a comment
        is_markdown = not is_code and (source.origin != "shell" or "\n## " in padded)
        for found in (_HEADING if is_markdown else _SUBHEADING).finditer(padded):
            yield (found.start(), found.end() - 1), len(found[found.lastindex or 1])
    if not is_code and _UNDERLINE.search(text):
        yield from (((f.start(), f.end() - 1), 1) for f in _UNDERLINED.finditer(padded))
    if not is_code and "*" in text and "\n**" in padded:
        yield from (((f.start(), f.end() - 1), _BOLD_LEVEL) for f in _BOLD_LINE.finditer(padded))
    if source.origin == "other" and "\n==" in padded:
        yield from (((f.start(), f.end() - 1), len(f[1])) for f in _WIKI_HEADING.finditer(padded))
    for found in _DIVIDER.finditer(padded):
        yield (found.start(), found.end() - 1), int("://" not in found[0])
    if not is_code and "://" in text:
        yield from (
            ((f.start(), f.end() - 1), 0) for f in _SOURCE.finditer(padded) if "://" in f[0]
        )
    if is_web_page:
        yield from ((f.span(), int(f[1] or 0)) for f in _HTML_HEADING.finditer(text))
