"""How much room Claude Code has, and how much of it a compacted history should take."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ctxjev_core.makeup import Makeup
from ctxjev_plugin.event import Json

# Tokenizers differ by less than this. A ratio outside it comes from a history too short to tell.
_LOWEST_SCALE, _HIGHEST_SCALE = 0.5, 4.0
# Shares of the room. Above the first, the next compaction would be only a few calls away.
_HIGHEST_FILL = 0.7
_FULL = 0.66
_LAST_RESORT = 0.55
_FIRST_WORDS = 0.3
_MOST_SPARED_WORDS = 0.2
_LEAST_PASSAGES = 0.1
# Folding leaves about this much to words for each token of passages.
_WORDS_PER_PASSAGE = 0.375
_LEAST_KEEP_FOR_WORDS = 0.1


class Window(NamedTuple):
    """The host's context, in the host's own tokens."""

    fixed: float
    """The system prompt and the tools."""
    scale: float
    """The host's tokens for each of ours."""
    threshold: int
    """Where automatic compaction fires."""

    @property
    def room(self) -> float:
        """What the history may grow to, in our tokens."""
        return max(self.threshold - self.fixed, 0) / self.scale

    def size_with(self, history_tokens: int) -> int:
        return round(self.fixed + history_tokens * self.scale)

    def is_crowded_by(self, history_tokens: float) -> bool:
        return history_tokens > _HIGHEST_FILL * self.room


def window_of(request: Json, history: list[Json], message_tokens: list[int]) -> Window:
    context = request["context"]
    breakdown = context.get("breakdown", {})
    used = (row for row in breakdown.get("categories", ()) if row["kind"] == "used")
    fixed, scale = sum(row["tokens"] for row in used if row.get("id") != "messages"), 1.0
    # The host reports on the main conversation only, and on what came before its last response.
    if context.get("tokens") and not request.get("agent_id"):
        last = max((n for n, each in enumerate(history) if each["role"] == "assistant"), default=0)
        answered = max(sum(message_tokens[:last]), 1)
        scale = min(max((context["tokens"] - fixed) / answered, _LOWEST_SCALE), _HIGHEST_SCALE)
        fixed = max(context["tokens"] - answered * scale, 0)
    window = Window(fixed, scale, breakdown.get("autoCompactThreshold") or context["window"])
    size = window.size_with(sum(message_tokens))
    # It has just fired at this size, whatever the settings say.
    if request["trigger"] == "auto" and (request.get("agent_id") or size < window.threshold):
        return window._replace(threshold=size)
    return window


class Budget(NamedTuple):
    """Options for `compact_messages`."""

    fold: bool
    keep_rounds: int
    keep: float | None = None
    target_tokens: int | None = None


def budgets(
    makeup: Makeup,
    window: Window,
    compacted: int,
    *,
    keep: float,
    keep_rounds: int,
    fold: bool,
    words_left: int,
) -> Iterator[Budget]:
    """The budgets to try, gentlest first. The first `compacted` messages have had their turn.

    Passages add up from one compaction to the next, by `keep` of what is new, until they take
    `keep` of the room. From then on, or once words have outgrown their share, old words fold.
    Folding spares some whatever their share, so the `words_left` by the last one get room on top.
    """
    room, words, traffic = window.room, makeup.words, sum(makeup.traffic.values())
    old = sum(tokens for index, tokens in makeup.traffic.items() if index < compacted)
    earned = old + keep * (traffic - old)
    few_words = max(keep, _LEAST_KEEP_FOR_WORDS) * _WORDS_PER_PASSAGE * room

    def passages(beside: float) -> float:
        free = max(_FULL * room - makeup.fixed - beside, _LEAST_PASSAGES * room)
        return min(earned, keep * room, free)

    if compacted:
        words_fit = words <= few_words and passages(words) == earned
    else:
        words_fit = words <= _FIRST_WORDS * room
    if words_fit or not fold:
        yield Budget(False, keep_rounds, passages(words) / max(traffic, 1))
    if fold and not (compacted and words_fit):
        allowed = max(few_words, min(words_left, _MOST_SPARED_WORDS * room))
        # Where the words did fit, they are why too little was saved.
        staying = min(words / 2 if words_fit else words, allowed)
        share = (staying + passages(staying)) / max(words + traffic, 1)
        yield Budget(True, keep_rounds, share)


def last_resort(makeup: Makeup, window: Window, *, fold: bool) -> Iterator[Budget]:
    """For when the latest rounds, or a paste in the latest prompt, leave too little room.

    There is none where words that cannot fold are the cause, since passages would only starve.
    """
    if fold or makeup.words <= _FIRST_WORDS * window.room:
        yield Budget(fold, 1, target_tokens=max(int(_LAST_RESORT * window.room), 1))
