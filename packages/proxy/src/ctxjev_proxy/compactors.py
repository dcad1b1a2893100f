"""A `Compactor` for each key and trigger. They only remember, so any can be dropped."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from starlette.requests import Request

from ctxjev_core import Compaction, Compactor
from ctxjev_core.archive import Archive
from ctxjev_proxy.keys import owner_of
from ctxjev_proxy.routes import Route
from ctxjev_proxy.settings import Settings

_SHARE_OF_MEMORY = 0.25
_BYTES_WHEN_EMPTY = 100_000  # it keeps system prompts and tools too

_made: ContextVar[list[Compaction]] = ContextVar("made")


class Needs(NamedTuple):
    owner: str | None
    trigger: int
    can_recall: bool
    """If not, nothing is stored, since nothing could be read back."""


@dataclass
class _Kept:
    compactor: Compactor
    size: int = 0
    recall_tokens: int | None = None
    """The room for a recall's answer in the latest request that it compacted."""


class Compactors:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._archive = Archive(settings.archive)
        self._kept: OrderedDict[Needs, _Kept] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()
        # With this, bad options and a bad archive fail now, not on the first request.
        self._recall_tokens = Compactor(
            trigger_tokens=min((self.trigger_for(r, "") for r in settings.routes), default=None),
            target_tokens=settings.target_tokens,
            archive=self._archive,
        ).recall_tokens

    def owner_of(self, request: Request) -> str | None:
        return owner_of(request) if self._settings.separates_keys else None

    def archive_of(self, owner: str | None) -> Archive:
        return Archive(self._archive, namespace=owner)

    def trigger_for(self, route: Route, model: str) -> int:
        window, chosen = route.window_of(model), self._settings.trigger_tokens
        if chosen:
            return min(chosen, _trigger_within(window, model)) if window else chosen
        largest = self._settings.largest_window
        return _trigger_within(min(window, largest) if window and largest else window, model)

    def recall_tokens_of(self, owner: str | None) -> int:
        """A call of the tool names no conversation, so its answer has to fit any of its key's."""
        with self._lock:
            known = [
                kept.recall_tokens for needs, kept in self._kept.items() if needs.owner == owner
            ]
        return min([self._recall_tokens, *filter(None, known)])

    @contextmanager
    def using(
        self, needs: Needs, request: dict[str, Any], made: list[Compaction]
    ) -> Iterator[Compactor]:
        """The compactions of `request` that happen within the block are added to `made`."""
        kept = self._kept.get(needs) or _Kept(self._new(needs))
        with self._lock:
            kept = self._kept.setdefault(needs, kept)
            self._kept.move_to_end(needs)
        reset = _made.set(made)
        try:
            yield kept.compactor
            if made and needs.can_recall:
                kept.recall_tokens = kept.compactor.recall_tokens_for(request)
        finally:
            _made.reset(reset)
            with self._lock:
                if self._kept.get(needs) is kept:
                    self._make_room_for(kept)

    def _make_room_for(self, kept: _Kept) -> None:
        size = kept.compactor.remembered_bytes + _BYTES_WHEN_EMPTY
        self._size += size - kept.size
        kept.size = size
        while self._size > self._settings.memory_bytes:
            self._size -= self._kept.popitem(last=False)[1].size

    def _new(self, needs: Needs) -> Compactor:
        target = self._settings.target_tokens
        return Compactor(
            trigger_tokens=needs.trigger,
            target_tokens=target if target and target < needs.trigger else None,
            archive=needs.can_recall and self.archive_of(needs.owner),
            recallable=needs.can_recall,
            on_compaction=lambda compaction: _made.get().append(compaction),
            memory_bytes=int(self._settings.memory_bytes * _SHARE_OF_MEMORY),
        )


@lru_cache(256)
def _trigger_within(window: int | None, model: str) -> int:
    return Compactor(window_tokens=window, model=model, archive=False).trigger_tokens
