"""What the plugin remembers. Each session and subagent has its own files, replaced atomically."""

from __future__ import annotations

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from ctxjev_core.archive import Archive
from ctxjev_core.files import write_private
from ctxjev_plugin.terminal import one_line


@dataclass
class Run:
    """One compaction. It is `replaced`, or `declined` and then `digested`; lastly `reported`."""

    stage: Literal["replaced", "declined", "digested", "reported"]
    trigger: str
    reason: str = ""
    """Why the built-in summary was used."""
    failed: bool = False
    """Whether that reason is an error."""
    scorer: str = ""
    goal: str = ""
    line: str = ""
    kept: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    digest: str = ""
    last_call: str = ""
    time: float = field(default_factory=time.time)

    @property
    def outcome(self) -> str:
        return self.line or f"Left to the built-in summary: {one_line(self.reason)}."


def file_name(identifier: str) -> str:
    return hashlib.sha256(identifier.encode()).hexdigest()[:24]


class State:
    def __init__(self, folder: Path) -> None:
        # Not the command line's `archive`, which may share the folder and must not be swept.
        self.cuts = folder / "cuts"
        self.archive = Archive(self.cuts)
        self.sessions = folder / "sessions"
        self.last_sweep = folder / "last-sweep"
        self._places = folder / "transcript-places"

    def session(self, session_id: str) -> Session:
        return Session(self.sessions / file_name(session_id))

    def add_transcript_place(self, place: Path) -> None:
        _write(self._places / f"{file_name(str(place))}.json", str(place))

    def transcript_places(self) -> list[Path]:
        """The files and folders that hold sessions which may name a cut."""
        return [Path(json.loads(path.read_bytes())) for path in self._places.glob("*.json")]


class Session:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def goal(self) -> str:
        return str(_read(self._folder / "goal.json") or "")

    def set_goal(self, goal: str) -> None:
        _write(self._folder / "goal.json", goal)

    def run(self, agent_id: str | None = None) -> Run | None:
        return _run_in(self._run_path(agent_id))

    def latest_subagent_run(self) -> Run | None:
        runs = filter(None, map(_run_in, self._folder.glob("agent-*.json")))
        return max(runs, key=lambda run: run.time, default=None)

    def save(self, run: Run, agent_id: str | None) -> None:
        _write(self._run_path(agent_id), asdict(run))

    def _run_path(self, agent_id: str | None) -> Path:
        return self._folder / (f"agent-{file_name(agent_id)}.json" if agent_id else "run.json")


def _run_in(path: Path) -> Run | None:
    """Another release may have written it, so each new field of `Run` needs a default."""
    stored, known = _read(path), {each.name for each in fields(Run)}
    try:
        return Run(**{name: value for name, value in stored.items() if name in known})
    except (AttributeError, TypeError):  # there is none, or it is damaged
        return None


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _write(path: Path, value: object) -> None:
    write_private(path, json.dumps(value).encode())
