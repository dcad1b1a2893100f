"""Keeps the zipapp's bytecode in `__pycache__` beside it, as Python does for any other source.

Without this, each run compiles all that it imports, which takes as long as a compaction. Whoever
can write there can replace the zipapp itself, so the cache needs no more trust than that does.
"""

from __future__ import annotations

import marshal
import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import MAGIC_NUMBER, source_hash, spec_from_file_location
from types import CodeType
from zipimport import zipimporter

_PACKAGES = ("ctxjev_core", "ctxjev_plugin")


class CachingFinder:
    def __init__(self, zipapp: str) -> None:
        self._zipapp = zipimporter(os.path.abspath(zipapp))

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] in _PACKAGES:
            stem = os.path.join(self._zipapp.archive, *name.split("."))
            for path in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                with suppress(OSError):
                    loader = _Loader(name, path, self._zipapp)
                    return spec_from_file_location(name, path, loader=loader)
        return None


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, zipapp: zipimporter) -> None:
        super().__init__(name, path)
        self._zipapp, self._source = zipapp, zipapp.get_data(path)

    def get_data(self, path: str) -> bytes:
        return self._zipapp.get_data(path)

    def get_code(self, fullname: str) -> CodeType:
        """A cached file counts only if it is whole, and for this source and this interpreter."""
        folder = os.path.join(os.path.dirname(self._zipapp.archive), "__pycache__")
        cached = os.path.join(folder, f"{fullname}.{sys.implementation.cache_tag}.bin")
        with suppress(OSError), open(cached, "rb") as file:
            seal, data = file.read(len(self._seal(b""))), file.read()
            if seal == self._seal(data):
                code: CodeType = marshal.loads(data)
                return code
        code = self.source_to_code(self._source, self.path)
        data = marshal.dumps(code)
        # If two runs write at once, or one is cut short, the seal no longer fits.
        with suppress(OSError):
            os.makedirs(folder, 0o700, exist_ok=True)
            with open(cached, "wb") as out:
                out.write(self._seal(data) + data)
        return code

    def _seal(self, data: bytes) -> bytes:
        return MAGIC_NUMBER + source_hash(self._source + data)
