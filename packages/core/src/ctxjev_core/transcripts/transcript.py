"""A history as it was saved in a file."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ctxjev_core._formats import with_replacements
from ctxjev_core._history.steps import Replacements
from ctxjev_core.transcripts.json_text import json_bytes


@dataclass(frozen=True)
class Copy:
    """A transcript with its changes applied, ready to be saved."""

    data: bytes
    path: Path | None = None
    """For a session log, the place beside the original where its host will find it."""
    session_id: str | None = None


@dataclass(eq=False)
class Transcript:
    """A JSON document. Its subclasses are the other kinds of file."""

    messages: Any
    """What is still in context, to pass to `compact_messages`: a list, or a request body."""
    path: Path | None = None
    model: str | None = None
    goal: str | None = None
    """The goal that the file itself states, if it does."""
    notices: list[str] = field(default_factory=list)
    """What the user should be told about how it was read."""
    is_copy: bool = False
    """Whether what is in context began as a session that ctxjev wrote."""

    host: ClassVar[str | None] = None
    """The program whose session log this is."""

    def before_compaction(self) -> Transcript | None:
        """The log as it stood just before its host last compacted it, if it ever did."""
        return None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        """The file that results from a result's `replacements`, if it is to be saved at `out`."""
        return Copy(json_bytes(with_replacements(self.messages, replacements), indent=2))

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str] | None:
        """The command that continues from a copy."""
        return None

    def resume_hint(self, copy: Copy, saved_at: Path) -> str | None:
        """What the user has to do before that command works, if anything."""
        return None


class MessageLines(Transcript):
    """Messages saved one to a line."""

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        return Copy(b"".join(map(json_bytes, with_replacements(self.messages, replacements))))
