"""`compact_transcript`: `compact_messages` for a history that was read from a file."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ctxjev_core._jobs.compact import compact_messages
from ctxjev_core._jobs.compact_result import CompactResult
from ctxjev_core.archive import archive_for
from ctxjev_core.archive.sessions import adopt
from ctxjev_core.transcripts import Transcript

_NO_CALLS = "this history has no tool calls, so there was no tool traffic to cut"


def compact_transcript(
    transcript: Transcript, goal: str | None = None, *, model: str | None = None, **options: Any
) -> CompactResult:
    """Takes the options of `compact_messages`. The goal and the model default to the file's."""
    result = compact_messages(
        transcript.messages, goal or transcript.goal, model=model or transcript.model, **options
    )
    if result.replacements and options.get("archive") is not None:
        adopt(archive_for(options["archive"]), transcript)
    has_calls = any(decision.role == "tool" for decision in result.decisions)
    if has_calls or result.replacements or result.notices:
        return result
    return replace(result, notices=(_NO_CALLS,))
