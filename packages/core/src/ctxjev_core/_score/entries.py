"""Steps as the short, masked entries that scorers and reports show."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from ctxjev_core._history.steps import Call, Entry, History, Step
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._support.text import clip
from ctxjev_core._understand.activity import activity_of, subject_of
from ctxjev_core._understand.outcomes import outcome_of

Role = Literal["user", "assistant", "tool"]

_EXCERPT_CHARS = 600
_HEAD_CHARS, _TAIL_CHARS = 360, 237
_ARGUMENT_CHARS = 160


def conversation(history: History) -> list[Step]:
    """The steps that are entries, which system and developer instructions are not."""
    steps = history.steps
    return [step for step in steps if isinstance(step, Call) or step.role in ("user", "assistant")]


def timestamp_of(history: History, step: Step) -> float:
    return history.entries[step.message].timestamp if history.entries else step.message


def size_of(history: History, step: Step) -> int:
    """The tokens that an entry stands for, which in an entry list can exceed its content's."""
    stated = history.entries[step.message].source_tokens if history.entries else None
    return step.tokens if stated is None else round(stated)


def masked(entry: Entry) -> Entry:
    name = entry.tool_name and redact_secrets(entry.tool_name)
    return replace(entry, content=redact_secrets(entry.content), tool_name=name)


def flatten(text: str) -> str:
    """Masked before anything is cut, since a secret's stump would not be recognised."""
    return " ".join(redact_secrets(text).split())


def entry_of(history: History, step: Step) -> Entry:
    """An entry list's own entries come back as they were given, and so are not yet masked."""
    if history.entries:
        return history.entries[step.message]
    if not isinstance(step, Call):
        content = clip(flatten(step.text), _EXCERPT_CHARS)
        role: Role = "assistant" if step.role == "assistant" else "user"
        return Entry(step.id, role, content, step.message, None, step.tokens)
    subject = clip(flatten(subject_of(step.arguments)), _ARGUMENT_CHARS)
    failed = outcome_of(step, activity_of(step.name, step.arguments)) == "failed"
    content = f"{step.name}({subject}){' [error]' if failed else ''}: {flatten(step.output)}"
    if len(content) > _EXCERPT_CHARS:
        content = f"{content[:_HEAD_CHARS]} … {content[-_TAIL_CHARS:]}"
    return Entry(step.id, "tool", content, step.message, step.name, step.tokens)
