"""For frameworks with message classes of their own.

Each message is shown to the compactor as one Anthropic message, whose blocks say under `AT` which
part they stand for. Only the changes are carried back, so all else survives as it was.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ctxjev_core._history.steps import Message, Replacements, replace_messages

T = TypeVar("T")
Block = dict[str, Any]

AT = "at"
GRANTED = "ctxjev_granted"
"""Where a response that calls the recall tool carries its scope."""


def message(role: str, blocks: Sequence[Block]) -> Message:
    return {"role": role, "content": [{**block, AT: at} for at, block in enumerate(blocks)]}


def text(words: str) -> Block:
    return {"type": "text", "text": words}


def tool_use(call_id: str, name: str, arguments: Any) -> Block:
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def tool_result(call_id: str, content: Any, failed: bool) -> Block:
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": failed}


def opaque(content: Any = "", *, hosted: bool = False) -> Block:
    """A part that only counts. A provider's own tool also keeps its whole round as it is."""
    return {"type": "server_tool_use" if hosted else "opaque", "content": content}


def new_output(result: Block) -> str:
    content = result["content"]
    return content if isinstance(content, str) else str(content[0]["text"])


def is_openai_reasoning(part_id: object) -> bool:
    """Such a part is valid only with all that followed it, and their ids only with it."""
    return str(part_id).startswith("rs_")


def carried_back(
    originals: Sequence[T], changes: Replacements, rebuild: Callable[[T, dict[int, Block]], T]
) -> list[T]:
    """`rebuild` is given a changed message and its surviving blocks by their place."""
    rebuilt: dict[int, Any] = {
        index: new and rebuild(originals[index], {block[AT]: block for block in new["content"]})
        for index, new in changes.items()
    }
    return replace_messages(originals, rebuilt)
