"""The recall tool: its definition, and the answer to a call."""

from __future__ import annotations

import copy
import json
from collections.abc import Collection
from typing import Any, Union

from ctxjev_core import _formats
from ctxjev_core._formats.table import FORMATS
from ctxjev_core._history.steps import Image, Message
from ctxjev_core.archive import Archive
from ctxjev_core.errors import CtxjevError, FormatError, OptionError, RecallError

Answer = Union[str, Image]

NAME = "ctxjev_recall"
DESCRIPTION = (
    "Fetch the exact original of something that a [ctxjev: ...] note says was shortened or "
    "removed. Use this rather than guessing, or running a tool again."
)
_PARAMETERS = {
    "id": {"type": "string", "description": "The id in the note: c and 18 digits."},
    "grep": {"type": "string", "description": "Only the lines that hold this text."},
    "lines": {"type": "string", "description": "Only this range of lines, such as 10:40."},
    "page": {"type": "integer", "description": "Which page of a long answer, from 1."},
}


def schema() -> dict[str, Any]:
    return {"type": "object", "properties": copy.deepcopy(_PARAMETERS), "required": ["id"]}


def definition(shape: str) -> dict[str, Any]:
    shapes = {each.shape: each for each in FORMATS.values() if each.shape}
    if shape not in shapes:
        raise OptionError(f"shape must be one of {', '.join(shapes)}, not {shape!r}")
    return shapes[shape].tool_definition(NAME, DESCRIPTION, schema())


def is_definition(tool: Any) -> bool:
    return isinstance(tool, dict) and (tool.get("function") or tool).get("name") == NAME


def answer(archive: Archive | None, allowed: Collection[str], arguments: Any) -> Answer:
    """What to tell the model. Its mistakes are answered too, so that the loop goes on."""
    try:
        cut_id, options = _parsed(arguments)
        if archive is None or cut_id not in allowed:
            raise RecallError(f"no ctxjev note in this conversation has the id {cut_id[:60]!r}")
        return archive.image(cut_id) or archive.page(cut_id, **options)
    except CtxjevError as error:
        return f"Error: {error}"


def _parsed(arguments: Any) -> tuple[str, dict[str, Any]]:
    try:
        given = json.loads(arguments) if isinstance(arguments, str) else arguments
        options = {name: given[name] for name in _PARAMETERS if given.get(name) not in (None, "")}
    except (AttributeError, RecursionError, ValueError):
        raise OptionError("the arguments must be a JSON object") from None
    for name, value in options.items():
        if type(value) is not (int if name == "page" else str):
            raise OptionError(f"{name} must be of type {_PARAMETERS[name]['type']}")
    return options.pop("id", "").strip(), options


def anthropic_content(found: Answer) -> Any:
    return found if isinstance(found, str) else [found.anthropic_block()]


def result_for(call: Any, archive: Archive | None, allowed: Collection[str]) -> Message:
    """The result that answers a provider's tool call, in the same provider's shape."""
    call = _formats.plain(call)
    try:
        for each in FORMATS.values() if isinstance(call, dict) else ():
            if (arguments := each.arguments_of(call)) is not None:
                return each.tool_result(call, answer(archive, allowed, arguments))
    except KeyError as error:
        raise FormatError(f"the {call.get('type')} call has no {error}") from None
    raise FormatError("expected a tool_use block, a Chat tool call or a function_call item")
