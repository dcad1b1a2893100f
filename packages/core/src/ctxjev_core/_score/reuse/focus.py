"""What the agent is occupied with: the words in play, and when each file was used."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log1p
from typing import NamedTuple

from ctxjev_core._history.steps import Call, Text
from ctxjev_core._score.reuse.briefing import Briefing
from ctxjev_core._score.reuse.words import words_in
from ctxjev_core._score.scorer import ScoreRequest
from ctxjev_core._support.text import strings_in
from ctxjev_core._understand.call_facts import CallFacts
from ctxjev_core._understand.ledger import file_name
from ctxjev_core._understand.speech import is_user_speaking

# The ways in which a word comes up, each with the number of calls that halves its heat.
HALF_LIVES = {
    "asked": 40,
    "said": 6,
    "sought": 6,
    "replaced": 8,
    "added": 8,
    "planned": 40,
    "failing": 6,
    "returned": 3,
}
NEVER = 1000

_HALF_LIVES_HEARD = 4
_SAMPLE_CHARS = 6000
_LATEST_CALLS = 20
# A file's name, or a line number as people and tools write one after it.
_CITATION = re.compile(
    r"\.[A-Za-z]{1,5}(?::|#L|\(|[`*\"]*,? \(?(?:at |on |around )?[Ll]ines? ~?)([0-9]{1,5})"
    r"(?:[-–]L?([0-9]{1,5}))?"
)
_CITING = {"asked": 0, "said": 1, "planned": 1, "failing": 1, "returned": 2}
CITERS = ("cited_by_user", "cited_by_agent", "cited_by_search")


class Citation(NamedTuple):
    first: int
    last: int
    citer: int
    """Its place in `CITERS`."""
    heat: float


class Phase(NamedTuple):
    """Where the work stands. The last four are shares of the latest calls."""

    has_edited: float
    turn_calls: float
    editing: float
    reading: float
    running: float
    just_read: float


@dataclass
class FileUse:
    """Ages count the calls made since."""

    touches: list[int] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    refused: int = NEVER
    last_replaced: str = ""


class Focus:
    """One pass over the history that notes how lately each word and each file came up."""

    def __init__(self, request: ScoreRequest) -> None:
        self.age: dict[Call, int] = {}
        self.turns_ago: dict[Call, int] = {}
        self.heat: dict[str, dict[bytes, float]] = {channel: {} for channel in HALF_LIVES}
        """For each way of coming up, how fresh each word's latest mention is, from 0 to 1."""
        self.files: dict[str, FileUse] = defaultdict(FileUse)
        self.lasting: list[str] = []
        """The texts that stay whatever is chosen."""
        self.citations: dict[str, list[Citation]] = defaultdict(list)
        """By file name, the lines that were pointed at."""
        self.request = ""
        """The user's words since the request under way began."""
        self.has_edited = False
        """Whether the agent has changed a file since the user last spoke."""
        self.briefing = Briefing()
        scored, age = set(request.steps), len(request.facts.calls)
        turns: dict[Call, int] = {}
        turn = 0
        self._hear("asked", request.goal, HALF_LIVES["asked"])
        for step in request.history.steps:
            if isinstance(step, Text):
                if step not in request.leaving:
                    self.lasting.append(step.text)
                if step.role == "assistant":
                    self.briefing.remarks.append(step.text)
                    self._hear("said", step.text, age)
                elif asked := request.facts.prompts.get(step):
                    turn += 1
                    self.briefing.requests.append(asked)
                    self._note_request(
                        asked, request.facts.turns[step] >= request.facts.request_turn
                    )
                    self._hear("asked", asked, min(age, _HALF_LIVES_HEARD * HALF_LIVES["asked"]))
                elif step.role == "user":  # a skill, a summary or a notice from the host
                    self._hear("planned", step.text, age)
                continue
            age -= 1
            self.age[step], turns[step] = age, turn
            if step not in scored:
                self.lasting += (*strings_in(step.arguments), request.facts.calls[step].output_text)
            self._follow(request.facts.calls[step], age)
        self.turns_ago = {call: turn - then for call, then in turns.items()}
        self.phase = self._phase([facts.activity.kind for facts in request.facts.calls.values()])

    def _phase(self, kinds: Sequence[str]) -> Phase:
        def share(*wanted: str, among: int = _LATEST_CALLS) -> float:
            latest = kinds[-among:]
            return sum(kind in wanted for kind in latest) / max(len(latest), 1)

        return Phase(
            has_edited=self.has_edited,
            turn_calls=log1p(sum(not turns for turns in self.turns_ago.values())),
            editing=share("edit", "write"),
            reading=share("read", "search"),
            running=share("shell", "check"),
            just_read=share("read", among=4),
        )

    def _note_request(self, asked: str, is_under_way: bool) -> None:
        self.has_edited = False
        if is_under_way:
            self.request += f"{asked[:_SAMPLE_CHARS]}\n"

    def _hear(self, channel: str, text: str, age: int, except_in: str = "") -> None:
        half_lives = age / HALF_LIVES[channel]
        if half_lives <= _HALF_LIVES_HEARD:
            if len(text) > 2 * _SAMPLE_CHARS:
                text = f"{text[:_SAMPLE_CHARS]}\n{text[-_SAMPLE_CHARS:]}"
            for found in _CITATION.finditer(text) if channel in _CITING else ():
                self._cite(found, _CITING[channel], 0.5 ** (age / HALF_LIVES["planned"]))
            words = words_in(text) - words_in(except_in) if except_in else words_in(text)
            self.heat[channel].update(dict.fromkeys(words, 0.5**half_lives))

    def _cite(self, found: re.Match[str], citer: int, heat: float) -> None:
        before = found.string[max(found.start() - 80, 0) : found.start()]
        name = re.split(r"[^\w.-]", before)[-1] + re.split(r"[^\w.]", found[0])[0]
        self.citations[name].append(Citation(int(found[1]), int(found[2] or found[1]), citer, heat))

    def _follow(self, facts: CallFacts, age: int) -> None:
        call, activity = facts.call, facts.activity
        for path in activity.paths:
            use = self.files[file_name(path)]
            use.touches.append(age)
            if path in activity.changed and facts.outcome == "failed":
                use.refused = age
            elif path in activity.changed:
                use.edits.append(age)
                self.has_edited = True
        if age > _HALF_LIVES_HEARD * HALF_LIVES["planned"]:
            return
        for path, old, new in (
            facts.changes if age <= _HALF_LIVES_HEARD * HALF_LIVES["added"] else ()
        ):
            self.files[file_name(path)].last_replaced = old or ""
            self._hear("replaced", old or "", age, except_in=new)
            self._hear("added", new, age)
        if activity.changed and facts.took_effect:
            return
        typed = "\n".join(strings_in(call.arguments))
        if activity.kind in ("plan", "task") or is_user_speaking(call):
            self.briefing.plans.append(typed)
            self._hear("planned", f"{typed}\n{call.output}", age)
            return
        self._hear("sought", typed, age)
        if facts.outcome == "failed":
            self._hear("failing", call.output, age)
        elif activity.kind == "other":  # often a subagent's report, which reads like a plan
            if "prompt" in call.arguments:
                self.briefing.reports.append(call.output)
            self._hear("planned", call.output, age + HALF_LIVES["planned"])
        elif activity.kind != "read":
            self._hear("returned", call.output, age)
