"""Bounds the state: once a week, what no transcript leads to any more is deleted.

It deletes only files that the plugin wrote, and only when every transcript could be read.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from pathlib import Path

from ctxjev_core.archive import cut_ids_in
from ctxjev_core.archive.layout import CUT_FILE
from ctxjev_core.archive.local import DEFAULT_FOLDER, local_folders
from ctxjev_core.files import claude_home, write_private
from ctxjev_core.transcripts.source import of_file
from ctxjev_plugin.event import Event
from ctxjev_plugin.state import HASHED_NAME, SESSION_FILE, State, file_name

WEEK_SECONDS = 7 * 24 * 3600
_LOG = ".jsonl"


def sweep(event: Event) -> None:
    state = event.state
    # Anything younger may belong to a session that has not been written to disk.
    cutoff = time.time() - WEEK_SECONDS
    if state.last_sweep.exists() and not _is_old(state.last_sweep, cutoff):
        return
    # The hook that does this too runs at the same time.
    if transcript := event.request.get("transcript_path"):
        state.add_transcript(Path(transcript))
    places = set(state.transcript_places().values())
    if not places or missing_places(state):
        return
    write_private(state.last_sweep, b"")
    places |= {claude_home() / "projects"}
    transcripts = [path for place in places for path in _transcripts_in(place)]
    _sweep_sessions(state, transcripts, cutoff)
    _sweep_cuts(state, transcripts, cutoff)


def missing_places(state: State) -> dict[Path, Path]:
    """Those that stop the sweep. One with no transcript may be a disk that is not mounted."""
    places = state.transcript_places().items()
    return {
        file: place
        for file, place in places
        if not (place.exists() and any(_transcripts_in(place)))
    }


def _sweep_sessions(state: State, transcripts: list[Path], cutoff: float) -> None:
    resumable = {file_name(path.name.partition(_LOG)[0]) for path in transcripts}
    for folder in state.sessions.glob("*"):
        if (
            HASHED_NAME.fullmatch(folder.name)
            and folder.name not in resumable
            and _is_old(folder, cutoff)
        ):
            files = list(folder.iterdir()) if folder.is_dir() and not folder.is_symlink() else []
            if files and all(SESSION_FILE.fullmatch(file.name) for file in files):
                for file in files:
                    file.unlink()
                folder.rmdir()


def _sweep_cuts(state: State, transcripts: list[Path], cutoff: float) -> None:
    # `ctxjev compact` may have moved a note into a list in its own archive.
    others = [folder for folder in local_folders() if folder.name == DEFAULT_FOLDER]
    if any(folder.resolve() == state.cuts.resolve() for folder in others):
        return  # linked together, and the others' histories can be anywhere
    own = _cuts_in(state.cuts)
    old = {path.stem: path for path in own if _is_old(path, cutoff)}
    unvisited = {path.stem: path for folder in others for path in _cuts_in(folder)} | old
    # A fork names its parent's cuts, and a list of dropped calls names further cuts.
    unread = [*transcripts, *state.sessions.glob("*/lost-*.json")]
    unread += [path for path in own if path.stem not in old]
    while old and unread:
        for cut_id in _ids_in(unread.pop()) & unvisited.keys():
            unread.append(unvisited.pop(cut_id))
            old.pop(cut_id, None)
    for path in old.values():
        if _is_old(path, cutoff):  # a compaction may have stored it again meanwhile
            path.unlink()


def _cuts_in(folder: Path) -> list[Path]:
    names = os.listdir(folder) if os.path.lexists(folder) else ()  # noqa: PTH208 (it must raise)
    return [folder / name for name in names if CUT_FILE.fullmatch(name)]


def _is_old(path: Path, cutoff: float) -> bool:
    return path.stat().st_mtime < cutoff


def _transcripts_in(place: Path) -> Iterator[Path]:
    """Unlike glob, this fails on what it cannot read, and so deletes nothing."""
    if place.suffix == _LOG:  # resumed by path: its forks lie beside it, its subagents below
        yield from (
            path for path in place.parent.iterdir() if _LOG in path.name and not path.is_dir()
        )
        place = place.with_suffix("")
    if place.is_dir():
        for folder, _, names in os.walk(place, onerror=_fail, followlinks=True):
            for path in (Path(folder, name) for name in names):
                if path.is_symlink():
                    path.stat()  # it may lead to a folder on a disk that is not there
                if _LOG in path.name:
                    yield path


def _fail(error: OSError) -> None:
    raise error


def _ids_in(path: Path) -> set[str]:
    if _LOG not in path.name:
        return cut_ids_in(path.read_text("latin-1"))
    source = of_file(path)  # it may be compressed
    lines = source.lines(source.start, source.size)
    return {cut_id for _, line in lines for cut_id in cut_ids_in(line.decode("latin-1"))}
