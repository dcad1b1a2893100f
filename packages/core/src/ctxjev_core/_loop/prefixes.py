"""A hash of each prefix of a history, blind to cache markers, and cheap for one that only grew."""

from __future__ import annotations

import hashlib
import marshal
from collections.abc import Sequence
from typing import Any

from ctxjev_core import _formats
from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core._support.text import to_json
from ctxjev_core.errors import FormatError

# The last version whose output depends on values alone, not on which objects are shared.
_MARSHAL_VERSION = 2
# Cache markers move over the last few messages, so those are compared one by one.
_LOOSE_TAIL = 8
_OPENING_MESSAGES = 4
_BYTES_PER_MESSAGE = 600


class Prefixes:
    """Never changed once it is made. It takes over from `earlier` all that is still the same."""

    def __init__(self, given: list[Any], earlier: Prefixes | None = None) -> None:
        same = earlier._shared_length(given) if earlier else 0
        self._originals: list[Message] = earlier._originals[:same] if earlier else []
        """Copies, since a caller may change a message in place."""
        self.messages: list[Message] = earlier.messages[:same] if earlier else []
        """Plain, and without cache markers."""
        self.hashes: list[bytes] = earlier.hashes[: same + 1] if earlier else [b""]
        """By the length of the prefix."""
        self._sizes: list[int] = earlier._sizes[: same + 1] if earlier else [0]
        self._marked: set[int] = {i for i in earlier._marked if i < same} if earlier else set()
        try:
            for message in given[same:]:
                self._append(message)
        except (RecursionError, TypeError, ValueError) as error:
            if isinstance(error, FormatError):
                raise
            raise FormatError(f"a message cannot be sent as JSON ({error})") from None

    @property
    def size(self) -> int:
        """About how many bytes it keeps alive."""
        return self._sizes[-1]

    def _shared_length(self, given: list[Any]) -> int:
        originals = self._originals
        length = min(len(originals), len(given))
        start = max(length - _LOOSE_TAIL, 0)
        if given[:start] != originals[:start]:
            start = 0
        return next((i for i in range(start, length) if given[i] != originals[i]), length)

    def _append(self, message: Any) -> None:
        if not isinstance(message, dict):
            raise FormatError(f"message {len(self.messages)} is not an object")
        original = _copied(message)
        plain = _formats.plain(original)
        bare = _formats.unmarked(plain)
        if bare is not plain:
            self._marked.add(len(self.messages))
        data = _serialised(bare)
        self._originals.append(original)
        self.messages.append(bare)
        self.hashes.append(hashlib.sha256(self.hashes[-1] + data).digest())
        self._sizes.append(self._sizes[-1] + len(data) + _BYTES_PER_MESSAGE)

    def with_markers(self, replacements: Replacements) -> Replacements:
        """Puts the markers of this request on the replacements, which were made without any."""
        if displaced := self._marked & replacements.keys():
            originals = list(self.messages)
            for index in self._marked:
                originals[index] = _formats.plain(self._originals[index])
            _formats.restore_markers(originals, replacements, displaced)
        return replacements


def as_dicts(given: Sequence[Any]) -> list[Any]:
    are_dicts = {dict}.issuperset(map(type, given))
    return list(given if are_dicts else map(_formats.plain, given))


def opening_of(given: list[Any]) -> bytes:
    """What most requests of one conversation share, and few of others do."""
    opening = [*map(_formats.plain, given[:_OPENING_MESSAGES])]
    return Prefixes(opening).hashes[-1]


def _copied(value: Any) -> Any:
    """Strings are shared, which makes comparing them again immediate."""
    if isinstance(value, dict):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list) else value


def _serialised(message: Any) -> bytes:
    try:
        return marshal.dumps(message, _MARSHAL_VERSION)  # several times as fast as JSON
    except ValueError:
        return to_json(message).encode("utf-8", "surrogatepass")
