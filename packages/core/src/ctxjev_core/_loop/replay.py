"""One request's pass over a history: a step at each boundary that is not yet remembered.

A boundary is where a request ended and the model answered. A step sees the history as it stood
there and nothing else, not even when it was last compacted. So the original and the returned
history lead to the same request, in any process.
"""

from __future__ import annotations

import math
import os
import pickle
from collections.abc import Callable
from itertools import accumulate
from typing import Literal

from ctxjev_core._history.cuts import TEXT_SUFFIX
from ctxjev_core._history.notes import named_in
from ctxjev_core._history.steps import History, Message, Replacements, replace_messages
from ctxjev_core._loop.compaction import (
    Attempt,
    Compaction,
    Parties,
    attempting,
    attempting_unstored,
    log,
    report_failure,
)
from ctxjev_core._loop.memo import Memo, Sent
from ctxjev_core._loop.prefixes import Prefixes
from ctxjev_core._plan.compact.brief import Options
from ctxjev_core._support.waiting import Work, wait
from ctxjev_core.errors import StorageError

Purpose = Literal["apply", "shrink", "recall"]
Read = Callable[[list[Message], bool], History]
"""Reads messages as this request would hold them; or, given `True`, as a bare stretch."""

# For a history that cannot come under the trigger: the least share that a compaction must free
# to be worth a restart of the cache, and how much the history grows between tries.
_LEAST_GAIN = 0.2
_RETRY_AFTER = 0.1
# After a provider has refused a request: the most of it that may be sent, and the aim.
_SHRUNK_CEILING, _SHRUNK_TARGET = 0.7, 0.35


