"""The content parts that the providers share: text, images and everything else."""

from __future__ import annotations

import base64
import binascii
import struct
from typing import Any

from ctxjev_core._history.steps import Image
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core.errors import FormatError

TEXT_TYPES = ("text", "input_text", "output_text")
IMAGE_TYPES = ("image", "input_image", "image_url")
THINKING_TYPES = ("thinking", "redacted_thinking")
MAX_DEPTH = 200
TOO_DEEP = f"the history is nested more than {MAX_DEPTH} levels deep"

# Anthropic's published rule; providers scale larger images down to about the maximum.
_PIXELS_PER_TOKEN = 750
_MAX_IMAGE_TOKENS = 1600
# Encoded payloads are billed by what they hold, which is far less than their characters.
_CHARS_PER_TOKEN = {"encrypted_content": 6, "data": 30, "file_data": 30}


def check_depth(value: Any) -> None:
    """Past this check, any walk over the value may recurse. It also stops a cycle."""
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        held: list[Any] = []
        for one in level:
            held += one.values() if isinstance(one, dict) else one
        # Most values are strings, which the first test passes over several times faster.
        nested = (item for item in held if type(item) is not str and isinstance(item, (dict, list)))
        level = list({id(item): item for item in nested}.values())
        if not level:
            return
    raise FormatError(TOO_DEEP)


def inline_image(part: dict[str, Any]) -> Image | None:
    """The image of an image part, unless the part only points at one."""
    source = part.get("source")
    if isinstance(source, dict) and isinstance(source.get("data"), str):
        return Image(str(source.get("media_type")), source["data"])
    url = part.get("image_url")
    url = url.get("url") if isinstance(url, dict) else url
    if isinstance(url, str) and url.startswith("data:") and ";base64," in url[:100]:
        return Image(*url[5:].split(";base64,", 1))
    return None


def part_tokens(value: Any, count: CountTokens) -> int:
    """The size of any content, known or not."""
    if isinstance(value, str):
        return count(value)
    if isinstance(value, list):
        return sum(part_tokens(item, count) for item in value)
    if not isinstance(value, dict):
        return 0
    if value.get("type") in IMAGE_TYPES:
        return _image_tokens(inline_image(value))
    return sum(
        len(item) // _CHARS_PER_TOKEN[key]
        if key in _CHARS_PER_TOKEN and isinstance(item, str) and " " not in item[:200]
        else part_tokens(item, count)
        for key, item in value.items()
        if key not in ("type", "id", "signature", "cache_control")
    )


def _image_tokens(image: Image | None) -> int:
    try:
        header = base64.b64decode(image.base64[:32]) if image else b""
    except (binascii.Error, ValueError):
        return _MAX_IMAGE_TOKENS
    if len(header) < 24 or not header.startswith(b"\x89PNG"):
        return _MAX_IMAGE_TOKENS
    width, height = struct.unpack(">II", header[16:24])
    return int(min(width * height // _PIXELS_PER_TOKEN + 1, _MAX_IMAGE_TOKENS))


def rewritten(content: Any, text: str, text_type: str) -> Any:
    """`text` in the shape of `content`, with its cache marker."""
    if not isinstance(content, list):
        return text
    first = next((part for part in content if part.get("type") in TEXT_TYPES), {"type": text_type})
    markers = [part["cache_control"] for part in content if part.get("cache_control")]
    return [{**first, "text": text, **({"cache_control": markers[-1]} if markers else {})}]


def without(mapping: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in mapping.items() if name != key}


def part_types(message: dict[str, Any]) -> list[Any]:
    content = message.get("content")
    parts = content if isinstance(content, list) else ()
    return [part.get("type") if isinstance(part, dict) else None for part in parts]
