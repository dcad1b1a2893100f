"""Choosing which old words move to the archive, so that most of the room goes to passages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from ctxjev_core._history.notes import TEXT, split_text
from ctxjev_core._history.steps import Call, Constraint, History, Step, Text
from ctxjev_core._plan.compact.folding import (
    HOST_TEXT,
    NARRATION,
    OLD_TURN,
    OLD_WORDS,
    SCREENSHOT,
    Folding,
)
from ctxjev_core._score.matching import by_interest, lines_within
from ctxjev_core._understand.facts import Facts
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.speech import RULE, host_text_kind
from ctxjev_core._understand.tools import tool_named

# Shares of the room. Words fold until they fit the first; the others are what is spared then.
_WORDS_SHARE = 0.27
_PROMPTS_SHARE = 0.2
_RULES_SHARE = 0.12
_RECENT_SHARE = 0.3
_SKILLS_SHARE = 0.5
_FIRST_REQUEST_SHARE = 0.06
_RECENT_TURNS = 3
_RECENT_ROUNDS = 6
_PASTE_TOKENS = 400
_SHORT_PROMPT_TOKENS = 400
_BRIEF_CHARS = 300
_SHORT_NARRATION_TOKENS = 60
_EMPTY_CALL_TOKENS = 40
_MESSAGE_TOKENS = 3


def fold(
    history: History,
    facts: Facts,
    older: list[Call],
    spoken: list[Call],
    held: Collection[Step],
    first_kept: int,
    room: int,
    spare: float,
) -> Folding:
    """Folds in five stages, oldest first, and stops as soon as the words fit their share.

    `spoken` are the calls that hold the user's words. `first_kept` is the first round to stay
    whole. `room` is for all that can be cut, and `spare` is negative if the rest is too much.
    """
    folder = _Folder(history, facts, held, first_kept, max(room, 1))
    traffic = sum(call.tokens for call in older)
    folder.excess += sum(call.tokens for call in spoken) - max(room * _WORDS_SHARE, room - traffic)
    folder.host_text(spoken)
    folder.narration(set(older))
    folder.pastes()
    folder.answers()
    folder.users_words(spoken)
    if spare < 0:
        folder.latest_instruction(spare - max(room, 0))
    made = folder.made
    made.holders = [text for text in folder.editable if text not in made.removed]
    # With no result or prompt to put a note on, nothing would lead to what went.
    return made if made.holders or older else Folding()


class _Folder:
    """Each stage folds items until `excess`, the tokens by which the words are over, is used up."""

    def __init__(
        self, history: History, facts: Facts, held: Collection[Step], first_kept: int, room: int
    ) -> None:
        self._history, self._facts, self._held, self._room = history, facts, held, room
        self._recent_round = min(history.rounds - _RECENT_ROUNDS + 1, first_kept)
        self._recent_turn = facts.last_turn - _RECENT_TURNS + 1
        self.made = Folding(room=room)
        texts = [
            s for s in history.steps if isinstance(s, Text) and s.role in ("user", "assistant")
        ]
        # A history has to open with the user, so a host's text stays where no prompt would.
        first = list(facts.prompts)[:1]
        self._opening = {*first, *(() if first and not first[0].round else texts[:1])}
        self._latest = [text for text in facts.prompts if facts.turns[text] == facts.last_turn]
        old = [text for text in texts if text.round < first_kept and text not in self._latest]
        self._free = [t for t in old if t.constraint < Constraint.STAYS and t not in held]
        self.editable = [
            t for t in facts.prompts if t.constraint < Constraint.FIXED and t not in held
        ]
        self._calls: dict[int, list[Call]] = defaultdict(list)
        for call in facts.calls:
            self._calls[call.round].append(call)
        self._said: dict[int, list[Text]] = defaultdict(list)
        for text in old:
            if text.role == "assistant":
                self._said[text.round].append(text)
        self._thinking: dict[int, int] = defaultdict(int)
        for index, size in () if history.strips_thinking else history.thinking_tokens.items():
            self._thinking[history.message_rounds[index]] += size
        self.excess: float = sum(_size(t) for t in (*old, *history.pictures) if t not in held)
        self.excess += sum(map(self._beside, self._said))

    def _beside(self, number: int) -> int:
        """What a round's text keeps in the history besides itself."""
        return self._thinking[number] + _EMPTY_CALL_TOKENS * (number in self._calls)

    def _remove(self, texts: Iterable[Text], reason: str) -> None:
        for text in texts:
            if self.excess > 0 and text not in self._opening and text not in self.made.removed:
                self.made.removed[text] = reason
                excerpt = self.made.pastes.pop(text, None)
                self.excess -= _PASTE_TOKENS if excerpt else _size(text)

    def _release(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if self.excess > 0 and call not in self.made.released:
                self.made.released.add(call)
                self.excess -= call.tokens

    def _spared(self, texts: Iterable[Text], share: float) -> set[Text]:
        """The newest of these texts, as many as fit that share of the room."""
        spared, room = set(), self._room * share
        for text in reversed(list(texts)):
            if (room := room - _size(text)) < 0:
                break
            spared.add(text)
        return spared

    def _free_rounds(self) -> Iterable[tuple[int, list[Text]]]:
        free = set(self._free)
        return [(number, texts) for number, texts in self._said.items() if free.issuperset(texts)]

    def host_text(self, spoken: list[Call]) -> None:
        """Stage 1: notices, old skill bodies, repeats of standing text, and superseded plans."""
        facts = self._facts
        theirs = [text for text in self._free if text.role == "user" and text not in facts.prompts]
        kinds = {text: host_text_kind(text.text) for text in theirs}
        standing = {k: text for text, k in kinds.items() if k.name in ("standing", "summary")}
        in_use = (
            t for t in theirs if kinds[t].name == "skill" and facts.turns[t] >= facts.request_turn
        )
        recent = (text for text in theirs if text.round >= self._recent_round)
        staying = {
            *standing.values(),
            *self._spared({text.text.strip(): text for text in in_use}.values(), _SKILLS_SHARE),
            *self._spared(recent, _RECENT_SHARE),
        }
        self._remove((text for text in theirs if text not in staying), HOST_TEXT)
        self._release([call for call in spoken if tool_named(call.name).proposes_plan][:-1])
        self._remove(self._repeated_instructions(), HOST_TEXT)

    def _repeated_instructions(self) -> list[Text]:
        """A host can send its developer messages again with each turn. The last copy is enough."""
        steps = self._history.steps
        given = [s for s in steps if isinstance(s, Text) and s.role == "developer"]
        last = {text.text: text for text in given}
        free = (t for t in given if t.round and not t.constraint and t not in self._held)
        return [text for text in free if last[text.text] is not text]

    def narration(self, older: set[Call]) -> None:
        """Stage 2: what the assistant said as it made calls, and old screenshots."""
        rounds = [(n, texts) for n, texts in self._free_rounds() if n in self._calls]
        recent = (text for n, texts in rounds if n >= self._recent_round for text in texts)
        spared = self._spared(recent, _RECENT_SHARE / 2)
        for number, texts in rounds:
            is_tied = any(text.constraint for text in texts)
            can_go = older.issuperset(self._calls[number])
            if self.excess <= 0 or spared.intersection(texts) or (is_tied and not can_go):
                continue
            size = sum(map(_size, texts))
            if is_tied or (can_go and size <= _SHORT_NARRATION_TOKENS):
                self.made.loose[number] = texts
            else:
                self.made.removed.update(dict.fromkeys(texts, NARRATION))
            self.excess -= size + self._beside(number)
        latest = {text.message for text in self._latest}
        pictures = [p for p in self._history.pictures if p.round < self._recent_round]
        self._remove(
            (p for p in pictures if p.message not in latest and not p.constraint), SCREENSHOT
        )

    def pastes(self) -> None:
        """Stage 3: long texts in the user's role keep their ends, their rules and their errors."""
        facts = self._facts
        users = [t for t in self._free if t.role == "user" and t not in self.made.removed]
        recent = (t for t in users if t in facts.prompts and facts.turns[t] >= self._recent_turn)
        spared = self._spared(recent, _RECENT_SHARE)
        for text in users:
            is_summary = text not in facts.prompts and host_text_kind(text.text).name == "summary"
            size = _PASTE_TOKENS
            if (text in self._opening and text in facts.prompts) or is_summary:
                size = max(size, int(self._room * _FIRST_REQUEST_SHARE))
            can_cut = text in facts.prompts or text in self._opening or is_summary
            is_long = can_cut and text.tokens > size + _PASTE_TOKENS
            if self.excess > 0 and is_long and text not in spared:
                self._excerpt(text, size)

    def _excerpt(self, text: Text, size: int) -> None:
        noted = split_text(text.text)
        if not noted.summarized and len(noted.words) > len(text.text) / 2:
            part = Part(TEXT, noted.words, text.tokens, excerpt=bool(noted.whole))
            request = "\n".join(self._facts.prompts[t][:1000] for t in self._latest)
            ranked = by_interest(part, request, RULE)
            # People say what they want before or after what they paste.
            ends = [(0, 1), (len(part.lines) - 1, len(part.lines))]
            self.made.pastes[text] = part, lines_within(part, [*ends, *ranked], size)
            self.excess -= text.tokens - size

    def answers(self) -> None:
        """Stage 4: the answers that closed old turns, which are then gone but for their prompts."""
        rounds = [(n, texts) for n, texts in self._free_rounds() if n not in self._calls]
        recent = (text for _, texts in rounds[-_RECENT_TURNS:] for text in texts)
        spared = self._spared(recent, 2 * _RECENT_SHARE)
        for number, texts in rounds:
            if self.excess > 0 and spared.isdisjoint(texts):
                self.made.removed.update(dict.fromkeys(texts, OLD_TURN))
                self.excess -= sum(map(_size, texts)) + self._beside(number)

    def users_words(self, spoken: list[Call]) -> None:
        """Stage 5: the user's oldest words, the long before the short, and rules last of all."""
        facts = self._facts
        recent = [call for call in spoken if facts.turns[call] >= self._recent_turn]
        self._release(call for call in spoken if call not in recent[-_RECENT_ROUNDS:])
        answered = {
            facts.turns[text]
            for texts in self._said.values()
            for text in texts
            if text not in self.made.removed and text.round not in self._calls
        }
        old = [t for t in self._free if t in facts.prompts and facts.turns[t] not in answered]
        old = [text for text in old if facts.turns[text] < self._recent_turn]
        short = [text for text in old if _own_tokens(text) <= _SHORT_PROMPT_TOKENS]
        rules = [text for text in old if RULE.search(facts.prompts[text])]
        # A short rule is a standing one, while a long text that says "don't" is mostly a task.
        spared = self._spared(sorted(rules, key=lambda text: -text.tokens), _RULES_SHARE)
        others = (text for text in short if text not in spared)
        brief_last = sorted(others, key=lambda text: len(facts.prompts[text]) <= _BRIEF_CHARS)
        spared |= self._spared(brief_last, _PROMPTS_SHARE)
        self._remove((text for text in old if text not in spared), OLD_WORDS)

    def latest_instruction(self, spare: float) -> None:
        """A paste that alone would take the request over its limit has to be shortened unseen."""
        longest = max(self._latest, key=lambda text: text.tokens, default=None)
        if longest and longest in self.editable and longest.tokens > -spare:
            self._excerpt(longest, max(int((longest.tokens + spare) * 0.9), _PASTE_TOKENS))


def _size(text: Text) -> int:
    return text.tokens + _MESSAGE_TOKENS


def _own_tokens(text: Text) -> float:
    """Without its trace, which would only move to another prompt if this one went."""
    return text.tokens * len(split_text(text.text).words) / len(text.text)
