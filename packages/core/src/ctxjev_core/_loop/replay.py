"""One request's pass over a history: a step at each boundary that is not yet remembered.

A step sees the history as it stood at that boundary and nothing else, not even when it was last
compacted. So the original and the returned history lead to the same request, in any process.
"""

from __future__ import annotations

import logging
import math
import pickle
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from ctxjev_core import _formats
from ctxjev_core._formats.thinking import Thinking
from ctxjev_core._history.steps import History, Message, Replacements, replace_messages
from ctxjev_core._jobs.compact import compacting
from ctxjev_core._jobs.compact_result import CompactResult
from ctxjev_core._loop.memo import Memo, State
from ctxjev_core._loop.prefixes import Prefixes
from ctxjev_core._loop.summary import Summarizer, older_words, summarizing
from ctxjev_core._score.scorer import Scorer
from ctxjev_core._support.tokens import CountTokens
from ctxjev_core._support.waiting import Work, wait
from ctxjev_core.archive import Archive
from ctxjev_core.errors import FormatError

# Fractions of the share that a full compaction frees: how much one has to free to be worth a
# restart of the cache, and how much a history that is stuck above the trigger grows between tries.
_MIN_GAIN = 0.25
_RETRY_AFTER = 0.25
# Words are not summarised while they take less of the target than this.
_MIN_WORDS = 0.25
# A stretch of Responses items may hold no message, and would not pass for a history alone.
LEAD_IN: Message = {"role": "user", "content": "."}

_log = logging.getLogger("ctxjev")


@dataclass(frozen=True)
class Compaction:
    """The report on one compaction in a loop."""

    tokens_before: int
    tokens_after: int
    target_tokens: int
    over_budget: bool
    """Whether what has to stay, which is mostly text, exceeds the target."""
    applied: bool
    """False where too little could be freed, so that the history was left as it was."""
    summarized: bool
    replayed: bool
    """Whether it belongs to an earlier request, which this instance had to catch up on."""
    result: CompactResult = field(repr=False)
    """The decisions, cuts and scorer usage, whether applied or not."""


class Settings(NamedTuple):
    trigger: int
    target: int
    goal: str | None
    scorer: Scorer
    keep_rounds: int
    pin: Collection[str]
    archive: Archive | None
    count: CountTokens
    summarize: Summarizer | None
    on_compaction: Callable[[Compaction], object] | None


class Conditions(NamedTuple):
    """What a step depends on besides the messages."""

    preamble: dict[str, Any]
    preamble_tokens: int
    thinking: Thinking
    recallable: bool


