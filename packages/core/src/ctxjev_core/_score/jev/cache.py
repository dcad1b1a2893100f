"""Jev's earlier answers, under hashes of what was asked. It holds no text."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from ctxjev_core._score.jev.questionnaire import Json, Questionnaire, encode
from ctxjev_core._score.jev.settings import Settings
from ctxjev_core.files import expanded, write_private

_MOST_ON_DISK = 20_000
_MOST_IN_MEMORY = 5_000
# A name such as jev-latest moves on to newer models.
_LIFETIME_SECONDS = 7 * 24 * 3600

_Rows = dict[str, list[float]]
"""The time of asking, then the answers. The most recently used row is the last."""


def default_cache_path() -> Path:
    """`ctxjev/score-cache.json` in the XDG cache folder."""
    return expanded(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "ctxjev" / "score-cache.json"


def cache_keys(questionnaire: Questionnaire, context: Json, settings: Settings) -> dict[str, str]:
    """By subject, a hash of all that bears on its answers."""
    shared = sha256(
        encode([settings.url, settings.model, questionnaire.questions, context])
    ).digest()
    return {
        key: sha256(shared + encode(record)).hexdigest() for key, record in questionnaire.subjects
    }


class ScoreCache:
    """In a file if given one, and otherwise in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._rows: _Rows = {}
        self._lock = threading.Lock()

    def get(self, keys: Iterable[str], size: int) -> dict[str, list[float]]:
        """The rows of `size` answers that are known."""
        with self._lock:
            rows = self._current()
        return {key: rows[key][1:] for key in keys if len(rows.get(key, ())) == size + 1}

    def put(self, answers: Mapping[str, list[float]]) -> None:
        with self._lock:
            # Read again, to keep what another process has stored meanwhile.
            rows, now = self._current(), int(time.time())
            for key, values in answers.items():
                known = rows.pop(key, None)
                rows[key] = known if known and known[1:] == values else [now, *values]
            if self._path:
                write_private(self._path, encode(dict(list(rows.items())[-_MOST_ON_DISK:])))
            else:
                self._rows = dict(list(rows.items())[-_MOST_IN_MEMORY:])

    def _current(self) -> _Rows:
        now = time.time()
        rows = _read(self._path) if self._path else self._rows
        return {key: row for key, row in rows.items() if now - _LIFETIME_SECONDS < row[0] <= now}


def _read(path: Path) -> _Rows:
    """A file or a row that is not as it was written counts as absent."""
    try:
        rows = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return {k: row for k, row in rows.items() if _is_row(row)} if isinstance(rows, dict) else {}


def _is_row(row: Any) -> bool:
    if not (isinstance(row, list) and row and all(type(value) in (int, float) for value in row)):
        return False
    return all(0 <= value <= 1 for value in row[1:])
