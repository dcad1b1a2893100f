"""The grammar of all that ctxjev writes into a history, which later passes read back.

    [ctxjev: ok, file changed later; recall full output ID; 3 other calls removed, recall list ID]
    [ctxjev: before this: Edit a.py (ok ×2) · Bash make (failed); recall list ID]
    [… line 31]
    a passage of the output
    [… 12 rows]
    [ctxjev: from content]
    a passage of an argument that was left out

A user's text can end in notes too: on a paste that was shortened, on the turn that answered it, and
last on a summary. Each id ends in a check on the call or the words that own it, so a note that was
copied from elsewhere is only text. All of this is a stored format.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxjev_core._history.cuts import CUT_ID, belongs_to
from ctxjev_core._history.steps import Call, History, Step, Text

PREFIX = "[ctxjev"
OUTPUT, TEXT, LIST = "output", "text", "list"
CHANGED, MAY_HAVE_CHANGED = "file changed later", "may be out of date"
OLD_PAGE, ENDED = "not the current page", "ended later"
BEFORE, AFTER, ANSWERED = "before this", "after this", "answered up to here"
SHORT_ARGUMENT_CHARS = 240
"""An argument up to this size is never left out, unless it is half of a replacement."""
LABEL = re.compile(r"\n\[ctxjev: from ([\w.-]+)\]\n")
GAP = re.compile(
    r"\[(?:…|(?:… )?line (?P<line>[0-9]{1,9})|… (?P<rows>[0-9]{1,9}) (?:row|record)s?)\]"
)

_ID = CUT_ID.pattern
_OUTCOME = "ok|failed|running|returned"
_NOTE = re.compile(
    rf"\[ctxjev: (?P<outcome>{_OUTCOME})"
    rf"(?:, (?P<stale>{CHANGED}|{MAY_HAVE_CHANGED}|{OLD_PAGE}|{ENDED}))?"
    rf"(?:; (?:recall full|cut) (?P<cuts>[\w.-]+ {_ID}(?:, [\w.-]+ {_ID})*))?"
    r"(?:; (?:(?P<dropped>[0-9]{1,9}) other calls?|older text) removed, "
    rf"(?:recall )?list (?P<listing>{_ID}))?"
    r"\](?:\n|\Z)"
)
_TRACE = re.compile(
    rf"\[ctxjev: ({BEFORE}|{AFTER}|{ANSWERED})(?:: (.*))?; (?:recall )?list ({_ID})\](?:\n|\Z)"
)
_DEED = re.compile(rf"(\S+)(?: (.*))? \(({_OUTCOME})(?: ×([0-9]{{1,9}}))?\)")
_DEED_SEPARATOR = " · "
_TEXT_NOTES = re.compile(
    rf"(?:\n\n\[ctxjev: shortened; (?:recall full|cut) text (?P<whole>{_ID})\])?"
    rf"(?:\n\n(?P<trace>\[ctxjev: {ANSWERED}(?:: .*)?; (?:recall )?list {_ID}\]))?"
    r"(?:\n\n\[ctxjev: summary of what followed; "
    rf"(?:recall full|cut) text (?P<summarized>{_ID})\]\n(?P<summary>(?s:.*))|\s*\Z)"
)
_TEXT_NOTE_START = re.compile(r"\n\n\[ctxjev: ")
_ARGUMENT_NAME = re.compile(r"(?!(?:output|list|image[0-9]*)$)[\w.-]{1,40}")
_HALF_OF_A_REPLACEMENT = re.compile("old|new")


class Deed(NamedTuple):
    """An action whose call is gone, or several that were alike."""

    tool: str
    subject: str
    outcome: str
    times: int = 1

    def render(self) -> str:
        named = " ".join(["_".join(self.tool.split()) or "tool", *self.subject.split()])
        repeats = f" ×{self.times}" if self.times > 1 else ""
        return f"{named.replace('·', '.')} ({self.outcome}{repeats})"


class Trace(NamedTuple):
    """The line that stands where calls, or a whole turn, went."""

    place: str
    deeds: tuple[Deed, ...]
    listing: str
    """The id of the list of all that went there."""

    def render(self, recallable: bool) -> str:
        deeds = _DEED_SEPARATOR.join(deed.render() for deed in self.deeds)
        told = f"{self.place}: {deeds}" if deeds else self.place
        return f"[ctxjev: {told}; {'recall ' if recallable else ''}list {self.listing}]"


class Note(NamedTuple):
    """The lines that open a result which ctxjev has changed."""

    outcome: str
    stale: str = ""
    """Why the result no longer shows how things are, if it does not."""
    cuts: tuple[tuple[str, str], ...] = ()
    """The name and id of each part that is no longer whole: the output, an argument, an image."""
    dropped: int = 0
    listing: str = ""
    """The id of the list of the steps that went and needed no trace."""
    traces: tuple[Trace, ...] = ()

    def render(self, recallable: bool) -> str:
        text = f"[ctxjev: {self.outcome}{', ' if self.stale else ''}{self.stale}"
        if self.cuts:
            text += f"; {_promise(recallable)} {', '.join(map(' '.join, self.cuts))}"
        if self.listing:
            calls = f"{self.dropped} other call{'s' if self.dropped > 1 else ''}"
            text += f"; {calls if self.dropped else 'older text'} removed, "
            text += f"{'recall ' if recallable else ''}list {self.listing}"
        opening = [text + "]"] if self.cuts or self.listing or self.stale or not self.traces else []
        return "\n".join([*opening, *(trace.render(recallable) for trace in self.traces)])

    @property
    def named(self) -> list[tuple[str, str]]:
        lists = filter(None, [self.listing, *(trace.listing for trace in self.traces)])
        return [*self.cuts, *((LIST, listing) for listing in lists)]


class Noted(NamedTuple):
    """A user's text, taken apart into its words and the notes that follow them."""

    words: str
    whole: str = ""
    """The id of the original, where `words` is an excerpt of a paste."""
    trace: Trace | None = None
    summarized: str = ""
    """The id of the words that `summary` stands for."""
    summary: str = ""

    def render(self, recallable: bool) -> str:
        text, promise = self.words, _promise(recallable)
        if self.whole:
            text += f"\n\n[ctxjev: shortened; {promise} text {self.whole}]"
        if self.trace:
            text += f"\n\n{self.trace.render(recallable)}"
        if self.summarized:
            text += f"\n\n[ctxjev: summary of what followed; {promise} text {self.summarized}]\n"
        return text + self.summary

    @property
    def named(self) -> list[tuple[str, str]]:
        texts = [(TEXT, cut_id) for cut_id in (self.whole, self.summarized) if cut_id]
        return [*texts, (LIST, self.trace.listing)] if self.trace else texts


