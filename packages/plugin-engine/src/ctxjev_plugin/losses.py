"""Keeps track of what a conversation has lost, so that the recall tool can search it."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ctxjev_core.archive import Archive, sessions
from ctxjev_core.errors import CtxjevError
from ctxjev_core.files import claude_home
from ctxjev_plugin.event import Event, Json
from ctxjev_plugin.state import Losses, Run

if TYPE_CHECKING:
    from ctxjev_core.transcripts import Transcript

_ARCHIVED = "ctxjev has archived the conversation before the summary."
_HINT = "To find anything from before the summary, give ctxjev's recall tool a query."


def remember(event: Event, messages: list[Json]) -> list[str]:
    """Saves and returns the scope of `messages`, which the event's `api` is or has become."""
    known = event.session.losses(event.agent_id)
    summarized = known.summarized if known else _inherited(event)
    losses = Losses(summarized, sessions.session_scope(messages, summarized))
    event.session.save_losses(losses, event.agent_id)
    return losses.scope


def _inherited(event: Event) -> str:
    """The summary that a fork or a copy began with."""
    if (found := sessions.summarized_in(event.request["api"])) or event.agent_id:
        return found
    logs = (claude_home() / "projects").glob(f"*/{glob.escape(event.request['session_id'])}.jsonl")
    return next(map(sessions.summarized_in_file, logs), "")


def put_away(event: Event, log: Transcript) -> None:
    """Archives the history that Claude Code is about to summarize."""
    earlier = _summarized(event) or sessions.summarized_in_log(log)
    listing = sessions.put_away(event.state.archive, log.messages, earlier)
    event.session.save_losses(Losses(listing, sessions.session_scope([], listing)), event.agent_id)


def summary_lines(event: Event, *, recallable: bool) -> str:
    """What follows each compaction once there has been a summary. A fork inherits only this."""
    if not (listing := _summarized(event)):
        return ""
    return _lines(listing) if recallable else f"{_ARCHIVED}\n{sessions.summary_note(listing)}"


def put_away_for_codex(messages: list[Json]) -> str:
    """Archives a summarized history where the MCP server reads, and returns the digest's lines.

    Not among the Claude Code plugin's cuts, whose sweep reads no rollout.
    """
    return _lines(sessions.put_away(Archive(), messages, sessions.summarized_in(messages)))


@contextmanager
def noting_failure(run: Run) -> Iterator[None]:
    """The digest is still of use if the history cannot be archived."""
    try:
        yield
    except CtxjevError as error:
        run.notices.append(f"What the summary replaced cannot be searched: {error}")


def _lines(listing: str) -> str:
    return f"{_HINT}\n{sessions.summary_note(listing)}"


def _summarized(event: Event) -> str:
    losses = event.session.losses(event.agent_id)
    return losses.summarized if losses else ""
