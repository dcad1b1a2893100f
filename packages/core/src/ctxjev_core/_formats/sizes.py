"""The size of content in tokens. It does not depend on which format the content is read as."""

from __future__ import annotations

import base64
import re
from typing import Any

from ctxjev_core._formats.images import (
    UNKNOWN_SIZE_TOKENS,
    image_tokens,
    inline_image,
    is_image,
    kind_of,
)
from ctxjev_core._formats.markers import unmarked
from ctxjev_core._support.text import to_json
from ctxjev_core._support.tokens import CountTokens

MESSAGE_TOKENS = 3

# Sealed thinking is billed as the text that it hides. These ratios are fitted on real sessions.
_SEALED_CHARS_PER_TOKEN = {
    "encrypted_content": 6, "reasoningEncryptedContent": 6, "signature": 5, "thoughtSignature": 5,
    "thought_signature": 5, "data": 5, "redactedContent": 5, "redactedData": 5,
}  # fmt: skip
_THOUGHT_KEYS = ("thinking", "text", "summary", "reasoning", "reasoning_content")
# Files and sound are billed by what they hold, which is far less than their characters.
_FILE_CHARS_PER_TOKEN = 30
_FILE_TYPES = ("document", "file", "input_file")
_UNSEEN_FILE_TOKENS = 3000
"""A guess, of about one page, for a file that the request only points at."""
_PAYLOAD_KEYS = ("data", "file_data", "bytes", "base64", "images", "audio")
_UNCOUNTED_KEYS = ("type", "id", "cache_control", "prompt_cache_breakpoint", "cachePoint")
_BASE64 = re.compile(r"[\w+/-]{64}", re.ASCII)


def part_tokens(value: Any, count: CountTokens, key: str = "text") -> int:
    """The size of any content, known or not. `key` is the field that holds it."""
    if isinstance(value, str):
        return count(value) if key in ("text", "content") else _string_tokens(value, count, key)
    if isinstance(value, list):
        return sum(part_tokens(item, count, key) for item in value)
    if isinstance(value, (bytes, bytearray)):
        return _payload_tokens(base64.b64encode(value).decode())
    if not isinstance(value, dict):
        return 0
    if value.get("type") != "text" and is_image(value):
        image = inline_image(value)
        return image_tokens(image.base64) if image else UNKNOWN_SIZE_TOKENS
    if value.get("type") == "image_generation_call":
        return image_tokens(str(value.get("result"))) + count(value.get("revised_prompt") or "")
    counted = ((name, item) for name, item in value.items() if name not in _UNCOUNTED_KEYS)
    tokens = sum(part_tokens(item, count, name) for name, item in counted)
    return tokens + _UNSEEN_FILE_TOKENS * _points_at_file(value)


def _string_tokens(value: str, count: CountTokens, key: str) -> int:
    if value.startswith("data:") and ";base64," in value[:100]:
        return _payload_tokens(value.partition(",")[2])
    if key in _PAYLOAD_KEYS and _BASE64.match(value):
        return _payload_tokens(value)
    if key != "data" and key in _SEALED_CHARS_PER_TOKEN:
        return len(value) // _SEALED_CHARS_PER_TOKEN[key]
    return count(value)


def _payload_tokens(encoded: str) -> int:
    return image_tokens(encoded) if kind_of(encoded) else len(encoded) // _FILE_CHARS_PER_TOKEN


def _points_at_file(part: dict[str, Any]) -> bool:
    if part.get("type") not in _FILE_TYPES:
        return bool(part.get("fileData"))
    source = part.get("source") or part.get("file") or part
    return isinstance(source, dict) and any(map(source.get, ("file_id", "file_url", "url")))


def tool_tokens(tools: list[Any], count: CountTokens) -> int:
    """A deferred tool is not in the model's context until it is searched for."""
    loaded = [tool for tool in tools if not (isinstance(tool, dict) and tool.get("defer_loading"))]
    return count(to_json(unmarked(loaded))) if loaded else 0


def thought_of(value: Any, key: str = "text") -> tuple[list[str], int]:
    """The readable texts of some thinking, and the tokens that its seals stand for."""
    if isinstance(value, (str, bytes)):
        if key in _SEALED_CHARS_PER_TOKEN:
            return [], -(-len(value) // _SEALED_CHARS_PER_TOKEN[key])
        return [value] if value and key in _THOUGHT_KEYS and isinstance(value, str) else [], 0
    if isinstance(value, dict):
        found = [thought_of(item, name) for name, item in value.items()]
    else:
        found = [thought_of(item, key) for item in value] if isinstance(value, list) else []
    return [text for texts, _ in found for text in texts], sum(sealed for _, sealed in found)
