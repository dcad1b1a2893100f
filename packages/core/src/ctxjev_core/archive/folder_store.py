"""A store in a local folder: plain, private files, which anything can read or search."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ctxjev_core.archive.store import StoredFile
from ctxjev_core.files import reading, write_durably, writing


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __str__(self) -> str:
        return str(self.folder)

    def path(self, name: str) -> Path:
        return self.folder / name

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        found, folder = {}, str(self.folder)
        with reading(self.folder):
            for name in names:
                try:  # a search reads thousands, and pathlib would double the time
                    with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                        found[name] = file.readall()
                except (FileNotFoundError, NotADirectoryError):
                    continue
        return found

    def write(self, files: Mapping[str, bytes], overwrite: bool) -> None:
        new = {self.folder / name: data for name, data in files.items()}
        new = {path: data for path, data in new.items() if not _renewed(path, data)}
        with writing(self.folder):
            try:
                write_durably(new, overwrite=overwrite)
            except OSError:
                if overwrite:
                    raise
                # Another writer came first, or this disk has no hard links to tell that by.
                write_durably({path: data for path, data in new.items() if not path.exists()})

    def files(self, prefix: str) -> Iterator[StoredFile]:
        with reading(self.folder), suppress(FileNotFoundError):
            for entry in list(os.scandir(self.folder / prefix)):
                if entry.is_dir(follow_symlinks=False):
                    yield from self.files(f"{prefix}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    with suppress(FileNotFoundError):
                        status = entry.stat()
                        yield StoredFile(prefix + entry.name, status.st_size, status.st_mtime)

    def delete(self, names: Sequence[str]) -> None:
        with writing(self.folder):
            for name in names:
                (self.folder / name).unlink(missing_ok=True)
        # An empty folder would still give away a namespace's name.
        inner = {folder for name in names for folder in Path(name).parents if folder.name}
        for folder in sorted(inner, reverse=True):
            with suppress(OSError):
                (self.folder / folder).rmdir()


def check_writable(folder: Path) -> None:
    """Tries the nearest folder that exists, so that nothing is created."""
    import tempfile

    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    with writing(folder), tempfile.TemporaryFile(dir=nearest, prefix=".ctxjev-"):
        pass


def _renewed(path: Path, data: bytes) -> bool:
    """Whether the file already holds `data`. It is then as young as if it had been written."""
    try:
        if path.read_bytes() != data:
            return False
        os.utime(path)
    except OSError:
        return False
    return True
