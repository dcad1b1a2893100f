"""One long session: runs played back to back, through a `Compactor` and through truncation."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ctxjev_core import _formats
from ctxjev_core._history.steps import History, Message
from ctxjev_core._loop.compactor import Compactor
from ctxjev_core._score.table import ScorerChoice
from ctxjev_core._support.tokens import estimate_tokens
from ctxjev_core._understand.speech import instructions
from ctxjev_core.archive import tool
from ctxjev_core.evaluation.cases import MIN_HISTORY_TOKENS, Case, Hindsight, shown_in
from ctxjev_core.evaluation.measures import share_in
from ctxjev_core.evaluation.memory_store import MemoryStore
from ctxjev_core.evaluation.runs import messages_of

OURS, BASELINE = "ctxjev", "truncation"
SHORT_PROMPT_TOKENS = 400

_COUNTED_TEXTS = 20_000


class Compacted(NamedTuple):
    """What one compaction left. A share is `None` where there was nothing of the kind to keep."""

    size: float
    facts: float | None
    edits: float | None
    prompts: float | None


class Request(NamedTuple):
    """One that was sent after the session first passed the trigger."""

    pruner: str
    log: Path
    compactions: int
    """How many there have been, its own included."""
    is_over_trigger: bool
    compacted: Compacted | None


@dataclass
class _Loop:
    prune: Callable[[list[Message]], list[Message]]
    messages: list[Message] = field(default_factory=list)
    tokens: int = 0
    compactions: int = 0


class Session:
    def __init__(self, trigger_tokens: int, scorer: ScorerChoice) -> None:
        self.requests: list[Request] = []
        count = self._count = lru_cache(_COUNTED_TEXTS)(estimate_tokens)
        self._read = partial(_formats.read, count_tokens=count)
        self._compactor = Compactor(
            trigger_tokens=trigger_tokens, scorer=scorer, archive=MemoryStore(), count_tokens=count
        )
        self._loops = {OURS: _Loop(self._compactor.apply), BASELINE: _Loop(self._truncated)}
        self._trigger, self._runs = trigger_tokens, 0
        self._prompts: set[str] = set()
        self._missed: list[tuple[str, tool.Scope]] = []

    def play(self, log: Path, run: History) -> None:
        """Sends each request of the run, after all that the session holds so far."""
        self._runs += 1
        rounds, messages = map(list, zip(*messages_of(run, f"{self._runs}-")))
        hindsight, sizes, played = Hindsight(run), self._read(messages).message_tokens, 0
        for number, message, size in zip(rounds, messages, sizes):
            played += size
            for loop in self._loops.values():
                loop.messages.append(message)
                loop.tokens += size
            if message["role"] != "user":
                continue
            if message["content"][-1]["type"] == "text":
                words = [block for block in message["content"] if block["type"] == "text"]
                self._prompts |= self._prompts_in(self._read([{**message, "content": words}]))
            case = None
            if played >= MIN_HISTORY_TOKENS and any(map(self._is_over, self._loops.values())):
                case = hindsight.case(number, bisect_right(run.message_rounds, number))
            for name in self._loops:
                self._send(name, log, case)

    def searched(self, most: int) -> list[bool]:
        """For a sample of the facts that ctxjev missed, whether a search at the time showed each.

        It is a sample because every search reads all that the session has lost.
        """
        sample = random.Random(0).sample(self._missed, min(most, len(self._missed)))
        archive, room = self._compactor.archive, self._compactor.recall_tokens
        answers = (tool.answer(archive, scope, {"query": fact}, room) for fact, scope in sample)
        return [fact in str(answer) for (fact, _), answer in zip(sample, answers)]

    def _is_over(self, loop: _Loop) -> bool:
        return loop.tokens > self._trigger

    def _send(self, name: str, log: Path, case: Case | None) -> None:
        loop, compacted = self._loops[name], None
        # Under the trigger a `Compactor` changes nothing, and it catches up on what it was spared.
        if self._is_over(loop) and (sent := loop.prune(loop.messages)) != loop.messages:
            after = self._read(sent)
            loop.messages, loop.tokens = list(sent), after.tokens
            loop.compactions += 1
            compacted = self._judged(name, after, case)
        if loop.compactions or self._is_over(loop):
            request = Request(name, log, loop.compactions, self._is_over(loop), compacted)
            self.requests.append(request)

    def _judged(self, name: str, after: History, case: Case | None) -> Compacted:
        size, typed = after.tokens / self._trigger, self._prompts
        prompts = len(self._prompts_in(after) & typed) / len(typed) if typed else None
        if case is None:
            return Compacted(size, None, None, prompts)
        shown = shown_in(after)
        if name == OURS:
            scope = tool.scope_of(after.messages)
            self._missed += ((fact, scope) for fact in sorted(case.facts) if fact not in shown)
        return Compacted(size, share_in(shown, case.facts), share_in(shown, case.edits), prompts)

    def _prompts_in(self, history: History) -> set[str]:
        return {text for text in instructions(history) if self._count(text) <= SHORT_PROMPT_TOKENS}

    def _truncated(self, messages: list[Message]) -> list[Message]:
        """The first message, and the newest rounds that fit in the `Compactor`'s target."""
        sizes = self._read(messages).message_tokens
        start, excess = 1, sum(sizes) - self._compactor.target_tokens
        for index in range(1, len(messages)):
            if messages[index]["role"] == "assistant":
                start = index
                if excess <= 0:
                    break
            excess -= sizes[index]
        return [messages[0], *messages[start:]]
