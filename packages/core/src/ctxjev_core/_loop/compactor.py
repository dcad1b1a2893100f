"""`Compactor`: compaction for agent loops that leaves the prompt cache intact in between."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache
from typing import Any, Literal

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking, strips_thinking
from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core._loop.memo import Memo
from ctxjev_core._loop.prefixes import unmarked
from ctxjev_core._loop.replay import LEAD_IN, Compaction, Conditions, Replay, Settings
from ctxjev_core._loop.summary import Summarizer
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._support.options import check_whole
from ctxjev_core._support.tokens import estimate_tokens
from ctxjev_core._support.waiting import Work, awaitable, blocking
from ctxjev_core.archive import ArchiveChoice, archive_for
from ctxjev_core.archive.tool import (
    NAME,
    definition,
    is_definition,
    result_for,
    scope_of,
)
from ctxjev_core.errors import OptionError

__all__ = ["Compaction", "Compactor"]

DEFAULT_TRIGGER = 100_000
TARGET_SHARE = 0.2  # see benchmarks/loop_cost.py: deeper saves little more, and loses more
_PREAMBLE_TEXTS = 64


class Compactor:
    """Call `apply` before each request. One instance serves any number of threads and loops.

    trigger_tokens: the size past which a request is compacted.
    target_tokens: the size to compact to; by default a fifth of the trigger.
    archive: the folder for the cuts; by default in the state folder. `False` stores nothing.
    recallable: whether notes tell the agent that it can recall. By default they do, except in a
        request body whose tools lack `recall_tool()`.
    summarize: called with the older words when they alone outgrow the target; returns a summary.
    on_compaction: called with the `Compaction` report of each one.
    memory_bytes: how much to remember. What is forgotten is worked out again.

    The other options are those of `compact_messages`. Callbacks may be coroutine functions.
    """

    recall_tool_name = NAME

    def __init__(
        self,
        *,
        trigger_tokens: int = DEFAULT_TRIGGER,
        target_tokens: int | None = None,
        goal: str | None = None,
        scorer: ScorerChoice = "reuse",
        keep_rounds: int = 1,
        pin: Collection[str] = (),
        archive: ArchiveChoice | Literal[False] | None = None,
        recallable: bool | None = None,
        model: str | None = None,
        thinking: Thinking = "auto",
        count_tokens: Callable[[str], int] | None = None,
        summarize: Summarizer | None = None,
        on_compaction: Callable[[Compaction], object] | None = None,
        memory_bytes: int = 64_000_000,
    ) -> None:
        check_whole(
            trigger_tokens=trigger_tokens,
            target_tokens=target_tokens,
            keep_rounds=keep_rounds,
            memory_bytes=memory_bytes,
        )
        if not trigger_tokens:
            raise OptionError(f"trigger_tokens must be 1 or more, not {trigger_tokens!r}")
        target = int(trigger_tokens * TARGET_SHARE) if target_tokens is None else target_tokens
        if target >= trigger_tokens:
            raise OptionError(f"target_tokens must be below trigger_tokens ({trigger_tokens})")
        if archive is False and recallable:
            raise OptionError("nothing is recallable without an archive")
        for name, callback in (("summarize", summarize), ("on_compaction", on_compaction)):
            if callback is not None and not callable(callback):
                raise OptionError(f"{name} must be a function, not {callback!r}")
        strips_thinking(thinking, model, {})  # a bad value fails now, not on the first request
        self.archive = None if archive is False else archive_for(archive)
        if self.archive:
            self.archive.check()
        self.trigger_tokens, self.target_tokens = trigger_tokens, target
        self._settings = Settings(
            trigger_tokens,
            target,
            goal,
            scorer_for(scorer),
            keep_rounds,
            frozenset([pin] if isinstance(pin, str) else pin),
            self.archive,
            count_tokens or estimate_tokens,
            summarize,
            on_compaction,
        )
        self._recallable = False if archive is False else recallable
        self._model, self._thinking = model, thinking
        self._memo = Memo(memory_bytes)
        self._count_preamble = lru_cache(_PREAMBLE_TEXTS)(self._settings.count)

    def _conditions(self, messages: Messages) -> Conditions:
        body = messages if isinstance(messages, Mapping) else {}
        listed = body.get("tools")
        tools = (
            unmarked([*map(_formats.plain, listed)]) if isinstance(listed, (list, tuple)) else []
        )
        preamble = {
            "system": body.get("system"),
            "instructions": body.get("instructions"),
            # A deferred tool can join a request without changing its prefix.
            "tools": [t for t in tools if not (isinstance(t, dict) and t.get("defer_loading"))],
        }
        sized = _formats.read(
            {**preamble, "messages": [LEAD_IN]}, count_tokens=self._count_preamble
        )
        strips = strips_thinking(self._thinking, self._model, body)
        recallable = self._recallable
        if recallable is None:
            recallable = body is not messages or any(map(is_definition, tools))
        return Conditions(
            preamble, sized.preamble_tokens, "strip" if strips else "keep", recallable
        )

    def _replacing(self, messages: Messages) -> Work[Replacements]:
        """What `apply` would change: the new form of each message by its index, or `None`."""
        if isinstance(messages, Mapping) and isinstance(messages.get("input"), str):
            return {}  # the Responses API takes a first request as bare text
        listed = _formats.message_list(messages)
        fold = Replay(self._settings, self._memo, self._conditions(messages), listed)
        return (yield from fold.run())

    def _applying(self, messages: Messages) -> Work[Any]:
        """What to send in place of `messages`, which is a list or a request body.

        Pass the full original each time, or continue from what this returned.
        """
        replacements = yield from self._replacing(messages)
        if not replacements and isinstance(messages, Mapping):
            return dict(messages)
        return _formats.with_replacements(messages, replacements)

    def _recalling(self, messages: Messages, call: Any) -> Work[Message]:
        """The result for a call of the recall tool, in the shape that goes with the call.

        `messages` is what `apply` was given or gave back. Only its own cuts can be recalled.
        """
        sent = yield from self._applying(messages)
        return result_for(call, self.archive, scope_of(sent))

    apply, aapply = blocking(_applying, "apply"), awaitable(_applying, "aapply")
    replacements, areplacements = (
        blocking(_replacing, "replacements"),
        awaitable(_replacing, "areplacements"),
    )
    recall, arecall = blocking(_recalling, "recall"), awaitable(_recalling, "arecall")

    @staticmethod
    def recall_tool(shape: str) -> dict[str, Any]:
        """The definition for `tools`: "anthropic", "openai-chat" or "openai-responses"."""
        return definition(shape)
