"""A tool's result as text and images, and new text in the result's shape."""

from __future__ import annotations

from typing import Any, NamedTuple

from ctxjev_core._formats.content import Part, is_text, string
from ctxjev_core._formats.images import inline_image, is_image
from ctxjev_core._formats.markers import is_point, marker_on, unmarked
from ctxjev_core._history.steps import Image
from ctxjev_core._support.text import to_json

_BOOKKEEPING = ("type", "text", "id", "index")


class Result(NamedTuple):
    text: str
    images: list[Image]
    is_whole: bool = True
    """False where it holds something that neither stands for, such as a PDF."""


def result_of(content: Any) -> Result:
    if isinstance(content, str) or content is None:
        return Result(content or "", [])
    parts = content if isinstance(content, list) else [None]
    texts: list[str | None] = []
    images: list[Image] = []
    has_text = False
    for part in parts:
        if not isinstance(part, dict):
            texts.append(None)
        elif is_text(part):
            texts.append(string(part, "text"))
            # Only the first part's fields survive a rewrite, so the others' are cut as text.
            texts += _other_fields(part) if has_text else ()
            has_text = True
        elif is_image(part):
            image = inline_image(part)
            images += [image] if image else ()
            texts += () if image else [to_json(unmarked(part))]
        elif not is_point(part):
            texts.append(_as_text(part, is_alone=len(parts) == 1))
    return Result("\n".join(t for t in texts if t is not None), images, None not in texts)


def _other_fields(part: Part) -> list[str]:
    fields = {k: v for k, v in unmarked(part).items() if v and k not in _BOOKKEEPING}
    return [to_json(fields)] if fields else []


def _as_text(part: Part, is_alone: bool) -> str | None:
    kind, source = part.get("type"), part.get("source")
    if "json" in part:
        return to_json(part["json"])
    if found := part if kind == "search_result" else part.get("searchResult"):
        body = result_of(found.get("content"))
        return _headed(found, body.text) if body.is_whole and not body.images else None
    if kind == "document" and isinstance(source, dict) and source.get("type") == "text":
        return _headed(part, string(source, "data"))
    # A tool that manages tabs has to answer with this block and nothing else.
    return to_json(unmarked(part)) if kind == "browser_state" and not is_alone else None


def _headed(part: Part, text: str) -> str:
    named = ((key, part.get(key)) for key in ("title", "source", "context"))
    heading = [f"{key.title()}: {value}" for key, value in named if isinstance(value, str)]
    return "\n".join([*heading, text, ""])


def rewritten(content: Any, text: str, text_type: str | None) -> Any:
    """`text` in the shape of `content`, with its cache marker."""
    if not isinstance(content, list):
        return text
    first = next(filter(is_text, content), {"type": text_type} if text_type else {})
    markers = [marker_on(part) for part in content if not is_point(part)]
    return [{**next(filter(None, reversed(markers)), {}), **first, "text": text}]
