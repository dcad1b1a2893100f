"""Choosing a digest's excerpts, with the same scores and the same planner as a compaction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctxjev_core._history.cuts import Cut, cut
from ctxjev_core._history.notes import OUTPUT, TEXT, Note, can_name, label
from ctxjev_core._history.steps import Call, History, Text
from ctxjev_core._plan.compact.candidate import Candidate
from ctxjev_core._plan.compact.fill import ByValue, InEqualShares
from ctxjev_core._plan.compact.selection import Selection
from ctxjev_core._score.matching import by_interest, lines_within, matches
from ctxjev_core._score.scorer import DROP_BELOW, Scores
from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._support.text import clip
from ctxjev_core._understand import progress
from ctxjev_core._understand.activity import subject_of
from ctxjev_core._understand.call_facts import CHARS_PER_TOKEN, CallFacts
from ctxjev_core._understand.facts import Facts
from ctxjev_core._understand.parts import Part, keep_lines
from ctxjev_core._understand.tools import COMMAND_KEYS

_SUBJECT_CHARS = 100
_HEADING_TOKENS = 25
_LEAST_EXCERPT_TOKENS = 130
# Shares of the room, and how many steps each is for.
_ANSWERS_SHARE, _ANSWERS = 0.15, 2
_ON_GOAL_SHARE, _ON_GOAL = 0.25, 3
_SHORTEST_ANSWER_CHARS = 40
_OWNER = "digest"


class Excerpt(NamedTuple):
    source: str
    """`assistant`, or a tool's name with its command or path."""
    note: Note
    passages: list[tuple[Part, bytearray]]
    cuts: list[Cut]

    def texts(self) -> Iterator[tuple[str, Part, str]]:
        """Each passage's label, its part, and its lines with the gaps marked."""
        for part, kept in self.passages:
            heading = "" if part.name in (OUTPUT, TEXT) else label(part.name).strip()
            yield heading, part, part.excerpt(kept)


class _Quoted(Candidate):
    """A digest shows a heading in place of a call, so even an argument has to earn its place."""

    is_small = False
    trace_cost = 0.0

    def __init__(self, facts: CallFacts) -> None:
        super().__init__(facts)
        subject = redact_secrets(subject_of(facts.call.arguments))
        self.source = f"{facts.call.name}({clip(' '.join(subject.split()), _SUBJECT_CHARS)})"
        only_confirms = facts.activity.kind in ("edit", "write") and facts.took_effect
        quotable = (n for n in facts.texts if n not in COMMAND_KEYS and can_name(n))
        self.bulky = [] if facts.call.free_form and not facts.activity.changed else list(quotable)
        self.names = [OUTPUT] * bool(facts.output_text.strip() and not only_confirms) + self.bulky
        self.stub_cost = _HEADING_TOKENS + len(self.source) / CHARS_PER_TOKEN
        self.whole_cost = round(self.stub_cost) + sum(map(facts.tokens_of, self.names))

    def can_quote(self, part: Part) -> bool:
        return part.name in self.names


