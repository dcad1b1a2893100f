"""What an archive asks of the place that holds its files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable


class StoredFile(NamedTuple):
    name: str
    size: int
    time: float
    """When it was last written, in seconds since 1970."""


@runtime_checkable
class Store(Protocol):
    """Bytes by name. A name is a relative path in ASCII. Any thread may call these at any time."""

    def read(self, names: Sequence[str]) -> Mapping[str, bytes]:
        """The content of those that exist."""

    def write(self, files: Mapping[str, bytes], overwrite: bool) -> None:
        """Returns once all are durable. Without `overwrite`, one that exists should stay."""

    def files(self, prefix: str) -> Iterable[tuple[str, int, float]]:
        """The `StoredFile` fields of each file under `prefix`, which is empty or ends in `/`."""

    def delete(self, names: Sequence[str]) -> None:
        """A name that does not exist is no error."""