class Replay:
    def __init__(
        self,
        prefixes: Prefixes,
        read: Read,
        preamble_tokens: int,
        options: Options,
        parties: Parties,
        memo: Memo[Sent],
        seed: bytes,
    ) -> None:
        """`seed` stands for all that a step depends on besides the messages."""
        self._prefixes, self._read, self._preamble_tokens = prefixes, read, preamble_tokens
        self._options, self._parties, self._memo, self._seed = options, parties, memo, seed
        self._trigger = options.trigger or 1
        self._window = options.keep_rounds + 2
        self._end = 0
        """The last boundary, which is this request's."""
        self._last_thinking = -1

    def _key(self, length: int) -> bytes:
        return self._seed + self._prefixes.hashes[length]

    def run(self, purpose: Purpose) -> Work[Replacements]:
        resumed, first, stretch = self._resume(purpose == "recall")
        ends, state, start = boundaries(stretch), first, stretch.context_start
        self._end = resumed + max(ends, default=0)
        self._last_thinking = resumed + max(stretch.thinking_tokens, default=-resumed - 1)
        if start:  # the provider has summarised all before it
            state = state._replace(sizes=(self._preamble_tokens,))
        for end in (end for end in ends if end > stretch.context_start):
            size = state.sizes[-1] + sum(stretch.message_tokens[start:end])
            state = state._replace(sizes=(*state.sizes, size)[-self._window :], is_checkpoint=False)
            start, end = end, resumed + end
            if self._is_due(state.sizes) or end == state.void_until:
                state = yield from self._step(state, end, self._options)
        if self._end > resumed:
            state = self._memo.add(self._key(self._end), state)
            if resumed and not first.is_checkpoint:
                self._memo.discard(self._key(resumed))
        if purpose == "shrink" and self._end:
            size = state.sizes[-1]
            target = min(self._options.target_tokens or 0, int(size * _SHRUNK_TARGET))
            harder = self._options._replace(
                target_tokens=target, trigger=int(size * _SHRUNK_CEILING) + 1
            )
            state = yield from self._step(state, self._end, harder)
        return self._prefixes.with_markers(state.replacements)

    def _resume(self, recalling: bool) -> tuple[int, Sent, History]:
        """The longest known prefix that still ends at a boundary, its state, and the rest."""
        messages = self._prefixes.messages
        for length in range(len(messages), 0, -1):
            if not (state := self._memo.get(self._key(length))):
                continue
            if any(self._was_deleted(cut_id, recalling) for cut_id in state.witnesses):
                self._memo.discard(self._key(length))  # working it out again stores its cuts
                continue
            stretch = self._read(messages[length:], True)
            if stretch.message_sides[:1] in ([], ["model"]):
                return length, state, stretch
        return 0, Sent((self._preamble_tokens,)), self._read(messages, False)

    def _was_deleted(self, cut_id: str, recalling: bool) -> bool:
        """A folder is looked at on every request. Any other store is slow, so only for a recall."""
        if not (archive := self._parties.archive):
            return False
        folder = archive.folder
        if os.path.lexists(f"{folder}/{cut_id}{TEXT_SUFFIX}") if folder else not recalling:
            return False
        try:
            return not archive.holds(cut_id)
        except StorageError:
            return False

    def _is_due(self, sizes: tuple[int, ...]) -> bool:
        """Always on passing the trigger. A history that stayed over it waits until more can go."""
        level = self._level(sizes[-1])
        released = sizes[1] - sizes[0]  # the round that has just stopped being one of the latest
        could_help = sizes[-1] - released <= max(self._trigger, sizes[-1] * (1 - _LEAST_GAIN))
        return level > self._level(sizes[-2]) or (level > 0 and could_help)

    def _level(self, size: int) -> int:
        """0 up to the trigger, and one more for each stretch beyond it."""
        if size <= self._trigger:
            return 0
        return math.ceil(math.log(size / self._trigger, 1 + _RETRY_AFTER))

    def _step(self, state: Sent, end: int, options: Options) -> Work[Sent]:
        """Compacts the history as it stood at `end`, if that is worth it and the cuts are safe."""
        earlier, errors, is_forced = state.replacements, list[str](), options is not self._options
        history = self._read(replace_messages(self._prefixes.messages[:end], earlier), False)
        history.voids_all_thinking = end == state.void_until
        made = yield from attempting(history, options, self._parties, errors)
        enough = max(options.trigger or 0, history.tokens * (1 - _LEAST_GAIN))
        is_worth = made.after.tokens <= enough or history.voids_all_thinking
        applied = is_worth and bool(made.result.replacements)
        try:
            if applied and self._parties.archive:
                state = state._replace(void_until=self._void_until(state, end, history, made))
                self._parties.outbox.store(self._parties.archive, made.result.cuts.values())
                state = state._replace(witnesses=(*state.witnesses[:1], *_witness_of(made)))
        except StorageError as error:
            report_failure("the archive", error, errors)
            # The failure may pass, so the first try changes nothing.
            if applied := self._level(history.tokens) > 1 or is_forced:
                made = yield from attempting_unstored(history, options, self._parties, errors)
        if applied:
            frozen = pickle.dumps(_composed(earlier, made.result.replacements, end))
            state = state._replace(sizes=self._remember_sent(made.after), frozen=frozen)
        state = state._replace(is_checkpoint=True)
        state = self._memo.add(self._key(end), state, replace=is_forced)
        yield from self._announce(made, applied, end, errors)
        return state

    def _void_until(self, state: Sent, end: int, history: History, made: Attempt) -> int:
        """How far thinking is void because this compaction, which is only replayed, was never sent.

        One that was sent left its cuts in the archive. One that was not is recorded there, so
        that every later replay removes the same thinking.
        """
        archive, ids = self._parties.archive, sorted(made.result.cuts)
        matters = history.strips_thinking and self._last_thinking >= end and end < self._end
        if not (archive and ids and matters) or state.void_until > end:
            return state.void_until
        key = self._prefixes.hashes[end].hex()[:32] + ids[0]
        if recorded := archive.record("unsent", key):
            return int(recorded)
        texts = [cut.id for cut in made.result.cuts.values() if isinstance(cut.content, str)]
        if len(archive.texts(texts)) == len(texts):
            return state.void_until
        return int(archive.set_record("unsent", key, str(self._end)))

    def _remember_sent(self, sent: History) -> tuple[int, ...]:
        """Prepares for a caller who continues from this history, and gives its latest sizes."""
        counted = [0] * sent.context_start + sent.message_tokens[sent.context_start :]
        totals = list(accumulate(counted, initial=sent.preamble_tokens))
        sizes = tuple(totals[length] for length in (0, *boundaries(sent)))[-self._window :]
        self._memo.add(
            self._seed + Prefixes(sent.messages).hashes[-1], Sent(sizes, is_checkpoint=True)
        )
        return sizes

    def _announce(self, made: Attempt, applied: bool, end: int, errors: list[str]) -> Work[None]:
        result = made.result
        after = result.tokens_after if applied else result.tokens_before
        if result.tokens_after > self._trigger:
            log.warning(
                "a history of %d tokens cannot be brought under the trigger of %d%s",
                result.tokens_before,
                self._trigger,
                "".join(f"; {notice}" for notice in result.notices),
            )
        report = Compaction(
            tokens_before=result.tokens_before,
            tokens_after=after,
            target_tokens=result.target_tokens,
            over_budget=after > result.target_tokens,
            applied=applied,
            summarized=applied and made.summarized,
            replayed=end < self._end,
            result=result,
            errors=tuple(errors),
        )
        try:
            if self._parties.on_compaction:
                yield from wait(self._parties.on_compaction(report))
        except Exception as error:
            report_failure("on_compaction", error, errors)


def boundaries(history: History) -> list[int]:
    """The lengths at which a request ended: before each response, and at the end if none is."""
    sides, rounds = history.message_sides, history.message_rounds
    starts = (
        i for i in range(1, len(sides)) if rounds[i] > rounds[i - 1] and sides[i - 1] != "model"
    )
    return [*starts, len(sides)] if sides and sides[-1] != "model" else list(starts)


def _witness_of(made: Attempt) -> list[str]:
    """A cut that a note names, since no other conversation could have stored that one again."""
    return [named.id for named in named_in(made.after) if named.id in made.result.cuts][:1]


def _composed(earlier: Replacements, later: Replacements, length: int) -> Replacements:
    """Both sets of changes by original index, where `later` counts what `earlier` left."""
    survivors = [i for i in range(length) if i not in earlier or earlier[i] is not None]
    return {**earlier, **{survivors[index]: message for index, message in later.items()}}
