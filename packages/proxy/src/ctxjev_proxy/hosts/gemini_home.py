"""A home for Gemini CLI that is the user's in all but a few added settings.

It has no option or variable that adds an MCP server. So it is shown a mirror of the home, in which
`settings.json` is a copy and all else is a link. What it changes there is carried back.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ctxjev_core.errors import StorageError
from ctxjev_core.files import state_dir, write_private
from ctxjev_proxy.hosts.asking import settings_at, text_at, without_comments
from ctxjev_proxy.hosts.launch import merged

FOLDER = ".gemini"
SETTINGS = "settings.json"
_AS_GIVEN = ".ctxjev-settings.json"
_SESSION_FOLDERS = ("tmp", "history")


class MirroredHome:
    def __init__(self, home: Path) -> None:
        # The same for every run, since sessions record paths in it.
        name = hashlib.sha256(bytes(home.resolve())).hexdigest()[:12]
        self._home, self._mirror = home.resolve(), state_dir().resolve() / "gemini-homes" / name
        self._real, self._shown = self._home / FOLDER, self._mirror / FOLDER

    @contextmanager
    def adding(self, settings: dict[str, Any]) -> Iterator[Path]:
        with _explained():
            for name in _SESSION_FOLDERS:
                (self._real / name).mkdir(parents=True, exist_ok=True)
            shown = _json(merged(settings_at(self._real / SETTINGS), settings))
            write_private(self._shown / SETTINGS, shown)
            write_private(self._shown / _AS_GIVEN, shown)
            _link_all(self._home, self._mirror)
            links = _link_all(self._real, self._shown)
        try:
            yield self._mirror
        finally:
            self.carry_back(links)

    def carry_back(self, links: Iterable[Path] = ()) -> None:
        """`links` are those that were there when Gemini CLI started."""
        if not (self._shown / _AS_GIVEN).exists():
            return
        with _explained():
            self._carry_back_settings()
            ours = (self._shown, self._shown / SETTINGS, self._shown / _AS_GIVEN)
            for path in (*self._mirror.iterdir(), *self._shown.iterdir()):
                if not path.is_symlink() and path not in ours:
                    _move(path, self._home / path.relative_to(self._mirror))
            for link in links:  # logging out deletes a file, which here was only a link
                if not link.is_symlink() and (self._real / link.name).is_file():
                    (self._real / link.name).unlink()

    def _carry_back_settings(self) -> None:
        given, now = settings_at(self._shown / _AS_GIVEN), settings_at(self._shown / SETTINGS)
        if now in (given, {}):
            return
        path = (self._real / SETTINGS).resolve()
        if (text := text_at(path)) != without_comments(text):
            write_private(self._real / f"{SETTINGS}.orig", text.encode())
        write_private(path, _json(_with_changes(settings_at(path), given, now)))
        write_private(self._shown / _AS_GIVEN, _json(now))


def _with_changes(target: Any, before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    result = dict(target) if isinstance(target, dict) else {}
    for key in before.keys() - after.keys():
        result.pop(key, None)
    for key, value in after.items():
        if key not in before or before[key] != value:
            is_nested = isinstance(value, dict) and isinstance(before.get(key), dict)
            result[key] = _with_changes(result.get(key), before[key], value) if is_nested else value
    return result


def _link_all(real: Path, shown: Path) -> list[Path]:
    for link in shown.iterdir():
        if link.is_symlink() and not os.path.lexists(real / link.name):
            link.unlink(missing_ok=True)
    for target in real.iterdir():
        with suppress(FileExistsError):
            (shown / target.name).symlink_to(target, os.path.isdir(target))  # noqa: PTH112
    return [link for link in shown.iterdir() if link.is_symlink()]


def _move(path: Path, target: Path) -> None:
    """It saves by renaming, which replaces a link. Of two versions, the later stands."""
    if path.is_dir():
        shutil.copytree(path, target, symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(path)
    elif target.exists() and target.stat().st_mtime > path.stat().st_mtime:
        path.unlink()
    else:
        shutil.move(path, target.resolve())
    path.symlink_to(target, target.is_dir())


def _json(settings: dict[str, Any]) -> bytes:
    return json.dumps(settings, indent=2).encode() + b"\n"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot mirror Gemini CLI's home: {error}") from error
