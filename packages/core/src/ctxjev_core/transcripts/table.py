"""The hosts whose session logs can be read. A new one is a module and a line here."""

from __future__ import annotations

from ctxjev_core.transcripts.claude_code import ClaudeCodeLog
from ctxjev_core.transcripts.codex import CodexRollout
from ctxjev_core.transcripts.log import SessionLog

LOGS: tuple[type[SessionLog], ...] = (ClaudeCodeLog, CodexRollout)