class Replay:
    def __init__(
        self, settings: Settings, memo: Memo, request: Conditions, messages: Sequence[Any]
    ) -> None:
        self._settings, self._memo, self._request = settings, memo, request
        self._seed = repr((request.preamble_tokens, request.thinking, request.recallable)).encode()
        self._prefixes = Prefixes(messages, self._seed)
        self._count = cache(settings.count)
        self._freed = 1 - settings.target / settings.trigger
        self._window = settings.keep_rounds + 2

    def run(self) -> Work[Replacements]:
        hashes, memo = self._prefixes.hashes, self._memo
        resumed, first = memo.longest(hashes) or (0, State((self._request.preamble_tokens,)))
        start, state = resumed, first
        for end in [length for length in hashes if length > resumed]:
            size = state.sizes[-1] + self._tokens(start, end)
            start, state = end, State((*state.sizes, size)[-self._window :], state.frozen)
            if self._is_due(state.sizes):
                compacted, report = yield from self._compact(state, end)
                state = memo.add(hashes[end], compacted)
                yield from self._announce(report)
        if start > resumed:
            state = memo.add(hashes[start], state)
            if resumed and not first.is_checkpoint:
                memo.discard(hashes[resumed])
        return self._prefixes.with_markers(state.replacements)

    def _is_due(self, sizes: tuple[int, ...]) -> bool:
        """Being over the trigger is not enough, or a history that cannot shrink would always be."""
        level = self._level(sizes[-1])
        released = sizes[1] - sizes[0]  # the round that has just stopped being one of the latest
        is_bulky = released >= sizes[-1] * self._freed * _MIN_GAIN
        return level > self._level(sizes[-2]) or (level > 0 and is_bulky)

    def _level(self, size: int) -> int:
        """0 up to the trigger, and one more for each stretch beyond it."""
        if size <= self._settings.trigger:
            return 0
        return math.ceil(math.log(size / self._settings.trigger, 1 + self._freed * _RETRY_AFTER))

    def _tokens(self, start: int, end: int) -> int:
        messages = self._prefixes.messages
        try:
            stretch = _formats.read([LEAD_IN, *messages[start:end]], count_tokens=self._count)
        except FormatError:
            _formats.read(messages[:end], count_tokens=len)  # says which message is at fault
            raise
        return sum(stretch.message_tokens[1:])

    def _body(self, replacements: Replacements, end: int) -> dict[str, Any]:
        messages = replace_messages(self._prefixes.messages[:end], replacements)
        return {**self._request.preamble, "messages": messages}

    def _read(self, body: dict[str, Any]) -> History:
        return _formats.read(body, thinking=self._request.thinking, count_tokens=self._count)

    def _compacting(self, body: dict[str, Any]) -> Work[CompactResult]:
        settings = self._settings
        return compacting(
            body,
            settings.goal,
            target_tokens=settings.target,
            scorer=settings.scorer,
            keep_rounds=settings.keep_rounds,
            pin=settings.pin,
            recallable=self._request.recallable,
            thinking=self._request.thinking,
            count_tokens=self._count,
        )

    def _compact(self, state: State, end: int) -> Work[tuple[State, Compaction]]:
        settings, replacements = self._settings, state.replacements
        body = self._body(replacements, end)
        result = yield from self._compacting(body)
        before, summary_cuts = result.tokens_before, []
        enough = before * (1 - self._freed * _MIN_GAIN)
        if settings.summarize and result.over_budget:
            history = self._read(body)
            words = older_words(history, settings.keep_rounds)
            size = sum(step.tokens for step in words)
            recent = history.rounds - settings.keep_rounds
            passing = sum(call.tokens for call in history.calls if call.round > recent)
            if (
                result.tokens_after - passing > settings.target
                and result.tokens_after - size <= enough
                and size > settings.target * _MIN_WORDS
            ):
                changes, original = yield from summarizing(
                    history, words, settings.summarize, settings.archive, self._request.recallable
                )
                summary_cuts.append(original)
                replacements = _composed(replacements, changes, end)
                result = yield from self._compacting(self._body(replacements, end))

        applied = result.tokens_after <= enough
        if applied:
            if settings.archive:
                settings.archive.store([*summary_cuts, *result.cuts.values()])
            replacements = _composed(replacements, result.replacements, end)
            state = State(self._remember_sent(result.messages), pickle.dumps(replacements))
        after = result.tokens_after if applied else before
        report = Compaction(
            tokens_before=before,
            tokens_after=after,
            target_tokens=settings.target,
            over_budget=after > settings.target,
            applied=applied,
            summarized=applied and bool(summary_cuts),
            replayed=end < max(self._prefixes.hashes),
            result=result,
        )
        return state._replace(is_checkpoint=True), report

    def _remember_sent(self, body: dict[str, Any]) -> tuple[int, ...]:
        """Prepares for a caller who continues from this history, and gives its latest sizes."""
        history = self._read(body)
        totals = list(accumulate(history.message_tokens, initial=history.preamble_tokens))
        hashes = Prefixes(history.messages, self._seed).hashes
        sizes = tuple(totals[length] for length in (0, *hashes))[-self._window :]
        if digest := hashes.get(len(history.messages)):
            self._memo.add(digest, State(sizes, is_checkpoint=True))
        return sizes

    def _announce(self, report: Compaction) -> Work[None]:
        if report.tokens_after > self._settings.trigger:
            _log.warning(
                "a history of %d tokens cannot be brought under the trigger of %d",
                report.tokens_after,
                self._settings.trigger,
            )
        if self._settings.on_compaction:
            yield from wait(self._settings.on_compaction(report))


def _composed(earlier: Replacements, later: Replacements, length: int) -> Replacements:
    """Both sets of changes by original index, where `later` counts what `earlier` left."""
    survivors = [i for i in range(length) if i not in earlier or earlier[i] is not None]
    return {**earlier, **{survivors[index]: message for index, message in later.items()}}
