"""What the fold has worked out, by prefix. Whatever is evicted can be worked out again."""

from __future__ import annotations

import pickle
import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import NamedTuple

from ctxjev_core._history.steps import Replacements

_ENTRY_BYTES = 500


class State(NamedTuple):
    """The history as it was sent at one boundary."""

    sizes: tuple[int, ...]
    """Its tokens at the last few of its boundaries, this one last."""
    frozen: bytes = pickle.dumps({})
    """Its replacements. Each caller gets a copy, since frameworks edit messages in place."""
    is_checkpoint: bool = False
    """Whether a compaction ran here, which is worth remembering after the history has grown."""

    @property
    def replacements(self) -> Replacements:
        replacements: Replacements = pickle.loads(self.frozen)
        return replacements


class Memo:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._states: OrderedDict[bytes, State] = OrderedDict()
        self._lock = threading.Lock()

    def longest(self, hashes: Mapping[int, bytes]) -> tuple[int, State] | None:
        """The longest of these prefixes that is known, by its length."""
        with self._lock:
            for length in reversed(list(hashes)):
                if state := self._states.get(hashes[length]):
                    self._states.move_to_end(hashes[length])
                    return length, state
        return None

    def add(self, digest: bytes, state: State) -> State:
        """Gives the state that stands: of two threads at one prefix, both send the first's."""
        with self._lock:
            if known := self._states.get(digest):
                return known
            self._states[digest] = state
            self._bytes += _size(state)
            while self._bytes > self._max_bytes:
                self._bytes -= _size(self._states.popitem(last=False)[1])
        return state

    def discard(self, digest: bytes) -> None:
        with self._lock:
            if state := self._states.pop(digest, None):
                self._bytes -= _size(state)


def _size(state: State) -> int:
    return len(state.frozen) + _ENTRY_BYTES
