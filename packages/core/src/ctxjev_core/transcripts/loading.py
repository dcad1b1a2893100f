"""Telling what kind of file a history is in, and reading it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts.json_text import json_bytes
from ctxjev_core.transcripts.log import SessionLog
from ctxjev_core.transcripts.records import Lines, document, has_value_lines, records_in
from ctxjev_core.transcripts.source import (
    MAX_BYTES,
    TOO_LARGE,
    Source,
    of_bytes,
    of_file,
    of_stream,
)
from ctxjev_core.transcripts.table import LOGS
from ctxjev_core.transcripts.transcript import MessageLines, Transcript

_LINES_TRIED = 2000


def load_transcript(source: str | os.PathLike[str] | BinaryIO) -> Transcript:
    """Reads a file or a binary stream, and tells its format from its content."""
    if isinstance(source, (str, os.PathLike)):
        text = of_file(Path(source), log_kind)
    else:
        text = of_stream(source, log_kind)
    if log := log_kind(text):
        return log(text, text.size)
    if text.size > MAX_BYTES:
        raise FormatError(f"the input is {TOO_LARGE}, and is not a session log")
    if not has_value_lines(text):
        return _of_document(document(text), text.path)
    lines = Lines(text, text.start, text.size, lenient=False)
    values = [value for _, value in lines]
    if log := _owner(values):
        return log(text, text.size)
    return MessageLines(values, text.path, notices=lines.notices)


def log_kind(source: Source) -> type[SessionLog] | None:
    """Told from the last lines, since all that comes before a compaction may be damaged."""
    if source.read(source.start, source.start + 64).lstrip().startswith(b"["):
        return None  # an array, whose items may well be on lines of their own
    last = islice(source.lines_backwards(source.size), _LINES_TRIED)
    # A document on one line would be parsed twice.
    apart = ((offset, line) for offset, line in last if len(line) < source.size - source.start)
    return _owner(record for _, record in records_in(apart))


def _owner(values: Iterable[Any]) -> type[SessionLog] | None:
    records = (value for value in values if isinstance(value, dict))
    return next((log for record in records for log in LOGS if log.owns(record)), None)


def _of_document(value: Any, path: Path | None) -> Transcript:
    items = value if isinstance(value, list) else [value]
    if log := _owner(items):  # as `jq --slurp` saves it
        lines = of_bytes(b"".join(map(json_bytes, items)), path)
        return log(lines, lines.size)
    goal = value.get("goal") if isinstance(value, dict) else None
    return Transcript(value, path, goal=goal if isinstance(goal, str) else None)
