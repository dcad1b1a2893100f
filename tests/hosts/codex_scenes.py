"""Things that an agent does in Codex."""

import json
import time

from tests.hosts import responses_server
from tests.hosts.responses_server import output_of
from tests.plugin.sources import module

# Codex runs a plugin's hooks only once the user has accepted them at a prompt.
TRUSTED = ["--dangerously-bypass-hook-trust"]
COMPACTING = [*TRUSTED, "--config", "model_auto_compact_token_limit=30000"]


def look(codex, finding):
    return [codex.shell(f"cat {codex.write('run.log', finding)}")]


def fill_until_compacted(codex):
    """Replies that read one file after another, until there has been one more summary."""
    summaries = len(codex.api.summaries)

    def reply(_):
        if len(codex.api.summaries) > summaries:
            return ["Done."]
        codex.api.script.append(reply)
        number = len(codex.api.turns)
        return [codex.shell(f"cat {codex.write(f'{number}.py', module(number))}")]

    return reply


def ask_codex(codex, tool, *options, **arguments):
    """Codex does not wait for a plugin's server to start, so the model looks until it is there."""
    name = f"mcp__ctxjev__{tool}"
    if codex.has_direct_tools:
        asked = responses_server.call(tool, "mcp__ctxjev", **arguments)
    else:
        source = f"text((await tools.{name}({json.dumps(arguments)})).structuredContent)"
        asked = responses_server.script(source)

    def looking(number):
        if not codex.has_direct_tools:
            return responses_server.script("text(ALL_TOOLS.map(tool => tool.name))")
        search = {"type": "tool_search_call", "execution": "client", "call_id": f"search_{number}"}
        return search | {"arguments": {"query": tool}}

    def once_listed(request):
        found = [item for item in request.body["input"] if item["type"].endswith("_output")]
        if tool in json.dumps(found):
            return [asked]
        assert len(found) < 100
        codex.api.script.append(once_listed)
        time.sleep(0.3)
        return [looking(len(found))]

    codex.say("Ask.", once_listed, options=["--sandbox=read-only", *options])
    return output_of(codex.api.turns[-1], asked)
