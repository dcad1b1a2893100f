"""The entries and the goal of a Claude Code session log, from its text."""

from __future__ import annotations

import io
import re

from ctxjev_core import _formats
from ctxjev_core._history.steps import Entry, Text
from ctxjev_core._jobs.analyze import messages_to_entries
from ctxjev_core._understand.speech import default_goal
from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts import Transcript, load_transcript
from ctxjev_core.transcripts.claude_code import ClaudeCodeLog

_SET_GOAL = re.compile(
    r"(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?ctxjev:set-goal</command-name>"
    r"\s*(?:<command-message>[^<]*</command-message>\s*)?<command-args>(.*?)</command-args>",
    re.DOTALL,
)


def parse_claude_code_transcript(jsonl: str) -> list[Entry]:
    """The entries that are still in the session's context."""
    return messages_to_entries(_log(jsonl).messages)


def resolve_claude_code_goal(jsonl: str) -> str | None:
    """The latest `/ctxjev:set-goal`, or else the first request plus the latest instruction."""
    history = _formats.read(_log(jsonl).messages, count_tokens=len)
    for step in reversed(history.steps):
        found = isinstance(step, Text) and step.role == "user" and _SET_GOAL.match(step.text)
        if found and found[1].strip():
            return found[1].strip()
    return default_goal(history) or None


def _log(jsonl: str) -> Transcript:
    if not isinstance(jsonl, str):
        raise FormatError(f"expected the text of a session log, not {type(jsonl).__name__}")
    transcript = load_transcript(io.BytesIO(jsonl.encode("utf-8", "surrogatepass")))
    if not isinstance(transcript, ClaudeCodeLog):
        raise FormatError("this is not a Claude Code session log")
    return transcript
