"""`Compactor`: compaction for agent loops that leaves the prompt cache intact in between."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import cache, lru_cache
from typing import Any, Literal

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking, is_manual, model_named, strips_thinking
from ctxjev_core._history.steps import History, Message, Replacements
from ctxjev_core._loop.compaction import Compaction, Parties
from ctxjev_core._loop.memo import Memo, Sent
from ctxjev_core._loop.outbox import Outbox
from ctxjev_core._loop.prefixes import Prefixes, as_dicts, opening_of
from ctxjev_core._loop.replay import Purpose, Replay
from ctxjev_core._loop.summary import Summarizer
from ctxjev_core._loop.window import trigger_for
from ctxjev_core._plan.compact.brief import Options
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._support.options import check_whole, globs
from ctxjev_core._support.tokens import estimate_tokens
from ctxjev_core._support.waiting import Work, awaitable, blocking
from ctxjev_core.archive import ArchiveChoice, archive_for, tool
from ctxjev_core.errors import FormatError, OptionError

DEFAULT_TRIGGER = 100_000
TARGET_SHARE = 0.3
# How much of the target the system prompt, the tools and the newest results may take before it
# grows to make room for them. A target that the caller chose gives way later.
_OVERHEAD_SHARE, _CHOSEN_OVERHEAD_SHARE = 0.03, 0.5
_RECALL_SHARE = 0.3
_LEAST_RECALL_TOKENS = 200
_PREAMBLE_TEXTS = 256


class Compactor:
    """Call `apply` before each request. One instance serves any number of threads and loops.

    trigger_tokens: the size past which a request is compacted; 100,000 by default.
    window_tokens: in place of a trigger, the model's window in its own tokens.
    target_tokens: the size to compact to; by default three tenths of the trigger.
    fold: whether old conversation may go to the archive; by default, where it can be recalled.
    archive: a folder, URL or `Store` for the cuts; by default the state folder's. `False` is none.
    recallable: whether notes tell the agent that it can recall. By default they do, except in a
        request body whose tools lack `recall_tool()`.
    summarize: called with the words that fold, when they are many; returns a summary of them.
    on_compaction: called with the `Compaction` report of each one.
    memory_bytes: how much to remember. What is forgotten is worked out again.

    The other options are those of `compact_messages`. Callbacks may be coroutine functions.
    """

    recall_tool_name = tool.NAME

    def __init__(
        self,
        *,
        trigger_tokens: int | None = None,
        window_tokens: int | None = None,
        target_tokens: int | None = None,
        goal: str | None = None,
        scorer: ScorerChoice = "reuse",
        keep_rounds: int = 1,
        pin: Collection[str] = (),
        fold: bool | None = None,
        archive: ArchiveChoice | Literal[False] | None = None,
        recallable: bool | None = None,
        model: str | None = None,
        thinking: Thinking = "auto",
        count_tokens: Callable[[str], int] | None = None,
        summarize: Summarizer | None = None,
        on_compaction: Callable[[Compaction], object] | None = None,
        memory_bytes: int = 64_000_000,
    ) -> None:
        sizes = {"trigger_tokens": trigger_tokens, "window_tokens": window_tokens}
        check_whole(**sizes, target_tokens=target_tokens)
        check_whole(keep_rounds=keep_rounds, memory_bytes=memory_bytes)
        for name, size in sizes.items():
            if size == 0:
                raise OptionError(f"{name} must be 1 or more, not 0")
        if trigger_tokens and window_tokens:
            raise OptionError("give a trigger or a window, not both")
        if archive is False and recallable:
            raise OptionError("nothing is recallable without an archive")
        for name, callback in (("summarize", summarize), ("on_compaction", on_compaction)):
            if callback is not None and not callable(callback):
                raise OptionError(f"{name} must be a function, not {callback!r}")
        strips_thinking(thinking, model, {})  # a bad value fails now, not on the first request
        self._window, self._count = window_tokens, count_tokens
        self._model, self._thinking, self._fold = model, thinking, fold
        self._recallable = False if archive is False else recallable
        self._options = Options(goal, target_tokens, None, keep_rounds, globs(pin))
        self.trigger_tokens = trigger_tokens or DEFAULT_TRIGGER
        self.trigger_tokens, self.target_tokens = self._limits(model or "")
        if (target_tokens or 0) >= self.trigger_tokens:
            raise OptionError(f"target_tokens must be below trigger_tokens ({self.trigger_tokens})")
        self.recall_tokens = _recall_tokens(self.trigger_tokens, self.target_tokens, 0)
        """What `recall_tokens_for` gives where the system prompt and the tools are small."""
        chosen = scorer_for(scorer)
        self.archive = None if archive is False else archive_for(archive)
        if self.archive:
            self.archive.check()
        self._parties = Parties(
            chosen, self.archive, Outbox(memory_bytes), summarize, on_compaction
        )
        self._sent: Memo[Sent] = Memo(memory_bytes // 2)
        self._seen: Memo[Prefixes] = Memo(memory_bytes // 2)
        self._count_preamble = lru_cache(_PREAMBLE_TEXTS)(count_tokens or estimate_tokens)

    def _limits(self, model: str) -> tuple[int, int]:
        """The trigger and the target for a request to that model."""
        trigger, target = self.trigger_tokens, self._options.target_tokens
        if self._window:
            trigger = trigger_for(self._window, model, counts_exactly=self._count is not None)
        return trigger, int(trigger * TARGET_SHARE) if target is None else min(target, trigger - 1)

    def _replay(self, given: Messages) -> Replay:
        body = given if isinstance(given, Mapping) else {}
        model = model_named(self._model, body)
        trigger, target = self._limits(model)
        recallable = self._recallable
        if recallable is None:
            recallable = not isinstance(given, Mapping) or tool.is_declared(given)
        is_chosen = self._options.target_tokens is not None
        options = self._options._replace(
            target_tokens=target,
            fold=recallable if self._fold is None else self._fold,
            recallable=recallable,
            trigger=trigger,
            overhead_share=_CHOSEN_OVERHEAD_SHARE if is_chosen else _OVERHEAD_SHARE,
        )
        count = cache(self._count or estimate_tokens)
        preamble_tokens = _formats.preamble_tokens(given, self._count_preamble)

        def read(messages: list[Message], partial: bool) -> History:
            whole = messages if partial else _formats.with_messages(given, messages)
            try:
                return _formats.read(
                    whole,
                    model=model,
                    thinking=self._thinking,
                    count_tokens=count,
                    partial=partial,
                    folds=options.fold,
                )
            except FormatError:
                _formats.read(given, count_tokens=len)  # its error counts from the first message
                raise

        messages = as_dicts(_formats.message_list(given))
        opening = opening_of(messages)
        prefixes = self._seen.add(
            opening, Prefixes(messages, self._seen.get(opening)), replace=True
        )
        thinking = strips_thinking(self._thinking, model, body), is_manual(body)
        seed = repr((preamble_tokens, thinking, recallable, trigger)).encode()
        return Replay(prefixes, read, preamble_tokens, options, self._parties, self._sent, seed)

    def _changes(self, messages: Messages, purpose: Purpose) -> Work[Replacements]:
        if not _formats.has_history(messages):
            return {}
        return (yield from self._replay(messages).run(purpose))

    def _replacing(self, messages: Messages) -> Work[Replacements]:
        """What `apply` would change: the new form of each message by its index, or `None`."""
        return (yield from self._changes(messages, "apply"))

    def _applying(self, messages: Messages) -> Work[Any]:
        """What to send in place of `messages`, which is a list or a request body.

        Pass the full original each time, or continue from what this returned.
        """
        return _changed(messages, (yield from self._changes(messages, "apply")))

    def _shrinking(self, messages: Messages) -> Work[Any]:
        """What to send after the provider has found the request for `messages` too long.

        It is remembered, so that `apply` goes on from it.
        """
        return _changed(messages, (yield from self._changes(messages, "shrink")))

    def _recalling(self, messages: Messages, call: Any) -> Work[Message]:
        """The result for a call of the recall tool, in the shape that goes with the call.

        `messages` is what `apply` was given or gave back. Only its own cuts can be recalled.
        """
        sent = _changed(messages, (yield from self._changes(messages, "recall")))
        most = self.recall_tokens_for(messages)
        return tool.result_for(call, self.archive, tool.scope_of(sent), most)

    apply, aapply = blocking(_applying, "apply"), awaitable(_applying, "aapply")
    replacements = blocking(_replacing, "replacements")
    areplacements = awaitable(_replacing, "areplacements")
    shrink, ashrink = blocking(_shrinking, "shrink"), awaitable(_shrinking, "ashrink")
    recall, arecall = blocking(_recalling, "recall"), awaitable(_recalling, "arecall")

    def recall_tokens_for(self, messages: Messages) -> int:
        """The most that a recall's answer may take in this request, so as not to be cut unseen."""
        body = messages if isinstance(messages, Mapping) else {}
        fixed = _formats.standing_tokens(messages, self._count_preamble)
        return _recall_tokens(*self._limits(model_named(self._model, body)), fixed)

    @property
    def remembered_bytes(self) -> int:
        """About how much of `memory_bytes` is in use."""
        return self._sent.size + self._seen.size

    @staticmethod
    def recall_tool(shape: str) -> dict[str, Any]:
        """The definition for `tools`, in a format's shape, such as "anthropic" or "openai-chat"."""
        return tool.definition(shape)


def _changed(messages: Messages, replacements: Replacements) -> Any:
    if not replacements and isinstance(messages, Mapping):
        return dict(messages)
    return _formats.with_replacements(messages, replacements)


def _recall_tokens(trigger: int, target: int, fixed: int) -> int:
    return max(int((trigger - max(target, fixed)) * _RECALL_SHARE), _LEAST_RECALL_TOKENS)
