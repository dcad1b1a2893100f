"""A store that never touches the disk, for the cuts of a replay."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from ctxjev_core.archive import StoredFile


class MemoryStore:
    def __init__(self) -> None:
        self._files: dict[str, tuple[bytes, float]] = {}

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        return {name: self._files[name][0] for name in names if name in self._files}

    def write(self, files: Mapping[str, bytes], overwrite: bool) -> None:
        for name, data in files.items():
            if overwrite or name not in self._files:
                self._files[name] = data, time.time()

    def files(self, prefix: str) -> list[StoredFile]:
        found = (StoredFile(name, len(data), at) for name, (data, at) in self._files.items())
        return [file for file in found if file.name.startswith(prefix)]

    def delete(self, names: Sequence[str]) -> None:
        for name in names:
            self._files.pop(name, None)
