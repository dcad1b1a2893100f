"""The recall tool: the one definition and the one answer that every front end uses."""

from __future__ import annotations

import copy
import json
from typing import Any, Union

from ctxjev_core._history.cuts import CUT_ID, RECALL_TOOL, is_recall_tool
from ctxjev_core._history.steps import Image, Message
from ctxjev_core.archive.archive import Archive, check_id, image_of
from ctxjev_core.archive.pages import page_of, page_of_cut
from ctxjev_core.archive.scope import Scope, leads_to, scope_of
from ctxjev_core.archive.search.results import search
from ctxjev_core.errors import CtxjevError, FormatError, OptionError, RecallError, StorageError

__all__ = [
    "DESCRIPTION", "NAME", "Answer", "Scope", "answer", "anthropic_content", "definition",
    "is_declared", "is_recall_tool", "is_search", "look_up", "result_for", "schema", "scope_of",
    "search",
]  # fmt: skip

Answer = Union[str, Image]

NAME = RECALL_TOOL
DESCRIPTION = (
    "Get back, exactly, what compaction removed from this conversation. Give the id from a "
    "[ctxjev: ...] note, or a query to search all that was removed. Use this rather than "
    "guessing, or running a tool again."
)
_PARAMETERS = {
    "id": {"type": "string", "description": "The id in a note: c and 18 digits."},
    "query": {"type": "string", "description": "With no id: a name, a path, a line or some words."},
    "grep": {"type": "string", "description": "With an id: only the lines that hold this text."},
    "lines": {"type": "string", "description": "With an id: only this range, such as 10:40."},
    "page": {"type": "integer", "description": "Which page of a long answer, from 1."},
}


def schema() -> dict[str, Any]:
    """The JSON Schema of the arguments."""
    return {"type": "object", "properties": copy.deepcopy(_PARAMETERS)}


def answer(
    archive: Archive | None, scope: Scope, arguments: Any, max_tokens: int | None = None
) -> Answer:
    """What to tell the model. Its mistakes are answered too, so that the loop goes on.

    scope: `scope_of` the history that the model was sent.
    arguments: the call's, as an object or as JSON.
    max_tokens: the most that a text may take. Pages stay the same for as long as this does.
    """
    try:
        return look_up(archive, scope, arguments, max_tokens)
    except CtxjevError as error:
        return f"Error: {error}"


def look_up(
    archive: Archive | None,
    scope: Scope,
    arguments: Any,
    max_tokens: int | None = None,
    *,
    any_id: bool = False,
) -> Answer:
    """As `answer`, but a failure is raised. Its message is fit for the model.

    any_id: whether an id outside the scope is answered, as it is in one user's own archive.
    """
    given = _parsed(arguments)
    cut_id, query, page = given["id"], given["query"], given.get("page", 1)
    if archive is None:
        raise RecallError("no ctxjev note in this conversation leads anywhere: nothing is archived")
    try:
        if cut_id:
            check_id(cut_id)
            # A search takes the cut's call from the scope, so it cannot do without.
            if not ((any_id and not query) or leads_to(archive, scope, cut_id)):
                raise RecallError(f"no ctxjev note in this conversation has the id {cut_id!r}")
        if query:
            return page_of(str(search(archive, scope, query, cut_id)), page, max_tokens)
        content = _content(archive, cut_id)
    except StorageError as error:
        import logging

        logging.getLogger("ctxjev").warning("a recall failed: %s", error)
        raise StorageError("the archive cannot be read at the moment") from error
    if isinstance(content, bytes):
        return image_of(content)
    return page_of_cut(cut_id, content, given.get("grep"), given.get("lines"), page, max_tokens)


def is_search(arguments: Any) -> bool:
    """Whether `look_up` needs a scope even with `any_id`. It raises for bad arguments."""
    return bool(_parsed(arguments)["query"])


def _content(archive: Archive, cut_id: str) -> str | bytes:
    try:
        return archive.recall(cut_id)
    except RecallError as error:  # its message says where the archive is
        raise RecallError(f"there is no cut {cut_id}, or it was deleted or damaged") from error


def _parsed(arguments: Any) -> dict[str, Any]:
    try:
        items = (json.loads(arguments) if isinstance(arguments, str) else arguments).items()
    except (AttributeError, RecursionError, ValueError):
        raise OptionError("the arguments must be a JSON object") from None
    given = {name: value for name, value in items if value not in (None, "")}
    for name, value in given.items():
        if name not in _PARAMETERS:
            raise OptionError(f"there is no argument {name!r:.60}; use {', '.join(_PARAMETERS)}")
        if type(value) is not (int if name == "page" else str):
            raise OptionError(f"{name} must be of type {_PARAMETERS[name]['type']}")
    cut_id = given.get("id", "").strip()
    # Models mix the arguments up, and what they mean is plain enough.
    query = given.get("query", "" if cut_id else given.get("grep", "")).strip()
    if not cut_id and CUT_ID.fullmatch(query):
        cut_id, query = query, ""
    if not cut_id and not query:
        raise OptionError("give the id from a ctxjev note, or a query")
    return given | {"id": cut_id, "query": query}


# The formats load only where they are used, since a plugin compiles all that it imports.


def definition(shape: str) -> dict[str, Any]:
    from ctxjev_core._formats.table import FORMATS

    shapes = {each.shape: each for each in FORMATS.values() if each.shape}
    if shape not in shapes:
        raise OptionError(f"shape must be one of {', '.join(shapes)}, not {shape!r}")
    return shapes[shape].tool_definition(NAME, DESCRIPTION, schema())


def is_declared(request: Any) -> bool:
    """Whether a request body lets the model call the tool."""
    from ctxjev_core._formats import declares_tool

    return declares_tool(request, is_recall_tool)


def anthropic_content(found: Answer) -> Any:
    return found if isinstance(found, str) else [found.anthropic_block()]


def result_for(
    call: Any, archive: Archive | None, scope: Scope, max_tokens: int | None = None
) -> Message:
    """The result that answers a provider's tool call, in the same provider's shape."""
    from ctxjev_core._formats import plain
    from ctxjev_core._formats.table import FORMATS

    call = plain(call)
    try:
        for each in FORMATS.values() if isinstance(call, dict) else ():
            if (arguments := each.arguments_of(call)) is not None:
                return each.tool_result(call, answer(archive, scope, arguments, max_tokens))
    except KeyError as error:
        raise FormatError(f"the {call.get('type')} call has no {error}") from None
    raise FormatError("expected one tool call, as a provider's response holds it")
