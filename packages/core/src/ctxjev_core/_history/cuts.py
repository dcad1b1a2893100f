"""What was cut, and the ids that fetch it back."""

from __future__ import annotations

import base64
import hashlib
import re
from typing import NamedTuple

from ctxjev_core._history.steps import Image

# Decimal, since three digits are one token and hexadecimal takes twice as many for the same bits.
_CONTENT_DIGITS = 13
_CHECK_DIGITS = 5
CUT_ID = re.compile(rf"c[0-9]{{{_CONTENT_DIGITS + _CHECK_DIGITS}}}")
TEXT_SUFFIX = ".txt"
IMAGE_SUFFIXES = {f"image/{kind}": f".{kind}" for kind in ("png", "jpeg", "gif", "webp")}
MAX_FIRST_LINE = 10**7
"""Of damaged cuts, this many in 10**13 would pass for whole ones that start on another line."""
_LOWEST_LINE = -20  # a harness's header can stand above a file's first line

RECALL_TOOL = "ctxjev_recall"
# MCP clients put the server's name before the tool's, each in a way of its own.
_RECALL_TOOL_NAME = re.compile(r"(?:.*[_./:-])?ctxjev(?:[_-]mcp)?[_./:-]{1,3}recall")


class Cut(NamedTuple):
    id: str
    content: str | bytes
    """The original text, or the bytes of an image."""
    suffix: str = TEXT_SUFFIX
    first_line: int = 1
    """The number of its first line in the file that it shows part of."""

    @property
    def data(self) -> bytes:
        return encoded(self.content)


def is_recall_tool(name: str) -> bool:
    """Whether a tool's name is that of the recall tool, in the library or through MCP."""
    return bool(_RECALL_TOOL_NAME.fullmatch(name))


def cut_ids_in(text: str) -> set[str]:
    """Every cut id that a text mentions."""
    return set(CUT_ID.findall(text))


def encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")


def _digits(content: str | bytes, count: int, plus: int = 0) -> str:
    number = int.from_bytes(hashlib.sha256(encoded(content)).digest()[:12], "big") + plus
    return str(number % 10**count).zfill(count)


def _signed(digits: str, owner: str) -> str:
    return f"c{digits}{_digits(digits + owner, _CHECK_DIGITS)}"


def belongs_to(cut_id: str, owner: str) -> bool:
    """An id ends in a check on the step whose note names it, so a copied note is only text."""
    return cut_id == _signed(cut_id[1 : 1 + _CONTENT_DIGITS], owner)


def first_line_of(cut_id: str, content: str | bytes) -> int | None:
    """The `first_line` that a cut was made with, or `None` if this is not its content."""
    distance = int(cut_id[1 : 1 + _CONTENT_DIGITS]) - int(_digits(content, _CONTENT_DIGITS))
    first_line: int = (distance + 1 - _LOWEST_LINE) % 10**_CONTENT_DIGITS + _LOWEST_LINE
    return first_line if first_line <= MAX_FIRST_LINE else None


def cut(content: str | bytes, owner: str, suffix: str = TEXT_SUFFIX, first_line: int = 1) -> Cut:
    """The id is the content's hash plus the lines above it, so a store needs the content alone.

    A `first_line` past `MAX_FIRST_LINE` becomes 1.
    """
    first_line = first_line if _LOWEST_LINE <= first_line <= MAX_FIRST_LINE else 1
    digits = _digits(content, _CONTENT_DIGITS, plus=first_line - 1)
    return Cut(_signed(digits, owner), content, suffix, first_line)


def cut_image(image: Image, owner: str) -> Cut:
    try:
        data = base64.b64decode(image.base64, validate=True)
        return cut(data, owner, IMAGE_SUFFIXES[image.media_type])
    except (KeyError, ValueError):  # not an image that a viewer would open: keep it as it came
        return cut(image.data_url(), owner)
