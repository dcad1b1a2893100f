"""Images in any provider's wrapping, and what they cost."""

from __future__ import annotations

import base64
import math
import struct
from typing import Any

from ctxjev_core._formats.content import Part
from ctxjev_core._history.steps import Image

_IMAGE_TYPES = ("image", "input_image", "image_url", "computer_screenshot", "image-url")
_WRAPPERS = (
    "source", "image_url", "image", "inlineData", "inline_data", "fileData", "file_data", "data",
    "bytes", "base64", "url",
)  # fmt: skip
_MEDIA_TYPE_KEYS = ("media_type", "mediaType", "mime_type", "mimeType")
_OPENINGS = {"iVBORw0KGg": "png", "/9j/": "jpeg", "_9j_": "jpeg", "R0lGOD": "gif"}
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 64

# Claude's rule from Opus 4.7 on. Older models scale large images down further, and cost less.
_PATCH_PIXELS = 28
_MAX_TOKENS = 4784
UNKNOWN_SIZE_TOKENS = 1600


def is_image(part: Part) -> bool:
    if part.get("type") in _IMAGE_TYPES or ("type" not in part and part.get("image")):
        return True
    return _unwrapped(part)[0].startswith("image/")


def inline_image(part: Part) -> Image | None:
    """The image of an image part, unless the part only points at one."""
    media_type, payload = _unwrapped(part)
    if isinstance(payload, (bytes, bytearray)):
        payload = base64.b64encode(payload).decode()
    if not isinstance(payload, str):
        return None
    if payload.startswith("data:") and ";base64," in payload[:100]:
        media_type, payload = payload[5:].split(";base64,", 1)
    elif not payload or ":" in payload[:100]:
        return None
    if "-" in payload or "_" in payload:  # Google's SDK writes the URL-safe alphabet
        payload = payload.replace("-", "+").replace("_", "/")
    return Image(media_type or f"image/{kind_of(payload) or 'png'}", payload)


def _unwrapped(value: Any) -> tuple[str, Any]:
    """The media type that a part declares, and its innermost payload."""
    media_type = ""
    while isinstance(value, dict):
        media_type = str(next(filter(None, map(value.get, _MEDIA_TYPE_KEYS)), media_type))
        value = next(filter(None, map(value.get, _WRAPPERS)), None)
    return media_type, value


def kind_of(encoded: str) -> str:
    """`png`, `jpeg`, `gif` or `webp` by how the base64 opens, or else nothing."""
    if encoded.startswith("UklGR") and encoded[11:16] == "XRUJQ":
        return "webp"
    return next((kind for opening, kind in _OPENINGS.items() if encoded.startswith(opening)), "")


def image_tokens(encoded: str) -> int:
    try:
        width, height = _dimensions(encoded)
    except (IndexError, ValueError, struct.error):
        return UNKNOWN_SIZE_TOKENS
    return min(math.ceil(width / _PATCH_PIXELS) * math.ceil(height / _PATCH_PIXELS), _MAX_TOKENS)


def _dimensions(encoded: str) -> tuple[int, ...]:
    kind, head = kind_of(encoded), _bytes_at(encoded, 0, 30)
    if kind == "png":
        return struct.unpack(">II", head[16:24])
    if kind == "gif":
        return struct.unpack("<HH", head[6:10])
    if kind == "jpeg":
        return _jpeg_dimensions(encoded)
    if head[12:16] == b"VP8X":
        return tuple(int.from_bytes(head[at : at + 3], "little") + 1 for at in (24, 27))
    if head[12:16] == b"VP8L":
        bits = int.from_bytes(head[21:25], "little")
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    if head[12:16] == b"VP8 ":
        return tuple(side & 0x3FFF for side in struct.unpack("<HH", head[26:30]))
    raise ValueError("not a known kind of image")


def _jpeg_dimensions(encoded: str) -> tuple[int, ...]:
    offset = 2
    for _ in range(_MAX_JPEG_SEGMENTS):
        _, marker, length, _, height, width = struct.unpack(
            ">BBHBHH", _bytes_at(encoded, offset, 9)
        )
        if marker in _JPEG_FRAMES:
            return width, height
        offset += 2 + length
    raise ValueError("no frame header")


def _bytes_at(encoded: str, offset: int, size: int) -> bytes:
    """Decodes only the few bytes that are asked for, since an image can take megabytes."""
    start, skip = divmod(offset, 3)
    piece = encoded[start * 4 : (start + size // 3 + 2) * 4]
    return base64.urlsafe_b64decode(piece)[skip : skip + size]
