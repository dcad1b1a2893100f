"""The few entries of a history that are most worth repeating once a summary has replaced it."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from ctxjev_core import _formats
from ctxjev_core._formats import Messages
from ctxjev_core._history.steps import Call, Step
from ctxjev_core._score.entries import flatten
from ctxjev_core._score.scorer import (
    DROP_BELOW,
    RECENCY_WEIGHT,
    ScoreRequest,
    Usage,
    ValuedLines,
    blend,
)
from ctxjev_core._score.table import ScorerChoice, scorer_for
from ctxjev_core._score.terms import overlap, terms
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._support.text import clip
from ctxjev_core._support.waiting import Work, blocking, wait
from ctxjev_core._understand.activity import activity_of, subject_of
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.speech import default_goal, spoken

_SHORTEST_TEXT_BYTES = 20
_DUPLICATE_SHARE = 0.6
_SUBJECT_CHARS = 100
_RULE = re.compile(r"\b(?:never|always|do not|don't|must)\b", re.IGNORECASE)


class Highlight(NamedTuple):
    source: str
    """`user`, `assistant`, or a tool's name with its command or path."""
    text: str
    """Verbatim lines with their gaps marked, and secrets masked."""


class Highlights(NamedTuple):
    excerpts: list[Highlight]
    usage: Usage = Usage()
    notices: tuple[str, ...] = ()


def goal_of(messages: Messages) -> str:
    """The goal that applies when none is given: the first request plus the latest instruction."""
    return default_goal(_formats.read(messages, count_tokens=len))


def _highlighting(
    messages: Messages,
    goal: str,
    *,
    scorer: ScorerChoice = "reuse",
    limit: int = 5,
    max_chars: int = 600,
    speakers: Collection[str] = ("user", "assistant"),
) -> Work[Highlights]:
    """Up to `limit` excerpts of tool results and of what `speakers` said, in their first order.

    The user's standing rules come first, in up to half of the places. Then come the entries that
    share words with the goal, and then the rest, each by score.
    """
    history = _formats.read(messages)
    texts = {step: text for step in history.steps if (text := _quotable(step, goal, speakers))}
    if not texts:
        return Highlights([])
    chosen = scorer_for(scorer)
    scores = yield from wait(chosen.score(ScoreRequest(history, goal, list(texts), "prune")))
    passages = scores.valuation.passages if scores.valuation else {}
    wanted = terms(goal)
    rules = [step for step, text in texts.items() if _states_rule(step, text)][::-1][: limit // 2]
    ranks = {}
    for place, (step, relevance) in enumerate(zip(texts, scores.relevance)):
        score = blend(relevance, place / len(texts), RECENCY_WEIGHT)
        on_topic = relevance >= DROP_BELOW if chosen.judges else overlap(wanted, texts[step]) > 0
        if step in rules or on_topic or not (chosen.judges or scores.unranked):
            ranks[step] = (step in rules, on_topic, score)
    picked: dict[Step, Highlight] = {}
    for step in sorted(ranks, key=ranks.__getitem__, reverse=True):
        valued = passages.get(step, []) if isinstance(step, Call) else []
        excerpt = _excerpt(texts[step], wanted, valued, max_chars, for_rule=step in rules)
        found = Highlight(_source(step), excerpt)
        if found.text and not any(_repeats(found.text, other.text) for other in picked.values()):
            picked[step] = found
        if len(picked) == limit:
            break
    excerpts = [picked[step] for step in texts if step in picked]
    return Highlights(excerpts, scores.usage, scores.notices)


highlights = blocking(_highlighting, "highlights")


def _quotable(step: Step, goal: str, speakers: Collection[str]) -> str:
    if isinstance(step, Call):
        only_confirms = activity_of(step.name, step.arguments).kind in ("edit", "write")
        output = step.output.partition("\n<system-reminder>")[0]  # the rest is the host's
        return "" if only_confirms and not step.failed else output.strip()
    text = spoken(step.text) if step.role == "user" else step.text.strip()
    announces_call = text.endswith(":") and "\n" not in text
    is_slight = announces_call or len(text.encode("utf-8", "replace")) < _SHORTEST_TEXT_BYTES
    # A request that is quoted back reads as a new one.
    is_request = text in goal and not _states_rule(step, text)
    return "" if step.role not in speakers or is_slight or is_request else text


def _states_rule(step: Step, text: str) -> bool:
    return not isinstance(step, Call) and step.role == "user" and bool(_RULE.search(text))


def _source(step: Step) -> str:
    if not isinstance(step, Call):
        return step.role
    subject = clip(flatten(subject_of(step.arguments)), _SUBJECT_CHARS)
    return f"{step.name}({subject}){', failed' if step.failed else ''}"


def _excerpt(
    text: str, wanted: set[str], valued: list[ValuedLines], max_chars: int, *, for_rule: bool
) -> str:
    """The lines nearest the goal, then those the scorer values, then those nearest either end."""
    # Masked first, since the stump of a secret would not be recognised.
    part = Part("text", redact_secrets(text), 0, origin="file")
    lines = part.lines
    values: dict[str, float] = {}
    for passage in valued:
        for line in passage.part.lines[passage.start : passage.end]:
            density = passage.value / (passage.end - passage.start)
            values[line] = max(values.get(line, 0), density)

    def rank(index: int) -> tuple[float, float, int]:
        line = lines[index]
        closeness = overlap(wanted, line) + (for_rule and bool(_RULE.search(line)))
        return -closeness, -values.get(line, 0), min(index, len(lines) - 1 - index)

    kept, room = bytearray(len(lines)), max_chars
    filled = (i for span in part.spans() for i in range(*span) if lines[i].strip())
    for index in sorted(filled, key=rank):
        joins = index > 0 and kept[index - 1]
        cost = len(lines[index]) + 1 + (0 if joins else len(f"[… line {len(lines)}]\n"))
        if cost > room and any(kept):
            break
        kept[index], room = 1, room - cost
    for index in range(1, len(lines) - 1):  # a blank line is shorter than the mark of a gap
        kept[index] |= kept[index - 1] and kept[index + 1] and not lines[index].strip()
    return clip(part.excerpt(kept), max_chars)


def _repeats(one: str, other: str) -> bool:
    words, others = set(one.lower().split()), set(other.lower().split())
    return len(words & others) >= _DUPLICATE_SHARE * len(words | others)
