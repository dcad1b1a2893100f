"""Writing a changed transcript, and telling the user where it went."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctxjev_cli.streams import emit
from ctxjev_core.transcripts import Transcript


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
    if transcript.host and transcript.path and not (out or replacements):
        return {}  # a second session, the same as the first, would help nobody
    copy = transcript.copy(replacements, out)
    out = out or copy.path
    if out is None or str(out) == "-":
        if report_holds is not None:
            return {"messages": report_holds}
        emit(copy.data)
        return {}
    emit(copy.data, out)
    saved = {"out": str(out)}
    if command := transcript.resume_command(copy, out):
        saved["resume"] = shlex.join(command)
    elif transcript.host:
        name = copy.path.name if copy.path else f"rollout-<time>-{copy.session_id}.jsonl"
        transcript.notices.append(f"to resume it, move it under Codex's sessions folder as {name}")
        saved["resume"] = f"codex resume {copy.session_id}"
    return saved


def saved_lines(saved: dict[str, Any]) -> Iterator[str]:
    yield from (f"Wrote {saved[key]}" for key in ("html", "out") if key in saved)
    if "resume" in saved:
        yield f"Resume with: {saved['resume']}"
