"""The core's recall tool, and the conversation that a search through it belongs to."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from ctxjev_core.archive import Archive, tool
from ctxjev_core.archive.sessions import scope_of_log
from ctxjev_core.errors import RecallError
from ctxjev_core.transcripts import load_transcript
from ctxjev_core.transcripts.sessions import find_session, sessions
from ctxjev_mcp.project import Project

_RECENT_SESSIONS = 20
_TAIL_BYTES = 1 << 20
# Claude Code writes its log a moment after it makes a call.
_TRIES, _PAUSE_SECONDS = 60, 0.05


class Recall:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.latest_copy: Path | None = None
        """The last one that this server wrote."""

    def look_up(self, arguments: dict[str, Any], about_call: Mapping[str, Any]) -> tool.Answer:
        """`about_call` is the request's `_meta`."""
        scope = []
        if tool.is_search(arguments):
            scope = scope_of_log(load_transcript(self._history(about_call)))
        return tool.look_up(Archive(), scope, arguments, any_id=True)

    def _history(self, about_call: Mapping[str, Any]) -> Path:
        """The caller's own log, where the client says who is calling."""
        if thread := about_call.get("threadId"):  # Codex
            session = find_session(str(thread), self._project.folder)
            path = session.path if session else None
        elif call_id := about_call.get("claudecode/toolUseId"):
            path = self._log_of_call(str(call_id))
        else:
            copy = self.latest_copy or next((s.path for s in sessions(self._project.folder)), None)
            path = self._project.transcript(str(copy)) if copy else None
        if path is None:
            raise RecallError("this conversation has no log to search by; recall an id instead")
        return path

    def _log_of_call(self, call_id: str) -> Path | None:
        mark = f'"id":{json.dumps(call_id)}'.encode()
        for _ in range(_TRIES):
            for path in self._recent_logs():
                with suppress(OSError), path.open("rb") as file:
                    file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
                    if mark in file.read():
                        return path
            time.sleep(_PAUSE_SECONDS)
        return None

    def _recent_logs(self) -> Iterator[Path]:
        for session in islice(sessions(self._project.folder), _RECENT_SESSIONS):
            yield session.path
            yield from session.path.with_suffix("").glob("subagents/**/agent-*.jsonl")
