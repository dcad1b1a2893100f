"""Bounds the state: what no transcript refers to any more is deleted, once a week."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from ctxjev_core.archive import cut_ids_in
from ctxjev_core.files import write_private
from ctxjev_plugin.event import Event
from ctxjev_plugin.state import file_name

WEEK_SECONDS = 7 * 24 * 3600


def sweep(event: Event) -> None:
    state = event.state
    # Anything younger may belong to a session that has not been written to disk.
    cutoff = time.time() - WEEK_SECONDS
    places = state.transcript_places()
    if not places or (state.last_sweep.exists() and state.last_sweep.stat().st_mtime > cutoff):
        return
    write_private(state.last_sweep, b"")
    transcripts = [path for place in places for path in _transcripts_in(place)]
    resumable = {file_name(path.stem) for path in transcripts}
    for folder in state.sessions.glob("*"):
        if folder.name not in resumable and folder.stat().st_mtime < cutoff:
            shutil.rmtree(folder)
    cuts = list(state.cuts.glob("*"))
    old = {path.stem: path for path in cuts if path.stat().st_mtime < cutoff}
    # A fork names its parent's cuts, and a list of dropped calls names further cuts.
    unread = transcripts + [path for path in cuts if path.stem not in old]
    while old and unread:
        unread += [old.pop(cut_id) for cut_id in _ids_in(unread.pop()) & old.keys()]
    for path in old.values():
        path.unlink()


def _transcripts_in(place: Path) -> Iterator[Path]:
    if place.suffix == ".jsonl":  # resumed by path: its forks lie beside it, its subagents below
        yield from place.parent.glob("*.jsonl")
        place = place.with_suffix("")
    if place.is_dir():
        # Unlike glob, this can fail on a folder that it cannot read, and so delete nothing.
        for folder, _, names in os.walk(place, onerror=_fail, followlinks=True):
            yield from (Path(folder, name) for name in names if name.endswith(".jsonl"))


def _fail(error: OSError) -> None:
    raise error


def _ids_in(path: Path) -> set[str]:
    with path.open(encoding="latin-1") as lines:
        return {cut_id for line in lines for cut_id in cut_ids_in(line)}
