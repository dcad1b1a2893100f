"""Writing a changed transcript, and telling the user where it went."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctxjev_cli.streams import emit
from ctxjev_core.transcripts import Transcript
from ctxjev_core.transcripts.saving import save_copy


def save(
    transcript: Transcript,
    replacements: dict[int, Any],
    out: Path | None,
    *,
    report_holds: Any = None,
) -> dict[str, Any]:
    """Writes the result, and returns what the report says of it.

    A report that takes stdout for itself gives `report_holds`, the messages to put in it.
    """
    is_session = transcript.host and transcript.path
    if str(out) == "-" or not (out or is_session):
        if report_holds is not None:
            return {"messages": report_holds}
        emit(transcript.copy(replacements).data)
        return {}
    if not (saved := save_copy(transcript, replacements, out)):
        return {}
    transcript.notices += saved.notices
    return {"out": str(saved.path)} | ({"resume": saved.resume} if saved.resume else {})


def saved_lines(saved: dict[str, Any]) -> Iterator[str]:
    yield from (f"Wrote {saved[key]}" for key in ("html", "out") if key in saved)
    if "resume" in saved:
        yield f"Resume with: {saved['resume']}"
