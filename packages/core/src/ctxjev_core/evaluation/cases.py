"""Cutting a recorded run short, and finding in hindsight what the agent needed from its past."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ctxjev_core import _formats
from ctxjev_core._history.steps import Call, History, Message, Step
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.activity import activity_of
from ctxjev_core._understand.changes import changes_of
from ctxjev_core._understand.parts import Part
from ctxjev_core.errors import CtxjevError, StorageError
from ctxjev_core.evaluation.facts import facts_in
from ctxjev_core.transcripts import Transcript, load_transcript
from ctxjev_core.transcripts.sessions import LOG_SUFFIXES

MIN_HISTORY_TOKENS = 20_000
HORIZON_CALLS = 40
_MIN_FACTS = 3
_LOG_SUFFIXES = (*LOG_SUFFIXES, ".json", ".traj")


@dataclass(frozen=True)
class Case:
    messages: list[Message]
    """The run up to the cut."""
    facts: frozenset[str]
    """What one of the next calls used, only older tool traffic held, and nothing gave again."""
    edits: frozenset[str]
    """The texts that those calls replaced, where the history showed them whole."""


def logs_under(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise StorageError(f"cannot read {path}: No such file or directory")
        inside = (file for file in sorted(path.rglob("*")) if file.name.endswith(_LOG_SUFFIXES))
        found += filter(Path.is_file, inside) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def distinct_runs(
    logs: Iterable[Path], skipped: dict[Path, str] | None = None
) -> Iterator[tuple[Path, History]]:
    """Each stretch between a host's compactions, since the agent never saw two at once.

    A run that a fork repeats counts once, and one that ctxjev has cut not at all. `skipped`
    collects the unreadable logs.
    """
    seen: set[tuple[str, str]] = set()
    for log in logs:
        try:
            transcript: Transcript | None = load_transcript(log)
            while transcript:
                run = _formats.read(transcript.messages)
                opening = next(((call.call_id, call.output) for call in run.calls), None)
                if opening and opening not in seen and not transcript.is_copy:
                    seen.add(opening)
                    yield log, run
                transcript = transcript.before_compaction()
        except CtxjevError as error:
            if skipped is None:
                raise
            skipped[log] = str(error)


def texts_of(step: Step) -> list[str]:
    """What was typed, then what came back."""
    if isinstance(step, Call):
        return ["\n".join(strings_in(step.arguments)), step.output]
    return [step.text]


def shown_in(history: History) -> str:
    """All the text of a history, with file views as the files have them."""
    texts = (text for step in history.steps for text in texts_of(step))
    return "\n".join(Part("", text, 0, origin="file").text for text in texts)


def cases_of(run: History, cuts: Sequence[float]) -> Iterator[Case]:
    """`cuts` are shares of the run's tool rounds."""
    ends = {call.round: call for call in sorted(run.calls, key=lambda call: call.result_message)}
    rounds = sorted(number for number, call in ends.items() if call.result_message >= 0)
    facts = lru_cache(maxsize=None)(facts_in)
    for last in sorted({rounds[int(len(rounds) * share)] for share in cuts} if rounds else ()):
        end = ends[last].result_message + 1
        if sum(run.message_tokens[:end]) < MIN_HISTORY_TOKENS:
            continue
        older: set[str] = set()
        lasting: set[str] = set()
        for step in run.steps:
            if step.message < end:
                holder = older if isinstance(step, Call) and step.round < last else lasting
                holder.update(*map(facts, texts_of(step)))
        ahead = [step for step in run.steps if step.message >= end]
        needed, replaced = _needs(ahead, older - lasting, facts)
        if len(needed) >= _MIN_FACTS:
            shown = (
                shown_in(_formats.read(run.messages[:end], count_tokens=len)) if replaced else ""
            )
            edits = frozenset(text for text in replaced if text in shown)
            yield Case(run.messages[:end], frozenset(needed), edits)


def _needs(
    ahead: list[Step], unseen: set[str], facts: Callable[[str], frozenset[str]]
) -> tuple[set[str], set[str]]:
    needed: set[str] = set()
    replaced: set[str] = set()
    results: list[str] = []
    calls, current = 0, -1
    for step in ahead:
        if step.round != current:  # calls made together cannot have seen each other's results
            unseen.difference_update(*map(facts, results))
            results, current = [], step.round
        typed, *returned = texts_of(step)
        if isinstance(step, Call):
            needed |= facts(typed) & unseen
            changes = changes_of(step.arguments, activity_of(step.name, step.arguments))
            olds = (change.old for change in changes if change.old)
            replaced.update(old for old in olds if any(" " in f for f in facts(old) & unseen))
            if (calls := calls + 1) == HORIZON_CALLS:
                break
        unseen -= facts(typed)
        results += returned
    return needed, replaced
