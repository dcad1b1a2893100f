"""What `compact_messages` returns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ctxjev_core import _formats
from ctxjev_core._history.cuts import Cut
from ctxjev_core._history.steps import Action, CacheCost, Call, Replacements, Step, Text
from ctxjev_core._plan.compact.brief import Brief
from ctxjev_core._plan.compact.budget import UNSEEN, Plan
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.folding import NARRATION, PASTE
from ctxjev_core._plan.compact.render import Rendered
from ctxjev_core._plan.compact.rules import LATEST_CHECK
from ctxjev_core._score.scorer import Scorer, Scores, Usage
from ctxjev_core._understand.activity import subject_of
from ctxjev_core.archive import Archive
from ctxjev_core.errors import RecallError

if TYPE_CHECKING:
    from ctxjev_core._jobs.passages import Passage

_SUBJECT_CHARS = 300
_NOTABLE_SHARE = 0.3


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
    is_excerpt: bool = False
    """Whether what stays of it is less than its original, through this compaction or an earlier."""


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
    _rendered: Rendered = field(default_factory=Rendered, repr=False, compare=False)

    def passages(self) -> dict[str, list[Passage]]:
        """By entry id, its arguments and text in order, divided into kept, cut and added."""
        from ctxjev_core._jobs.passages import passages_of

        return passages_of(self._steps, self._rendered.edits, self._rendered.excerpts)

    def recall(self, cut_id: str) -> str | bytes:
        """The original, exactly: text, or the bytes of an image."""
        if cut_id in self.cuts:
            return self.cuts[cut_id].content
        if self._archive is None:
            raise RecallError(f"this compaction made no cut {cut_id[:60]!r}")
        return self._archive.recall(cut_id)


def result_of(
    given: _formats.Messages,
    brief: Brief,
    plan: Plan,
    scorer: Scorer,
    scores: Scores,
    archive: Archive | None = None,
) -> CompactResult:
    before, after = brief.history, plan.after
    target = after.tokens if plan.target is None else plan.target
    return CompactResult(
        messages=_formats.with_replacements(given, plan.replacements),
        decisions=tuple(_decisions(brief, plan, scores)),
        tokens_before=before.tokens,
        tokens_after=after.tokens,
        target_tokens=target,
        over_budget=after.tokens > target,
        cache=_formats.cache_cost(plan.replacements, after),
        format=before.format,
        scorer=scorer.name,
        replacements=plan.replacements,
        cuts={piece.id: piece for pieces in plan.rendered.cuts.values() for piece in pieces},
        thinking_tokens_removed=sum(before.thinking_tokens.values())
        - sum(after.thinking_tokens.values()),
        usage=scores.usage,
        notices=(*before.notices, *_notices(brief, after.tokens), *scores.notices),
        _archive=archive,
        _steps=_steps_told(brief, plan),
        _rendered=plan.rendered,
    )


def _steps_told(brief: Brief, plan: Plan) -> list[Step]:
    """A user's picture is an entry only where it was folded."""
    history = brief.history
    folded = [picture for picture in history.pictures if picture in plan.rendered.edits]
    return sorted([*history.steps, *folded], key=lambda s: s.message) if folded else history.steps


def _notices(brief: Brief, size: int) -> Iterator[str]:
    """Where much of what stays could not be cut, what it is and why."""
    history = brief.history
    fixed: Counter[str] = Counter()
    for call in brief.pinned:
        if call.fixed_because and call.round < history.rounds:
            fixed[call.fixed_because] += call.tokens
    if (total := sum(fixed.values())) > size * _NOTABLE_SHARE:
        yield f"{total:,} tokens of tool calls cannot be cut: {fixed.most_common(1)[0][0]}"
    words = [s for s in history.steps if isinstance(s, Text) and s.role in ("user", "assistant")]
    total = sum(step.tokens for step in (*words, *history.pictures))
    is_stuck = not history.calls or (brief.target is not None and size > brief.target)
    if is_stuck and not brief.options.fold and total > size * 2 * _NOTABLE_SHARE:
        yield f"{total:,} tokens are the conversation itself, which only folding can cut"


def _decisions(brief: Brief, plan: Plan, scores: Scores) -> Iterator[Decision]:
    edits, cuts = plan.rendered.edits, plan.rendered.cuts
    relevance = dict(zip(brief.open_calls, scores.relevance))
    survivors = iter(plan.after.calls)
    for step in _steps_told(brief, plan):
        edit = edits.get(step)
        action: Action = "keep" if step not in edits else "summarize" if edit else "drop"
        cut_ids = tuple(piece.id for piece in cuts.get(step, ()))
        is_excerpt = step in plan.rendered.excerpts
        if not isinstance(step, Call):
            size = brief.history.count(edit.text) if edit else step.tokens * (action == "keep")
            reason = _text_reason(step, action, brief)
            yield Decision(
                step.id,
                action,
                reason,
                score=None,
                tokens_before=step.tokens,
                tokens_after=size,
                role=step.role,
                cut_ids=cut_ids,
                is_excerpt=is_excerpt,
            )
            continue
        facts, candidate = brief.facts.calls[step], plan.candidates.get(step)
        paths = facts.activity.paths if facts.activity.kind != "search" else ()
        untouched = brief.pinned.get(step, plan.unchanged_because)
        yield Decision(
            step.id,
            action,
            _call_reason(candidate, action, is_excerpt) if candidate else untouched,
            score=relevance.get(step),
            tokens_before=step.tokens,
            tokens_after=0 if action == "drop" else next(survivors).tokens,
            role="tool",
            tool_name=step.name,
            subject=" ".join(subject_of(step.arguments)[:_SUBJECT_CHARS].split()),
            path=paths[0] if paths else None,
            cut_ids=cut_ids,
            is_excerpt=action != "drop" and (is_excerpt or bool(facts.cuts)),
        )


def _text_reason(text: Text, action: Action, brief: Brief) -> str:
    if action == "drop" or text in brief.folding.removed:
        return brief.folding.removed.get(text, NARRATION)
    if action == "keep":
        return "words stay"
    return PASTE if text in brief.folding.pastes else "whole, with a note on what followed"


def _call_reason(candidate: Candidate, action: Action, is_excerpt: bool) -> str:
    """Why its text went, or else why it stayed."""
    facts = candidate.facts
    if action == "keep":
        return candidate.reason or (
            "small enough to stay" if candidate.is_small else "likely needed"
        )
    if action == "drop":
        return "old; a line says what it did" if candidate.deed else "unlikely to be needed again"
    if not is_excerpt:
        return "whole, with a note on calls that went"
    if candidate.reason == UNSEEN:
        return UNSEEN
    if candidate.reason == LATEST_CHECK:
        return "mainly the outcome is needed"
    has_passages = any(1 in kept for kept in candidate.kept.values())
    return facts.stale or (
        "only part is likely needed" if has_passages else "unlikely to be needed again"
    )
