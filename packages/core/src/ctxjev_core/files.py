"""The disk: where ctxjev and its hosts keep their state, and how files are read and written."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ctxjev_core.errors import StorageError

_FEW_FILES = 3


def state_dir() -> Path:
    """`CTXJEV_STATE_DIR`, or else `ctxjev` in the XDG state folder."""
    if chosen := os.environ.get("CTXJEV_STATE_DIR", "").strip():
        return located(chosen)
    return located(os.environ.get("XDG_STATE_HOME") or "~/.local/state") / "ctxjev"


def plugin_state_dir(chosen: str) -> Path:
    """A relative path starts at home, so that state never lands in a project."""
    path = Path(chosen) if chosen else claude_home() / "ctxjev"
    return located(path if path.is_absolute() or str(path).startswith("~") else "~" / path)


def located(folder: str | os.PathLike[str]) -> Path:
    """The full path of a folder to write in. A `~` that means nothing is an error, not a name."""
    path = expanded(folder)
    if path.parts and path.parts[0].startswith("~") and os.fspath(folder).startswith("~"):
        raise StorageError(f"there is no home folder for {folder}: set HOME or CTXJEV_STATE_DIR")
    return path.absolute()


def expanded(folder: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(folder))  # noqa: PTH111 (pathlib's raises on an unknown user)


def claude_home() -> Path:
    return expanded(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def codex_home() -> Path:
    return expanded(os.environ.get("CODEX_HOME") or "~/.codex")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from error


def write_private(path: Path, data: bytes, *, overwrite: bool = True) -> None:
    """Writes a file that only its owner can read. It appears whole or not at all."""
    with writing(path):
        write_durably({path: data}, overwrite=overwrite)


def write_durably(files: Mapping[Path, bytes], *, overwrite: bool = True) -> None:
    """Writes private files of one disk, which survive a power cut once this returns.

    Contents reach the disk before names do, or a power cut would leave empty files.
    """
    drafts = {path: path.with_name(f".ctxjev-{os.urandom(8).hex()}.tmp") for path in files}
    folders = {path.parent for path in files}
    changed = {parent for folder in folders for parent in _make_private_dir(folder)}
    try:
        for path, draft in drafts.items():
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(files[path])
        _flush(list(drafts.values()))
        for path, draft in drafts.items():
            (os.replace if overwrite else os.link)(draft, path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    with suppress(OSError):  # Windows and some network disks cannot sync a folder
        _flush([*folders, *changed])


def _make_private_dir(folder: Path) -> list[Path]:
    """Creates `folder` and its missing parents, and returns the folders that gained one."""
    if folder.is_dir() or folder.parent == folder:
        return []
    changed = _make_private_dir(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return [*changed, folder.parent]


def _flush(paths: list[Path]) -> None:
    """A sync costs milliseconds, so where Linux can do it, one sync of the disk serves many."""
    if len(paths) > _FEW_FILES and sys.platform == "linux":
        import ctypes

        with _descriptor(paths[0]) as descriptor:
            if ctypes.CDLL(None).syncfs(descriptor) == 0:
                return
    for path in paths:
        with _descriptor(path) as descriptor:
            os.fsync(descriptor)


@contextmanager
def _descriptor(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
