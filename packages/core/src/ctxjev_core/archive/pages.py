"""A long answer in pages, each small enough for a tool's reply."""

from __future__ import annotations

from collections.abc import Iterator

from ctxjev_core._history.cuts import first_line_of
from ctxjev_core._support.tokens import estimate_tokens
from ctxjev_core.archive.lines import line_numbers, select_lines
from ctxjev_core.errors import OptionError

PAGE_CHARS = 20_000

_FOOTER_TOKENS = 14
_FEWEST_TOKENS = 16
_MOST_CHARS_PER_TOKEN = 6


def page_of_cut(
    cut_id: str, text: str, grep: str | None, lines: str | None, page: int, max_tokens: int | None
) -> str:
    first_line = first_line_of(cut_id, text)
    if chosen := select_lines(text, grep=grep, lines=lines, first_line=first_line):
        return page_of(chosen, page, max_tokens)
    if not lines:
        return "No line matches."
    numbers = list(filter(None, line_numbers(text.split("\n"), first_line))) or [0]
    return f"No line matches. This cut has lines {min(numbers)}:{max(numbers)}."


def page_of(text: str, page: int, max_tokens: int | None) -> str:
    """The pages depend on nothing but the text and `max_tokens`, and join up to the text."""
    # A provider rejects a request that holds half a surrogate pair.
    pages = list(_split(text.encode("utf-8", "backslashreplace").decode(), max_tokens))
    if not 1 <= page <= len(pages):
        raise OptionError(f"page must be from 1 to {len(pages)}")
    return pages[0] if len(pages) == 1 else f"{pages[page - 1]}\n[page {page} of {len(pages)}]"


def _split(text: str, max_tokens: int | None) -> Iterator[str]:
    start = 0
    while start < len(text):
        page = text[start : start + PAGE_CHARS]
        if max_tokens is not None:
            page = _fitted(page, max(max_tokens - _FOOTER_TOKENS, _FEWEST_TOKENS))
        yield page
        start += len(page)


def _fitted(text: str, tokens: int) -> str:
    """The start of `text` that fits, up to the end of a line where one is near."""
    page = text[: tokens * _MOST_CHARS_PER_TOKEN]
    while (size := estimate_tokens(page)) > tokens:
        page = page[: max(len(page) * tokens * 19 // (size * 20), 1)]
    if len(page) < len(text):
        return page[: page.rfind("\n", len(page) // 2) + 1] or page
    return page
