"""The recall tool."""

from __future__ import annotations

from ctxjev_core.archive import tool
from ctxjev_core.errors import CtxjevError
from ctxjev_plugin.event import Event, Json


def recall(event: Event) -> Json:
    request = event.request
    arguments = {name: request.get(name) for name in tool.schema()["properties"]}
    try:
        scope = _scope(event) if tool.is_search(arguments) else []
        if scope is None:
            return {"needs": "api"}
        # An id can outlive its note, as when a summary quotes it.
        found = tool.look_up(event.state.archive, scope, arguments, any_id=True)
    except CtxjevError as error:
        return {"deny": str(error)}
    return {"result": tool.anthropic_content(found)}


def _scope(event: Event) -> list[str] | None:
    """`None` for a conversation that is new to the plugin, such as a fork, until it is sent."""
    if "api" in event.request:
        from ctxjev_plugin.losses import remember

        return remember(event, event.request["api"])
    losses = event.session.losses(event.agent_id)
    return losses.scope if losses else None
