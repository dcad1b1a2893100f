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


class Cut(NamedTuple):
    id: str
    content: str | bytes
    """The original text, or the bytes of an image."""
    suffix: str = TEXT_SUFFIX

    @property
    def data(self) -> bytes:
        return encoded(self.content)


def cut_ids_in(text: str) -> set[str]:
    """Every cut id that a text mentions."""
    return set(CUT_ID.findall(text))


def encoded(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")


def _digits(content: str | bytes, count: int) -> str:
    number = int.from_bytes(hashlib.sha256(encoded(content)).digest()[:12], "big")
    return str(number % 10**count).zfill(count)


def _signed(digits: str, owner: str) -> str:
    return f"c{digits}{_digits(digits + owner, _CHECK_DIGITS)}"


def belongs_to(cut_id: str, owner: str) -> bool:
    """An id ends in a check on the step whose note names it, so a copied note is only text."""
    return cut_id == _signed(cut_id[1 : 1 + _CONTENT_DIGITS], owner)


def names_content(cut_id: str, content: str | bytes) -> bool:
    return cut_id[1 : 1 + _CONTENT_DIGITS] == _digits(content, _CONTENT_DIGITS)


def cut(content: str | bytes, owner: str, suffix: str = TEXT_SUFFIX) -> Cut:
    return Cut(_signed(_digits(content, _CONTENT_DIGITS), owner), content, suffix)


def cut_image(image: Image, owner: str) -> Cut:
    try:
        data = base64.b64decode(image.base64, validate=True)
        return cut(data, owner, IMAGE_SUFFIXES[image.media_type])
    except (KeyError, ValueError):  # not an image that a viewer would open: keep it as it came
        return cut(image.data_url(), owner)