class Choice:
    """`excerpts` stay within about `room` tokens. `limit` is the most calls to quote, or 0."""

    def __init__(
        self, history: History, facts: Facts, goal: str, room: float, limit: int = 0
    ) -> None:
        self._history, self._goal, self._limit = history, goal, limit
        self._answers = dict(_answers(history, facts, goal, room * _ANSWERS_SHARE / _ANSWERS))
        self.room = room - sum(_size(excerpt) for excerpt in self._answers.values())
        # Of calls that say the same, the last is enough.
        quoted = (_Quoted(each) for each in facts.calls.values() if each.call.result_message >= 0)
        distinct = {tuple(q.facts.texts[n] for n in q.names): q for q in quoted if q.names}
        self._candidates = {each.call: each for each in distinct.values()}
        self._selection = Selection([], {})

    def fill(self, calls: list[Call], scores: Scores, *, judged: bool) -> None:
        """First the latest checks and what bears on the goal, and then the rest by score."""
        worth = dict(zip(calls, scores.relevance))
        ranked = sorted(self._candidates.values(), key=lambda c: (worth[c.call], c.facts.index))
        ranked = [c for c in ranked[::-1] if not judged or worth[c.call] >= DROP_BELOW]
        in_order = sorted(ranked, key=lambda c: c.facts.index)
        latest = set(progress.latest_checks([c.facts for c in in_order]))
        checks = [c for c in in_order[::-1] if c.call in latest]
        matched = dict(zip(ranked, matches((c.facts.output_text for c in ranked), self._goal)))
        on_goal = sorted((c for c in ranked if matched[c]), key=lambda c: -matched[c])[:_ON_GOAL]
        fitting = max(int(self.room / _LEAST_EXCERPT_TOKENS), 1)
        most = self._limit or (None if scores.valuation else fitting)
        chosen = [*dict.fromkeys([*checks, *on_goal, *ranked])][:most]
        self._selection = selection = Selection(sorted(chosen, key=lambda c: c.facts.index), {})
        selection.room = self.room
        for candidate in (c for c in checks if c in chosen):
            self._take_lines(candidate, sorted(progress.outcome_lines(candidate.facts)))
        self._share([c for c in on_goal if c in chosen], self.room * _ON_GOAL_SHARE)
        if scores.valuation:
            ByValue(selection, scores.valuation._replace(stubs={}))()
        else:
            self._share(chosen, selection.room)

    def _take_lines(self, candidate: Candidate, lines: list[int]) -> None:
        selection, part = self._selection, candidate.facts.part()
        selection.open(candidate)
        for spans in (part.closure(line, line + 1) for line in lines):
            if (cost := candidate.cost_of(part, spans)) <= selection.room / 4:
                selection.take(candidate, part, spans, cost)

    def _share(self, candidates: Iterable[Candidate], room: float) -> None:
        selection, spare = self._selection, self._selection.room - room
        selection.room = room
        sharing = [c for c in candidates if c.can_quote(c.facts.part())]
        for candidate in sharing:
            selection.open(candidate)
        InEqualShares(selection, sharing, self._goal)()
        selection.room += spare

    def give_back(self, tokens: float) -> bool:
        """Undoes the latest choices, and at last the answers. False if nothing is left."""
        return self._selection.give_back(tokens) or bool(self._answers and self._answers.popitem())

    def excerpts(self) -> list[Excerpt]:
        """In the history's order."""
        quoted = {c.call for c in self._selection.candidates if c.state != "dropped"}
        found = (
            self._answers.get(step)
            if isinstance(step, Text)
            else step in quoted and _excerpt_of(self._candidates[step])
            for step in self._history.steps
        )
        return [excerpt for excerpt in found if excerpt and excerpt.passages]


def _excerpt_of(candidate: _Quoted) -> Excerpt:
    facts = candidate.facts
    passages, cuts, ids = [], [], {}
    for name in candidate.names:
        part = facts.part(name)
        kept = bytearray(candidate.kept.get(part) or len(part.lines))
        spans = list(part.spans()) if candidate.state == "whole" else []
        if name == OUTPUT:
            spans += (s for n in progress.telling_lines(facts) for s in part.closure(n, n + 1))
        keep_lines(kept, spans)
        if any(part.join(*run).strip() for run in part.runs(kept)):
            passages.append((part, kept))
        if name in facts.cuts:
            ids[name] = facts.cuts[name]
        elif list(part.runs(kept)) != [(0, len(kept))]:
            first_line = facts.first_line if name == OUTPUT else None
            cuts.append(cut(part.original, _OWNER, first_line=first_line or 1))
            ids[name] = cuts[-1].id
    note = Note(facts.told_outcome, facts.stale, tuple(ids.items()))
    return Excerpt(candidate.source, note, passages, cuts)


def _answers(
    history: History, facts: Facts, goal: str, tokens: float
) -> Iterator[tuple[Text, Excerpt]]:
    """The answers that closed the latest turns, newest first."""
    narrated = {call.round for call in facts.calls}
    said = [s for s in history.steps if isinstance(s, Text) and s.role == "assistant"]
    closing = [t for t in said if t.round not in narrated and len(t.text) >= _SHORTEST_ANSWER_CHARS]
    for text in closing[::-1][:_ANSWERS]:
        part = Part(TEXT, text.text, text.tokens)
        kept = lines_within(part, by_interest(part, goal), tokens)
        cuts = [cut(text.text, _OWNER)] if 0 in kept else []
        note = Note("", cuts=tuple((TEXT, each.id) for each in cuts))
        yield text, Excerpt("assistant", note, [(part, kept)] * (1 in kept), cuts)


def _size(excerpt: Excerpt) -> float:
    spans = ((part, span) for part, kept in excerpt.passages for span in part.runs(kept))
    return _HEADING_TOKENS + sum(part.tokens(*span) for part, span in spans)
