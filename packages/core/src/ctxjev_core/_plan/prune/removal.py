"""The planner of `prune`: which entries go, and which are shortened."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, Literal, Union

from ctxjev_core._history.steps import Call, Constraint, Edits, History, Rewrite, Step
from ctxjev_core._plan.prune.protection import Protection
from ctxjev_core._plan.prune.verdicts import PruneDecision
from ctxjev_core._score.custom import call_each
from ctxjev_core._score.entries import entry_of, size_of
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._support.waiting import Work, wait
from ctxjev_core.errors import ScorerError

Summarize = Union[Literal["excerpt"], Callable[[str], Any]]

_SHORTENED = "[shortened by ctxjev from ~"
_NOTE = re.compile(r"\[ctxjev: removed [0-9,]+ earlier entr.*\]")


class Removal:
    """The edits so far, which grow by removing or shortening one more entry."""

    def __init__(
        self, history: History, decisions: dict[Step, PruneDecision], protection: Protection
    ) -> None:
        self._history, self.decisions = history, decisions
        self._protected = protection.reasons
        self._full_sizes = {step: size_of(history, step) for step in decisions}
        self._sizes = dict(self._full_sizes)
        self._groups = list(self._removable_groups())
        self.edits: Edits = {}
        self.tokens = sum(self._sizes.values())
        """What the entries hold now, without the note."""
        self._removed_entries = self._removed_tokens = 0

    def remove_drops(self) -> None:
        for group in self._groups:
            if all(self.decisions[step].action == "drop" for step in group):
                self._remove(group)

    def shorten(self, summarize: Summarize) -> Work[None]:
        steps = [step for step in self.decisions if self._can_shorten(step)]
        if callable(summarize):
            calls = ((redact_secrets(_text_of(step)),) for step in steps)
            texts = yield from wait(call_each(summarize, calls, "the summarize function"))
        else:
            texts = list(map(self._excerpt, steps))
        for step, text in zip(steps, texts):
            if not isinstance(text, str) or not text.strip():
                raise ScorerError(f"the summarize function must give text, and gave {text!r:.40}")
            size = self._history.count(text) + _call_tokens(step)
            if size < self._sizes[step]:
                self.tokens -= self._sizes[step] - size
                self.edits[step], self._sizes[step] = Rewrite(text), size

    def fit(self, target: int, *, noted: bool) -> None:
        """Removes the lowest scores, the older first on a tie, until the rest and the note fit."""

        def score(group: list[Step]) -> float:
            return max(self.decisions[step].combined_score for step in group)

        staying = [group for group in self._groups if self.edits.get(group[0], True) is not None]
        for group in sorted(staying, key=score):
            spare = target - self.tokens
            if spare >= 0 and (not noted or self._history.count(self.note) <= spare):
                return
            self._remove(group)

    @property
    def note(self) -> str:
        if not self._removed_entries:
            return ""
        entries = "entry" if self._removed_entries == 1 else "entries"
        return (
            f"[ctxjev: removed {self._removed_entries:,} earlier {entries} "
            f"(~{self._removed_tokens:,} tokens). Re-read or re-run what you still need.]"
        )

    def _removable_groups(self) -> Iterator[list[Step]]:
        """An entry alone, or the calls of a response that can only go together. Oldest first."""
        groups: dict[object, list[Step]] = defaultdict(list)
        tied = {step.round for step in self.decisions if step.constraint is Constraint.WITH_ROUND}
        for step in self.decisions:
            is_response = isinstance(step, Call) or step.role == "assistant"
            is_tied = is_response and step.round in tied and step.constraint
            groups[step.round if is_tied else step].append(step)
        for group in groups.values():
            if all(s not in self._protected and s.constraint < Constraint.STAYS for s in group):
                yield group

    def _remove(self, group: list[Step]) -> None:
        for step in group:
            self.edits[step] = None
            self.tokens -= self._sizes[step]
            self._removed_entries += 1
            self._removed_tokens += self._full_sizes[step]

    def _can_shorten(self, step: Step) -> bool:
        if self.decisions[step].action != "summarize" or step in self._protected:
            return False
        has_images = isinstance(step, Call) and bool(step.images)  # no text stands in for one
        text = _text_of(step)
        return bool(text.strip()) and not has_images and not text.startswith(_SHORTENED)

    def _excerpt(self, step: Step) -> str:
        size = self._sizes[step] - _call_tokens(step)
        return f"{_SHORTENED}{size:,} tokens] {entry_of(self._history, step).content}"


def _text_of(step: Step) -> str:
    return step.output if isinstance(step, Call) else step.text


def _call_tokens(step: Step) -> int:
    """The part of an entry that shortening leaves alone."""
    return step.argument_tokens if isinstance(step, Call) else 0


def ends_in_note(text: str) -> bool:
    """Whether the last line is a `Removal`'s note."""
    return bool(_NOTE.fullmatch(text, text.rfind("\n") + 1))
