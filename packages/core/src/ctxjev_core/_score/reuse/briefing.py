"""The latest requests, plans, remarks and reports, which say what is to be done in which file."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from ctxjev_core._score.reuse.words import words_in

_TEXT_CHARS = 30_000
_REMARK_CHARS = 1500
# How many of the latest mentions of a file are read, and how far to either side.
_MENTIONS, _BEFORE_CHARS, _AFTER_CHARS = 8, 100, 700


@dataclass
class Briefing:
    """Its lists are filled, oldest first, before anything is asked of it."""

    requests: list[str] = field(default_factory=list)
    plans: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """The assistant's own words."""
    reports: list[str] = field(default_factory=list)
    """What subagents answered."""

    @cached_property
    def orders(self) -> str:
        return _joined(self.requests[-2:] + self.plans[-1:])

    @property
    def latest_remarks(self) -> str:
        return _joined(self.remarks[-2:])[-_REMARK_CHARS:]

    @cached_property
    def _latest(self) -> str:
        return _joined(self.requests[-3:] + self.plans[-8:] + self.remarks[-3:] + self.reports[-2:])

    def words_near(self, file_name: str) -> set[bytes]:
        """The words around its mentions of a file, which tend to name the places to change."""
        pieces = self._latest.rsplit(file_name, _MENTIONS) if file_name else []
        near = (f"{a[-_BEFORE_CHARS:]} {b[:_AFTER_CHARS]}" for a, b in zip(pieces, pieces[1:]))
        return words_in(" ".join(near))


def _joined(texts: list[str]) -> str:
    return "\n".join(text[:_TEXT_CHARS] for text in texts)
