"""What the page shows. Its scripts read these keys."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ctxjev_cli.reports.totals import Total
from ctxjev_core.transcripts import Transcript

Passages = Sequence[tuple[str, str, str]]
"""The part, the fate and the text of each."""


class Status(TypedDict):
    """What can become of an entry. Each has a colour, a lane in the chart and a filter."""

    name: str
    label: str
    meaning: str


class Recall(TypedDict):
    what: str
    command: str


class Row(TypedDict):
    id: str
    kind: str
    files: str
    """The names of the files that it is about, which go before the subject."""
    subject: str
    path: str | None
    status: str
    reason: str
    score: float | None
    before: int
    after: int
    passages: Passages
    recalls: list[Recall]


class Contents(TypedDict):
    title: str
    before: int
    after: int
    warning: str
    goal: str
    remarks: list[str]
    statuses: list[Status]
    has_scores: bool
    largest_cut: Recall | None
    tools: list[Total]
    files: list[Total]
    entries: list[Row]


def title(command: str, transcript: Transcript) -> str:
    return f"ctxjev {command} {transcript.path.name if transcript.path else '-'}"


def originals(passages: Passages) -> dict[str, str]:
    """Each part of an entry, as it was."""
    pieces: dict[str, list[str]] = {}
    for part, fate, text in passages:
        if fate != "added":
            pieces.setdefault(part, []).append(text)
    return {part: "".join(texts) for part, texts in pieces.items()}
