"""Talks to the installed `ctxjev-mcp` over stdio, with the SDK's own client."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

import mcp
from anyio.from_thread import start_blocking_portal
from mcp.client.stdio import get_default_environment

COMMAND = str(Path(sys.executable).with_name("ctxjev-mcp"))


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def result(self, name, /, **arguments):
        return self._portal.call(self._client.call_tool, name, arguments)

    def reply(self, name, /, **arguments):
        """The client checks it against the tool's output schema."""
        result = self.result(name, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, name, /, **arguments):
        result = self.result(name, **arguments)
        assert result.is_error
        assert "\n" not in result.content[0].text
        return result.content[0].text


def environment(home):
    """What a client passes on. Windows finds home by USERPROFILE, and needs SYSTEMROOT."""
    return get_default_environment() | dict.fromkeys(("HOME", "USERPROFILE"), str(home))


@contextmanager
def serving(home, folder, *flags, **variables):
    command = mcp.StdioServerParameters(
        command=COMMAND, args=list(flags), cwd=folder, env=environment(home) | variables
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(command)) as client,
    ):
        yield Session(portal, client)
