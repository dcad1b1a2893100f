"""The note that opens a shortened result. Later passes read it back, so its wording is a format."""

from __future__ import annotations

import re
from typing import NamedTuple

from ctxjev_core._history.cuts import CUT_ID, belongs_to
from ctxjev_core._history.steps import Call, History, Text

PREFIX = "[ctxjev"
OUTPUT = "output"
LABEL = re.compile(r"\n\[ctxjev: from ([\w.-]+)\]\n")

_CUT = rf"[\w.-]+ {CUT_ID.pattern}"
_NOTE = re.compile(
    r"\[ctxjev: (?P<outcome>ok|failed|running|returned)(?P<stale>, file changed later)?"
    rf"(?:; (?:recall full|cut) (?P<cuts>{_CUT}(?:, {_CUT})*))?"
    r"(?:; (?P<dropped>[0-9]{1,9}) other calls? removed, "
    rf"(?:recall )?list (?P<listing>{CUT_ID.pattern}))?"
    r"\](?:\n|\Z)"
)
_HEADING = re.compile(
    rf"\n\n\[ctxjev: summary of what followed; (?:recall full|cut) text ({CUT_ID.pattern})\]\n"
)


class Note(NamedTuple):
    outcome: str
    stale: bool
    cuts: dict[str, str]
    """The id of each part that is no longer whole: the output, an argument or an image."""
    dropped: int = 0
    listing: str = ""
    """The id of the list of dropped calls."""

    def render(self, recallable: bool) -> str:
        text = f"[ctxjev: {self.outcome}{', file changed later' if self.stale else ''}"
        if self.cuts:
            cuts = ", ".join(f"{name} {cut_id}" for name, cut_id in self.cuts.items())
            text += f"; {promise(recallable)} {cuts}"
        if self.listing:
            text += f"; {self.dropped} other call{'s' if self.dropped > 1 else ''} removed, "
            text += f"{'recall ' if recallable else ''}list {self.listing}"
        return text + "]"

    @property
    def ids(self) -> list[str]:
        return [*self.cuts.values(), *filter(None, [self.listing])]


def promise(recallable: bool) -> str:
    return "recall full" if recallable else "cut"


def label(name: str) -> str:
    """What sets passages of an argument apart from the output above them."""
    return f"\n[ctxjev: from {name}]\n"


def split_note(call: Call) -> tuple[Note | None, str]:
    """The note that an earlier pass left on this very call, and the text that follows it."""
    found = _NOTE.match(call.output)
    if not found:
        return None, call.output
    cuts = dict(pair.split(" ") for pair in found["cuts"].split(", ")) if found["cuts"] else {}
    dropped = int(found["dropped"] or 0)
    note = Note(found["outcome"], bool(found["stale"]), cuts, dropped, found["listing"] or "")
    if not note.ids or not all(belongs_to(cut_id, call.call_id) for cut_id in note.ids):
        return None, call.output
    return note, call.output[found.end() :]


class Opening(NamedTuple):
    """The first thing that the user said, which also carries the summary."""

    step: Text
    request: str
    cut_id: str = ""
    """The words that the summary stands for."""


def opening_of(history: History) -> Opening | None:
    step = next((s for s in history.steps if isinstance(s, Text) and s.role == "user"), None)
    if step is None:
        return None
    request, cut_id = split_summary(step.text)
    return Opening(step, request, cut_id)


def split_summary(text: str) -> tuple[str, str]:
    """The request and the id of its summary's cut. A heading copied from elsewhere is only text."""
    for found in _HEADING.finditer(text):
        if belongs_to(found[1], request := text[: found.start()]):
            return request, found[1]
    return text, ""


def earlier_summary_id(transcript: str) -> str:
    """A transcript opens with the first request, and so with the summary before its own."""
    return split_summary(transcript.removeprefix("user: "))[1]
