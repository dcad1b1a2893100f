"""Cuts that a request went out without, because the archive was down."""

from __future__ import annotations

import threading
from collections.abc import Iterable

from ctxjev_core._history.cuts import Cut
from ctxjev_core.archive import Archive


class Outbox:
    """They wait for the next write, since their lists lead to all that went before them too."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._waiting: dict[str, Cut] = {}
        self._lock = threading.Lock()

    def hold(self, cuts: Iterable[Cut]) -> None:
        """Past the limit the largest are given up, which keeps the lists."""
        with self._lock:
            held, self._waiting, room = [*self._waiting.values(), *cuts], {}, self._max_bytes
            for cut in sorted(held, key=lambda cut: len(cut.content)):
                if (room := room - len(cut.content)) >= 0:
                    self._waiting[cut.id] = cut

    def store(self, archive: Archive, cuts: Iterable[Cut]) -> None:
        """Stores these together with all that wait."""
        with self._lock:
            waiting = dict(self._waiting)
        archive.store([*waiting.values(), *cuts])
        with self._lock:
            self._waiting = {key: cut for key, cut in self._waiting.items() if key not in waiting}
