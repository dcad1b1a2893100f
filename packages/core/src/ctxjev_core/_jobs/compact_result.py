"""What `compact_messages` returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ctxjev_core._history.cuts import Cut
from ctxjev_core._history.steps import Action, CacheCost, Call, Edits, History, Replacements, Step
from ctxjev_core._plan.compact.budget import Plan
from ctxjev_core._score.scorer import Usage
from ctxjev_core._understand.activity import activity_of, subject_of
from ctxjev_core.archive import Archive
from ctxjev_core.errors import RecallError

if TYPE_CHECKING:
    from ctxjev_core._jobs.passages import Passage

_SUBJECT_CHARS = 300


@dataclass(frozen=True)
class Decision:
    """What became of one text, or of one tool call with its result."""

    entry_id: str
    action: Action
    reason: str
    score: float | None
    """`None` for what was never up for cutting."""
    tokens_before: int
    tokens_after: int
    role: str
    tool_name: str | None = None
    subject: str = ""
    """The call's command, path or query."""
    path: str | None = None
    """The file that the call shows or changes."""
    cut_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class CompactResult:
    messages: Any = field(repr=False)
    """In the shape that came in: a list, or a request body. Untouched messages are the same
    objects."""
    decisions: tuple[Decision, ...] = field(repr=False)
    tokens_before: int
    tokens_after: int
    target_tokens: int
    over_budget: bool
    cache: CacheCost
    format: str
    scorer: str
    replacements: Replacements = field(repr=False)
    """The new form of each changed message, by its index in the input; `None` if it is gone."""
    cuts: Mapping[str, Cut] = field(repr=False)
    thinking_tokens_removed: int = 0
    usage: Usage = field(default_factory=Usage)
    notices: tuple[str, ...] = ()
    _archive: Archive | None = field(default=None, repr=False, compare=False)
    _steps: Sequence[Step] = field(default=(), repr=False, compare=False)
    _edits: Edits = field(default_factory=dict, repr=False, compare=False)

    def passages(self) -> dict[str, list[Passage]]:
        """By entry id, its arguments and text in order, divided into kept, cut and added."""
        from ctxjev_core._jobs.passages import passages_of

        return passages_of(self._steps, self._edits)

    def recall(self, cut_id: str) -> str | bytes:
        """The original, exactly: text, or the bytes of an image."""
        if cut_id in self.cuts:
            return self.cuts[cut_id].content
        if self._archive is None:
            raise RecallError(f"this compaction made no cut {cut_id[:60]!r}")
        return self._archive.recall(cut_id)


def decisions_of(
    before: History,
    plan: Plan,
    scores: Mapping[Call, float],
    pinned: Mapping[Call, str],
    unchanged_because: str,
) -> tuple[Decision, ...]:
    edits, cuts = plan.outcome
    survivors = iter(plan.after.calls)
    decisions = []
    for step in before.steps:
        if not isinstance(step, Call):
            size = step.tokens
            decisions.append(Decision(step.id, "keep", "words stay", None, size, size, step.role))
            continue
        action: Action = "keep" if step not in edits else "summarize" if edits[step] else "drop"
        candidate = plan.candidates.get(step)
        activity = candidate.facts.activity if candidate else activity_of(step.name, step.arguments)
        if candidate:
            reason = _reason(action, candidate.reason, candidate.facts.stale)
        else:
            reason = pinned.get(step, unchanged_because)
        decisions.append(
            Decision(
                step.id,
                action,
                reason,
                scores.get(step),
                step.tokens,
                0 if action == "drop" else next(survivors).tokens,
                "tool",
                step.name,
                " ".join(subject_of(step.arguments)[:_SUBJECT_CHARS].split()),
                activity.paths[0] if activity.paths and activity.kind != "search" else None,
                tuple(piece.id for piece in cuts.get(step, ())),
            )
        )
    return tuple(decisions)


def _reason(action: Action, rule: str, stale: bool) -> str:
    if action == "keep":
        return rule or "worth its size"
    if stale:
        return f"{rule}; file changed later" if rule else "file changed later"
    return rule or ("unlikely to be needed" if action == "drop" else "only part is likely needed")
