"""`ctxjev-mcp`: the tools, served over stdio."""

import argparse
import asyncio
import gc
import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_type_hints

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from ctxjev_core import CtxjevError
from ctxjev_core.archive import tool as recall_tool
from ctxjev_core.jev import is_configured
from ctxjev_mcp.project import Project
from ctxjev_mcp.recall import Recall
from ctxjev_mcp.schemas import RecallReply, Reply, encodable
from ctxjev_mcp.tools import Tools

_PROBLEMS_SHOWN = 5
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Tool:
    """A method of `Tools`, described by its docstring and its types.

    The SDK's own wrapper ignores unknown arguments, so a misspelt threshold would pass unnoticed.
    """

    def __init__(self, method: Callable[[Any], Any], *, writes: bool = False, online: bool) -> None:
        self._method = method
        self._arguments, reply = get_type_hints(method).values()
        self.listing = types.Tool(
            name=method.__name__,
            description=" ".join(str(method.__doc__).split()),
            input_schema=self._arguments.model_json_schema(),
            output_schema=reply.model_json_schema(mode="serialization"),
            annotations=_hints(writes=writes, online=online),
        )

    def call(self, given: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            arguments = self._arguments.model_validate(given.arguments or {})
        except ValidationError as error:
            problems = error.errors()[:_PROBLEMS_SHOWN]
            named = (f"{'.'.join(map(str, p['loc'])):.80}: {p['msg']}" for p in problems)
            return _failure(f"invalid arguments: {'; '.join(named)}")
        return _result(self._method(arguments))


class _RecallTool:
    """The core defines this one, and checks its arguments."""

    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self.listing = types.Tool(
            name="recall",
            description=recall_tool.DESCRIPTION,
            input_schema=recall_tool.schema() | {"additionalProperties": False},
            output_schema=RecallReply.model_json_schema(mode="serialization"),
            annotations=_hints(writes=False, online=False),
            # Notes tell the model to call it, so Claude Code must not hide it behind a search.
            _meta={"anthropic/alwaysLoad": True},
        )

    def call(self, given: types.CallToolRequestParams) -> types.CallToolResult:
        found = self._recall.look_up(given.arguments or {}, given.meta or {})
        if isinstance(found, str):
            return _result(RecallReply(text=found))
        image = types.ImageContent(type="image", data=found.base64, mime_type=found.media_type)
        return _result(RecallReply(text="This cut is an image."), image)


def _hints(*, writes: bool, online: bool) -> types.ToolAnnotations:
    return types.ToolAnnotations(
        read_only_hint=not writes,
        destructive_hint=False,
        idempotent_hint=not writes,
        open_world_hint=online,
    )


def _answered(tool: _Tool | _RecallTool, call: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        return tool.call(call)
    except CtxjevError as error:
        return _failure(str(error))
    except Exception as error:
        logging.exception("%s failed", tool.listing.name)
        return _failure(f"ctxjev failed with {type(error).__name__}; see the server's stderr")


def _result(reply: Reply, *images: types.ImageContent) -> types.CallToolResult:
    fields = reply.model_dump(by_alias=True, exclude_defaults=True)
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[_text(text), *images], structured_content=fields)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=encodable(text))


def _failure(cause: str) -> types.CallToolResult:
    return types.CallToolResult(content=[_text(" ".join(cause.split()))], is_error=True)


def build_server(folder: Path, *, jev_for_files: bool = False) -> Server[Any]:
    tools = Tools(Project(folder), jev_for_files=jev_for_files)
    online = is_configured()  # without a key or an address, a call that asks for Jev fails
    every: tuple[_Tool | _RecallTool, ...] = (
        _Tool(tools.score_relevance, online=online),
        _Tool(tools.prune_history, online=online),
        _Tool(tools.analyze_transcript, online=online and jev_for_files),
        _Tool(tools.compact_transcript, online=online and jev_for_files, writes=True),
        _RecallTool(tools.recall),
    )
    offered = {tool.listing.name: tool for tool in every}

    async def list_tools(_context: object, _page: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listing for tool in offered.values()])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in offered:
            cause = f"there is no tool {call.name!r:.80}; try {', '.join(offered)}"
            raise MCPError(types.INVALID_PARAMS, cause)
        # In a thread, so that pings and other calls are answered during a long one.
        return await asyncio.to_thread(_answered, offered[call.name], call)

    return Server(
        "ctxjev", version=version("ctxjev-mcp"), on_list_tools=list_tools, on_call_tool=call_tool
    )


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="ctxjev-mcp", description="Serve ctxjev's tools to an MCP client, over stdio."
    )
    parser.add_argument("--version", action="version", version=version("ctxjev-mcp"))
    parser.add_argument(
        "--project",
        type=Path,
        default=Path(),
        metavar="FOLDER",
        help="the folder whose transcripts and sessions it may read (default: the working folder)",
    )
    parser.add_argument(
        "--allow-jev-for-files",
        action="store_true",
        help="let a call send masked excerpts of a transcript file to Jev",
    )
    options = parser.parse_args()
    if not os.path.isdir(options.project):  # noqa: PTH112 (never raises)
        parser.error(f"{str(options.project)!r} is not a folder")
    # At the usual pace, the collector takes a quarter of the time of a call on a long log.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(KeyboardInterrupt):
        asyncio.run(
            _serve(build_server(options.project, jev_for_files=options.allow_jev_for_files))
        )
