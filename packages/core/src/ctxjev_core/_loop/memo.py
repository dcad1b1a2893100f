"""What a `Compactor` remembers. Whatever is forgotten can be worked out again."""

from __future__ import annotations

import pickle
import threading
from collections import OrderedDict
from typing import Generic, NamedTuple, Protocol, TypeVar

from ctxjev_core._history.steps import Replacements

_ENTRY_BYTES = 500


class Sent(NamedTuple):
    """The history as it was sent at one boundary."""

    sizes: tuple[int, ...]
    """Its tokens at the last few of its boundaries, this one last."""
    frozen: bytes = pickle.dumps({})
    """Its replacements. Each caller gets a copy, since frameworks edit messages in place."""
    is_checkpoint: bool = False
    """Whether a compaction ran here, which is worth remembering after the history has grown."""
    void_until: int = 0
    """The boundary up to which thinking was signed over another history than the one sent."""
    witnesses: tuple[str, ...] = ()
    """A cut of its first compaction and one of its latest. If either is gone, others are too."""

    @property
    def replacements(self) -> Replacements:
        replacements: Replacements = pickle.loads(self.frozen)
        return replacements

    @property
    def size(self) -> int:
        return len(self.frozen) + _ENTRY_BYTES


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=_Sized)


class Memo(Generic[T]):
    """Holds values up to a number of bytes, and forgets the least recently used."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._values: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self._bytes

    def get(self, key: bytes) -> T | None:
        with self._lock:
            if (value := self._values.get(key)) is not None:
                self._values.move_to_end(key)
            return value

    def add(self, key: bytes, value: T, *, replace: bool = False) -> T:
        """Gives the value that stands: of two threads at one prefix, both send the first's."""
        with self._lock:
            if key in self._values and not replace:
                return self._values[key]
            self._pop(key)
            self._values[key] = value
            self._bytes += value.size
            while self._bytes > self._max_bytes:
                self._pop(next(iter(self._values)))
        return value

    def discard(self, key: bytes) -> None:
        with self._lock:
            self._pop(key)

    def _pop(self, key: bytes) -> None:
        if (value := self._values.pop(key, None)) is not None:
            self._bytes -= value.size
