"""The report of `ctxjev sessions`, for a person or as JSON."""

from __future__ import annotations

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import PureWindowsPath
from typing import Any

from ctxjev_cli.reports.columns import clipped, file_size, table
from ctxjev_cli.terminal import printable
from ctxjev_core.transcripts.sessions import Session

_ID_CHARS = 8
_FIXED_CELLS = 40
_PROJECT_CELLS = 20
_TITLE_CELLS = 60
_AGES = (("d", 86_400), ("h", 3_600), ("min", 60))


def as_json(session: Session) -> dict[str, Any]:
    return {
        "id": session.id,
        "host": session.host,
        "path": str(session.path),
        "project": session.project(),
        "modified": datetime.fromtimestamp(session.modified, UTC).isoformat(timespec="seconds"),
        "bytes": session.size,
        "isCopy": session.is_copy,
        "firstRequest": session.first_request(),
    }


def lines(
    listed: Sequence[Session], among: Sequence[Session], width: int, *, with_projects: bool
) -> list[str]:
    """Ids are cut as short as they can be while each names only one of `among`."""
    ids = {session.id for session in among}
    chars = next(n for n in count(_ID_CHARS) if len({name[:n] for name in ids}) == len(ids))
    taken = chars + _FIXED_CELLS + with_projects * _PROJECT_CELLS
    room = max(width - taken, _FIXED_CELLS // 2)
    rows = [
        (
            printable(each.id[:chars]),
            each.host,
            _age(each),
            file_size(each.size),
            *([_project(each)] if with_projects else []),
            _request(each, room),
        )
        for each in listed
    ]
    headings = ("id", "host", "age", "size", *["project"] * with_projects, "first request")
    return table(headings, rows, right=(2, 3))


def title(session: Session) -> str:
    about = f"{printable(session.id)} ({session.host}, {_age(session)} ago)"
    return f"{about}: {_request(session, _TITLE_CELLS)}".removesuffix(": ")


def _project(session: Session) -> str:
    # This class takes either slash.
    return clipped(printable(PureWindowsPath(session.project()).name), _PROJECT_CELLS)


def _request(session: Session, cells: int) -> str:
    request = printable(session.first_request()[: 4 * cells])
    return clipped(f"(copy) {request}" if session.is_copy else request, cells)


def _age(session: Session) -> str:
    seconds = max(int(time.time() - session.modified), 0)
    unit, length = next((age for age in _AGES if seconds >= age[1]), ("s", 1))
    return f"{seconds // length} {unit}"
