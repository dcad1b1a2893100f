"""What the plugin remembers. Each session and subagent has its own files, replaced atomically."""

from __future__ import annotations

import hashlib
import json
import os
import re
import time
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ctxjev_core.archive import Archive
from ctxjev_core.archive.local import PLUGIN_FOLDER, LocalStore
from ctxjev_core.files import claude_home, write_private
from ctxjev_plugin.terminal import one_line

HASHED_NAME = re.compile("[0-9a-f]{24}")
SESSION_FILE = re.compile(rf"(?:goal|run|(?:lost-)?agent-{HASHED_NAME.pattern}|lost-run)\.json")


class Past(NamedTuple):
    """A compaction, as the status lists it."""

    time: float
    trigger: str
    tokens_before: int
    tokens_after: int
    reason: str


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
    cut: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    digest: str = ""
    last_call: str = ""
    time: float = field(default_factory=time.time)
    tokens_before: int = 0
    tokens_after: int = 0
    words_left: int = 0
    """The tokens of words that folding left, if it ran."""
    can_recall: bool = False
    """Whether the model has the recall tool."""
    came_at_once: bool = False
    """Whether the context had filled again within a few rounds."""
    is_shown: bool = False
    """Whether the user has been shown `line`."""
    rules: list[str] = field(default_factory=list)
    """The user's rules that the latest digest quoted, whose prompts are gone by the next."""
    earlier: list[Past] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.earlier = [Past._make(each[: len(Past._fields)]) for each in self.earlier]

    @property
    def so_far(self) -> list[Past]:
        """The conversation's compactions, up to this one."""
        own = Past(self.time, self.trigger, self.tokens_before, self.tokens_after, self.reason)
        return [*self.earlier, own]

    @property
    def outcome(self) -> str:
        return self.line or f"Left to the built-in summary: {one_line(self.reason)}."


class Losses(NamedTuple):
    """What a conversation has lost. Its own messages say the same, but take longer to read."""

    summarized: str
    """The id of the list of all that came before the latest summary, or ""."""
    scope: list[str]


def file_name(identifier: str) -> str:
    return hashlib.sha256(identifier.encode()).hexdigest()[:24]


class State:
    def __init__(self, folder: Path) -> None:
        self.cuts = folder / PLUGIN_FOLDER
        self.archive = Archive(LocalStore(self.cuts))
        self.sessions = folder / "sessions"
        self.last_sweep = folder / "last-sweep"
        self._places = folder / "transcript-places"

    def session(self, session_id: str) -> Session:
        return Session(self.sessions / file_name(session_id))

    def add_transcript(self, transcript: Path) -> None:
        """Remembers the folder of all projects or, for a session resumed by path, its file."""
        projects = claude_home() / "projects"
        is_in_projects = projects.resolve() in map(Path.resolve, transcript.parents)
        place = projects if is_in_projects else transcript
        _write(self._places / f"{file_name(str(place))}.json", str(place))

    def transcript_places(self) -> dict[Path, Path]:
        """The files and folders whose sessions may name a cut, by the file that remembers each."""
        # Unlike glob, this fails on a folder that it cannot read.
        names = os.listdir(self._places) if self._places.exists() else ()  # noqa: PTH208
        paths = (self._places / name for name in names if name.endswith(".json"))
        return {path: Path(json.loads(path.read_bytes())) for path in paths}


class Session:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def goal(self) -> str:
        return str(_read(self._folder / "goal.json") or "")

    def set_goal(self, goal: str) -> None:
        _write(self._folder / "goal.json", goal)

    def run(self, agent_id: str | None = None) -> Run | None:
        return _run_in(self._run_path(agent_id))

    def subagent_runs(self) -> list[Run]:
        """Each subagent's last, oldest first."""
        runs = filter(None, map(_run_in, self._folder.glob("agent-*.json")))
        return sorted(runs, key=lambda run: run.time)

    def save(self, run: Run, agent_id: str | None) -> None:
        _write(self._run_path(agent_id), asdict(run))

    def losses(self, agent_id: str | None) -> Losses | None:
        stored = _read(self._losses_path(agent_id))
        try:
            return Losses(str(stored["summarized"]), list(map(str, stored["scope"])))
        except (KeyError, TypeError):
            return None

    def save_losses(self, losses: Losses, agent_id: str | None) -> None:
        _write(self._losses_path(agent_id), losses._asdict())

    def _losses_path(self, agent_id: str | None) -> Path:
        return self._folder / f"lost-{self._run_path(agent_id).name}"

    def _run_path(self, agent_id: str | None) -> Path:
        return self._folder / (f"agent-{file_name(agent_id)}.json" if agent_id else "run.json")


def _run_in(path: Path) -> Run | None:
    """Another release may have written it, so each new field of `Run` needs a default."""
    stored, known = _read(path), {each.name for each in fields(Run)}
    try:
        return Run(**{name: value for name, value in stored.items() if name in known})
    except (AttributeError, KeyError, TypeError):  # there is none, or it is damaged
        return None


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _write(path: Path, value: object) -> None:
    write_private(path, json.dumps(value).encode())
