"""What went at one place: its list, and the line that tells of it, in which repeats merge."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from ctxjev_core._history import lists
from ctxjev_core._history.cuts import Cut, belongs_to, cut
from ctxjev_core._history.notes import TEXT, Deed, Note, Trace
from ctxjev_core._history.steps import Text
from ctxjev_core._understand.call_facts import CHARS_PER_TOKEN
from ctxjev_core._understand.deeds import Weight, weight_of


@dataclass(eq=False)
class Gone:
    """All that went at one place, oldest first."""

    rows: list[str] = field(default_factory=list)
    deeds: list[Deed] = field(default_factory=list)
    texts: dict[Text, str] = field(default_factory=dict)
    """Each folded text with its words, which are archived together."""
    earlier: list[str] = field(default_factory=list)
    """The ids of the lists of what earlier passes removed there."""
    calls: int = 0
    answers: bool = False
    """Whether the answer that closed a turn is among it."""

    def __bool__(self) -> bool:
        return bool(self.rows or self.texts or self.earlier or self.deeds)

    def add(self, other: Gone) -> None:
        self.rows += other.rows
        self.deeds += other.deeds
        self.texts.update(other.texts)
        self.earlier += other.earlier
        self.calls += other.calls
        self.answers = self.answers or other.answers

    def add_trace(self, trace: Trace) -> None:
        self.deeds += trace.deeds
        self.earlier.append(trace.listing)

    def listed(self, owner: str) -> tuple[str, list[Cut]]:
        """The id of its list, and the new cuts: the folded words if any, and then the list."""
        is_as_before = len(self.earlier) == 1 and not (self.rows or self.texts)
        if is_as_before and belongs_to(self.earlier[0], owner):
            return self.earlier[0], []
        rows, cuts = [*map(lists.link, self.earlier), *self.rows], []
        if self.texts:
            cuts.append(cut(transcript_of(self.texts.items()), ""))
            rows.append(conversation_row(TEXT, cuts[0].id))
        listing = cut("\n".join(rows) + "\n", owner)
        return listing.id, [*cuts, listing]


def transcript_of(texts: Iterable[tuple[Text, str]]) -> str:
    return "\n\n".join(f"{text.role}: {words}" for text, words in texts)


def conversation_row(name: str, cut_id: str) -> str:
    return lists.row(lists.CONVERSATION, {}, Note("returned", cuts=((name, cut_id),)))


def merged(deeds: Iterable[Deed]) -> tuple[Deed, ...]:
    """Repeats share an entry, which stands where the last of them did."""
    times: Counter[tuple[str, str, str]] = Counter()
    for tool, subject, outcome, count in deeds:
        times[tool, subject, outcome] = times.pop((tool, subject, outcome), 0) + count
    return tuple(Deed(*deed, count) for deed, count in times.items())


def thin(places: list[Gone], tokens: float, tokens_for_services: float) -> None:
    """Bounds the traces: the oldest deeds of least weight lose their subjects, and so merge."""
    for place in places:
        place.deeds = list(merged(place.deeds))
    entries = [
        (weight_of(deed), place, index)
        for place in places
        for index, deed in enumerate(place.deeds)
        if deed.subject
    ]
    left = {False: tokens, True: tokens_for_services}
    for weight, place, index in sorted(entries, key=lambda entry: entry[0])[::-1]:
        deed, is_service = place.deeds[index], weight is Weight.SERVICE
        left[is_service] -= len(deed.render()) / CHARS_PER_TOKEN + 1
        if left[is_service] < 0:
            place.deeds[index] = deed._replace(subject="")
