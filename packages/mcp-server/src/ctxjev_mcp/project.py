"""The files that the server may read: the project's own, and its session logs."""

import os
from pathlib import Path

from ctxjev_core.errors import StorageError
from ctxjev_core.files import expanded
from ctxjev_core.transcripts.sessions import find_session, host_homes, is_session_of, latest_session


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        # Started in the home folder, the server would otherwise reach every project's sessions.
        homes = (Path(os.path.realpath(home)) for home in host_homes())
        self._not_own = [home for home in homes if not self.folder.is_relative_to(home)]

    def transcript(self, given: str | None) -> Path:
        """A file by its path, a session by its id or the start of it, or the latest session.

        Links are followed first. A refusal does not tell whether the file exists.
        """
        if given is None:
            return self._checked(latest_session(self.folder).path, "the latest session")
        if "\0" in given:
            raise StorageError("a path cannot hold a null character")
        path = self.folder / expanded(given)
        session = None if os.path.lexists(path) else find_session(given, self.folder)
        return self._checked(session.path if session else path, given)

    def _checked(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        # `realpath` gives up at a link loop, and leaves the links after it as they are.
        is_resolved = Path(os.path.realpath(real)) == real
        if not (is_resolved and (self._holds(real) or is_session_of(self.folder, real))):
            raise StorageError(f"{name} is neither under {self.folder} nor one of its sessions")
        if not os.path.isfile(real):  # noqa: PTH113 (never raises)
            raise StorageError(f"{name} is not a file, or the id of a session")
        return real

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self.folder) and not any(map(path.is_relative_to, self._not_own))
