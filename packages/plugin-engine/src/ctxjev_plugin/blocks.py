"""Reading content blocks, as the Messages API spells them."""

from __future__ import annotations

from collections.abc import Iterable

from ctxjev_plugin.event import Json

THINKING = ("thinking", "redacted_thinking")


def of_type(blocks: Iterable[Json], *kinds: str) -> list[Json]:
    return [block for block in blocks if block["type"] in kinds]


def blocks_of(messages: list[Json], kind: str) -> list[Json]:
    return of_type((block for message in messages for block in message["content"]), kind)


def text_of(block: Json) -> str:
    content = block.get("content") or block.get("text") or ""
    return content if isinstance(content, str) else "\n".join(map(text_of, content))


def call_id_of(block: Json) -> str:
    return str(block.get("tool_use_id") or block.get("id") or "")


def fits_a_row(block: Json) -> bool:
    """Whether a row that is built from text and calls can hold it."""
    if block["type"] == "tool_result" and isinstance(block.get("content"), list):
        return all(part["type"] == "text" for part in block["content"])
    return block["type"] in ("text", "tool_use", "tool_result")
