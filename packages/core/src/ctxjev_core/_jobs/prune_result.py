"""What `prune_messages` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ctxjev_core._history.steps import CacheCost, Edits, Replacements
from ctxjev_core._jobs.analyze import Analysis
from ctxjev_core._plan.prune.verdicts import PruneDecision

if TYPE_CHECKING:
    from ctxjev_core._jobs.passages import Passage


@dataclass(frozen=True)
class KeptDrops:
    """The ids of the entries that stay although their verdict is drop, by the first reason."""

    first_message: tuple[str, ...] = ()
    latest_turn: tuple[str, ...] = ()
    last_messages: tuple[str, ...] = ()
    user_text: tuple[str, ...] = ()
    no_net_saving: tuple[str, ...] = ()
    below_min_saved: tuple[str, ...] = ()
    provider_rule: tuple[str, ...] = ()
    """The provider would reject the request without them."""


@dataclass(frozen=True)
class PruneResult:
    messages: Any = field(repr=False)
    """In the shape that came in. Untouched messages are the same objects."""
    removed: tuple[str, ...]
    summarized: tuple[str, ...]
    saved_tokens: int
    """What the entries lost, at their full size, less the note."""
    cache: CacheCost
    over_budget: bool
    held_back: int | None
    """The saving that was passed up for being under `min_saved_tokens`."""
    note_omitted: bool
    """Whether entries went and no message could take the note."""
    kept_drops: KeptDrops
    thinking_tokens_removed: int
    notices: tuple[str, ...]
    analysis: Analysis = field(repr=False)
    replacements: Replacements = field(repr=False)
    """The new form of each changed message, by its index in the input; `None` if it is gone."""
    _edits: Edits = field(repr=False, compare=False)

    @property
    def decisions(self) -> tuple[PruneDecision, ...]:
        return self.analysis.decisions

    def passages(self) -> dict[str, list[Passage]]:
        """By entry id, its arguments and text in order, divided into kept, cut and added."""
        from ctxjev_core._jobs.passages import passages_of

        return passages_of(self.analysis._task.steps, self._edits)