def _promise(recallable: bool) -> str:
    return "recall full" if recallable else "cut"


def can_name(argument: str) -> bool:
    """Whether a note has a way to name this argument."""
    return bool(_ARGUMENT_NAME.fullmatch(argument))


def label(name: str) -> str:
    """What sets passages of an argument apart from the output above them."""
    return f"\n[ctxjev: from {name}]\n"


def gap(*, line: int = 0, rows: int = 0, row_name: str = "row") -> str:
    """The mark where lines went: with the number of the next line, or of the rows, if known."""
    if line:
        return f"[… line {line}]"
    return f"[… {rows} {row_name}{'s' if rows > 1 else ''}]" if rows else "[…]"


def owner_of(holder: Call | str, name: str = "") -> str:
    """What the ids in the notes on a call, or on a user's words, are tied to.

    Some servers give every call the same id, so the tool and the short arguments count too. A
    list has an owner of its own, so that no tool's output can pass for one.
    """
    role = LIST if name == LIST else ""
    if isinstance(holder, str):
        return holder + role
    short = (
        value
        for key, value in holder.arguments.items()
        if isinstance(value, str)
        and len(value) <= SHORT_ARGUMENT_CHARS
        and not _HALF_OF_A_REPLACEMENT.match(str(key))
    )
    return "\0".join([holder.call_id, holder.name, role, *sorted(short)])


def split_note(call: Call) -> tuple[Note | None, str]:
    """The note that an earlier pass left on this very call, and the text that follows it."""
    output = call.output
    if not output.startswith(PREFIX):
        return None, output
    note, end = Note(""), 0
    if found := _NOTE.match(output):
        pairs = (pair.partition(" ")[::2] for pair in (found["cuts"] or "").split(", ") if pair)
        dropped, listing = int(found["dropped"] or 0), found["listing"] or ""
        note = Note(found["outcome"], found["stale"] or "", tuple(pairs), dropped, listing)
        end = found.end()
    while (found := _TRACE.match(output, end)) and _is_own(call, LIST, found[3]):
        note, end = note._replace(traces=(*note.traces, _trace(found))), found.end()
    if note.named and all(_is_own(call, *named) for named in note.named):
        return note, output[end:]
    return None, output


def _is_own(call: Call, name: str, cut_id: str) -> bool:
    # Histories of release 0.1 tie their ids to the call's id alone.
    return belongs_to(cut_id, owner_of(call, name)) or belongs_to(cut_id, call.call_id)


def _trace(found: re.Match[str]) -> Trace:
    matches = filter(None, map(_DEED.fullmatch, (found[2] or "").split(_DEED_SEPARATOR)))
    deeds = tuple(Deed(m[1], m[2] or "", m[3], int(m[4] or 1)) for m in matches)
    return Trace(found[1], deeds, found[3])


def split_text(text: str) -> Noted:
    for start in _TEXT_NOTE_START.finditer(text):
        if found := _TEXT_NOTES.match(text, start.start()):
            trace = _TRACE.match(found["trace"] or "")
            noted = Noted(
                text[: start.start()],
                found["whole"] or "",
                _trace(trace) if trace else None,
                found["summarized"] or "",
                found["summary"] or "",
            )
            if all(belongs_to(cut_id, owner_of(noted.words, name)) for name, cut_id in noted.named):
                return noted
    return Noted(text)


class Named(NamedTuple):
    """A cut that one of ctxjev's own notes names."""

    id: str
    name: str
    """`output`, `text`, `list`, `image`, or the name of an argument."""
    step: Step


def named_in(history: History) -> Iterator[Named]:
    """Oldest first. An id that is merely mentioned does not count."""
    for step in history.steps:
        if isinstance(step, Text):
            named = split_text(step.text).named if step.role == "user" else []
        else:
            named = note.named if (note := split_note(step)[0]) else []
        yield from (Named(cut_id, name, step) for name, cut_id in named)
