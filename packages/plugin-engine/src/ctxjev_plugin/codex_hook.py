"""Codex's one hook, which follows each of its summaries with a digest."""

from __future__ import annotations

from ctxjev_core.archive import Archive
from ctxjev_core.digest import goal_of
from ctxjev_core.transcripts import load_transcript
from ctxjev_plugin import losses
from ctxjev_plugin.event import Event, Json, handed_back
from ctxjev_plugin.excerpts import add_digest
from ctxjev_plugin.state import Run
from ctxjev_plugin.terminal import counted, one_line

_DIGEST_CHARS = 40_000


def after_codex_summary(event: Event) -> Json:
    """SessionStart(compact)."""
    log = load_transcript(event.request["transcript_path"])
    messages = (log.before_compaction() or log).messages
    if messages and messages[-1].get("role") == "assistant":
        del messages[-1]  # the summary itself
    run = Run("reported", "", goal=event.goal(goal_of(messages), None), can_recall=True)
    about_search, archive = "", None
    with losses.noting_failure(run):
        about_search, archive = losses.put_away_for_codex(messages), Archive()
    add_digest(run, event, messages, archive, _DIGEST_CHARS)
    added = f"Added {counted(len(run.kept), 'excerpt')} after the summary."
    return handed_back(one_line(" ".join([added, *run.notices]), 400), about_search, run.digest)
