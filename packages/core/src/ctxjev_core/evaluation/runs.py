"""Finding the recorded runs in a folder of logs, and putting them in one format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ctxjev_core import _formats
from ctxjev_core._history.notes import named_in
from ctxjev_core._history.steps import Call, History, Message
from ctxjev_core._plan.prune.removal import ends_in_note
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core.errors import CtxjevError, StorageError
from ctxjev_core.transcripts import Transcript, load_transcript
from ctxjev_core.transcripts.sessions import LOG_SUFFIXES

_LOG_SUFFIXES = (*LOG_SUFFIXES, ".json", ".traj")

Block = dict[str, Any]


def logs_under(paths: Iterable[Path] | Iterable[str]) -> list[Path]:
    """The logs of each folder come together."""
    found: list[Path] = []
    for path in map(Path, paths):
        if not path.exists():
            raise StorageError(f"cannot read {path}: No such file or directory")
        inside = (file for file in sorted(path.rglob("*")) if file.name.endswith(_LOG_SUFFIXES))
        found += filter(Path.is_file, inside) if path.is_dir() else [path]
    return sorted(dict.fromkeys(found), key=lambda log: log.parent)


def distinct_runs(
    logs: Iterable[Path],
    skipped: dict[Path, str] | None = None,
    count_tokens: CountTokens | None = None,
) -> Iterator[tuple[Path, History]]:
    """Each stretch between a host's compactions, since the agent never saw two at once.

    A log's latest comes first. A run that a fork repeats counts once, and one that ctxjev has cut
    not at all. `skipped` collects the unreadable logs.
    """
    seen: set[tuple[str, str]] = set()
    for log in logs:
        try:
            transcript: Transcript | None = load_transcript(log)
            while transcript:
                run = _formats.read(transcript.messages, count_tokens=count_tokens)
                opening = next(((call.call_id, call.output) for call in run.calls), None)
                if opening and opening not in seen and not (transcript.is_copy or _was_cut(run)):
                    seen.add(opening)
                    yield log, run
                transcript = transcript.before_compaction()
        except CtxjevError as error:
            if skipped is None:
                raise
            skipped[log] = str(error)


def _was_cut(run: History) -> bool:
    """Only the notes tell in a JSON file, a plugin's session or a copy that release 0.1 made."""
    texts = (step.output if isinstance(step, Call) else step.text for step in run.steps)
    return any(named_in(run)) or any(map(ends_in_note, texts))


def messages_of(run: History, id_prefix: str = "") -> list[tuple[int, Message]]:
    """A run as Anthropic messages that take turns, the user's first, each with its last round.

    Thinking and system prompts are left out, because only some ways of pruning deal with them.
    """
    placed = list(_blocks(run, id_prefix))
    if not placed or placed[0][0] != "user":
        placed.insert(0, ("user", 0, {"type": "text", "text": "Continue."}))
    turns = ((role, list(own)) for role, own in groupby(placed, lambda each: each[0]))
    return [
        (own[-1][1], {"role": role, "content": [block for _, _, block in own]})
        for role, own in turns
    ]


def _blocks(run: History, id_prefix: str) -> Iterator[tuple[str, int, Block]]:
    for number, steps in groupby(run.steps, lambda step: step.round):
        said: dict[str, list[Block]] = {"assistant": [], "user": []}
        uses, results = [], []
        for step in steps:
            if isinstance(step, Call):
                use, result = _call_blocks(step, id_prefix + step.id)
                uses.append(use)
                results.append(result)
            elif step.role in said:
                said[step.role].append({"type": "text", "text": step.text})
        yield from (("assistant", number, block) for block in (*said["assistant"], *uses))
        yield from (("user", number, block) for block in (*results, *said["user"]))


def _call_blocks(call: Call, call_id: str) -> tuple[Block, Block]:
    images = [image.anthropic_block() for image in call.images]
    content = [{"type": "text", "text": call.output}, *images] if images else call.output
    result = {"tool_use_id": call_id, "content": content, "is_error": bool(call.failed)}
    use = {"id": call_id, "name": call.name, "input": call.arguments}
    return {"type": "tool_use", **use}, {"type": "tool_result", **result}
