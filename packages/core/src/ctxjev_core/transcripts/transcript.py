"""A history as it was saved: a JSON document, or a host's session log."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ctxjev_core._formats import with_replacements
from ctxjev_core._history.steps import Replacements
from ctxjev_core.errors import FormatError

Record = dict[str, Any]


@dataclass(frozen=True)
class Copy:
    """A transcript with its changes applied, ready to be saved."""

    data: bytes
    path: Path | None = None
    """For a session log, the place beside the original where its host will find it."""
    session_id: str | None = None


@dataclass(eq=False)
class Transcript:
    messages: Any
    """What is still in context, to pass to `compact_messages`: a list, or a request body."""
    path: Path | None = None
    model: str | None = None
    goal: str | None = None
    """The goal that the file itself states, if it does."""
    notices: list[str] = field(default_factory=list)
    """What the user should be told about how it was read."""

    host: ClassVar[str | None] = None
    """The program whose session log this is."""

    def before_compaction(self) -> Transcript | None:
        """The log as it stood just before its host last compacted it, if it ever did."""
        return None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        """The file that results from a result's `replacements`, if it is to be saved at `out`."""
        return Copy(json_bytes(with_replacements(self.messages, replacements), indent=2))

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str] | None:
        return None


class MessageLines(Transcript):
    """Messages saved one to a line."""

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        return Copy(b"".join(map(json_bytes, with_replacements(self.messages, replacements))))


class SessionLog(Transcript, ABC):
    """A host's log, of whose records only some are still in context."""

    def __init__(self, records: list[Record], path: Path | None) -> None:
        super().__init__([], path)
        try:
            self._read(records)
        except (AttributeError, KeyError, TypeError) as error:
            raise FormatError(f"a record of this {self.host} log is malformed") from error

    @abstractmethod
    def _read(self, records: list[Record]) -> None: ...


def json_bytes(value: Any, indent: int | None = None) -> bytes:
    """One JSON value and a newline, in UTF-8, which has no room for half a surrogate pair."""
    separators = None if indent else (",", ":")
    try:
        text = json.dumps(value, ensure_ascii=False, indent=indent, separators=separators)
    except RecursionError:
        raise FormatError("the JSON is nested too deeply") from None
    return text.encode("utf-8", "backslashreplace") + b"\n"
