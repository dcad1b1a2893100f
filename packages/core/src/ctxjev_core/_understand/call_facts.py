"""One call taken apart: what it did, how it ended, and the texts to choose from."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from ctxjev_core._history.notes import (
    ENDED,
    LABEL,
    OUTPUT,
    SHORT_ARGUMENT_CHARS,
    can_name,
    split_note,
)
from ctxjev_core._history.steps import Call
from ctxjev_core._support.text import as_text
from ctxjev_core._understand.activity import activity_of
from ctxjev_core._understand.changes import Change, changes_of
from ctxjev_core._understand.handles import handle_in, handle_in_excerpt
from ctxjev_core._understand.line_ranges import is_truncated
from ctxjev_core._understand.numbering import prints_as_stored
from ctxjev_core._understand.outcomes import failure_in, outcome_of
from ctxjev_core._understand.parts import Part
from ctxjev_core._understand.replies import frame_of
from ctxjev_core._understand.speech import echo_in
from ctxjev_core._understand.tools import COMMAND_KEYS, DIFF_KEY, NEW_KEYS, OLD_KEYS
from ctxjev_core._understand.units.region import Origin

if TYPE_CHECKING:
    from ctxjev_core._understand.ledger import Ledger

CHARS_PER_TOKEN = 3.6

_RECEIPT_LINES = 6
_REWRAPPED = re.compile(r'Warning: truncated|Total output lines|\{"chunk_id')
_ORIGINS: dict[str, Origin] = {
    **dict.fromkeys(("read", "edit", "write"), "file"),
    **dict.fromkeys(("check", "shell"), "shell"),
    "search": "search",
}


class CallFacts:
    """What takes a pass over the call's text is worked out on first use, since most calls go."""

    ledger: Ledger

    def __init__(self, call: Call, index: int, only_reads: bool | None) -> None:
        self.call, self.index = call, index
        self.note, self.body = split_note(call)
        """What an earlier pass wrote above the result, and all that follows it."""
        self.cuts = dict(self.note.cuts) if self.note else {}
        # Only a result that an earlier pass shortened can hold labels of ours.
        output, *labelled = LABEL.split("\n" + self.body) if self.cuts else ("\n" + self.body,)
        self._quoted = dict(zip(labelled[::2], labelled[1::2]))
        self.output_text = output[1:]
        self.activity = activity_of(call.name, {**call.arguments, **self._quoted})
        if only_reads is not None:  # as the tool's definition says
            self.activity = self.activity._replace(acts=not only_reads)
        self.started_by: CallFacts | None = None
        """For a call that polls a running job, the call that started it."""
        self.ended_by: CallFacts | None = None
        """For a call that left a job running, the poll that saw it end."""
        self.is_over = bool(self.note and self.note.stale == ENDED)
        """Whether a poll or the host has told of the end of the job that it left running."""
        self._parts: dict[str, Part] = {}
        self.long_arguments = _long_arguments(call)
        others = call.arguments.keys() - self.long_arguments.keys() - {"description"}
        can_go = others and call.arguments_editable
        self.bulky = [
            name
            for name in (self.long_arguments if can_go else ())
            if name not in (*COMMAND_KEYS, *self.cuts) and can_name(name)
        ]
        """The arguments that may be left out. A command never is, nor all that a call has."""

    @cached_property
    def outcome(self) -> str:
        if self.note and self.note.outcome:
            return self.note.outcome
        return outcome_of(self._as_returned, self.activity)

    @cached_property
    def failure_at(self) -> int | None:
        """Where a line reports a failure though the call ended well, so that it has to stay."""
        ended_well = self.outcome in ("ok", "returned")
        return failure_in(self.output_text, self.activity) if ended_well else None

    @property
    def hides_failure(self) -> bool:
        return self.failure_at is not None

    @property
    def told_outcome(self) -> str:
        """A file or a passing test may mention an error. Anywhere else, it puts `ok` in doubt."""
        if self.ended_by and self.ended_by.outcome == "failed":
            return "failed"
        is_doubtful = self.activity.kind in ("shell", "other") and self.hides_failure
        return "returned" if is_doubtful else self.outcome

    @property
    def handle(self) -> str:
        """What the job that it left running can be polled or stopped by."""
        if self.outcome != "running" or self.is_over:
            return ""
        return handle_in(self._as_returned, self.activity) or handle_in_excerpt(self.body)

    @property
    def _as_returned(self) -> Call:
        return replace(self.call, output=self.body) if self.note else self.call

    @property
    def took_effect(self) -> bool:
        """A step that fails does not undo what the same command wrote before it."""
        command = self.activity.command
        has_steps = command is not None and len(command.acting) > 1
        return has_steps or self.activity.kind == "check" or self.outcome != "failed"

    @property
    def files_used(self) -> tuple[str, ...]:
        """Those that it did show or change. A search's path is only where it looked."""
        paths = self.activity.paths
        return paths if paths and self.activity.kind != "search" and self.took_effect else ()

    @property
    def shows_snippet(self) -> bool:
        """Whether the receipt for an edit also shows some of the file."""
        return self.output_text.count("\n") > _RECEIPT_LINES + len(self.activity.changed)

    @cached_property
    def changes(self) -> list[Change]:
        if not (self.activity.changed and self.took_effect):
            return []
        whole = {key: value for key, value in self.call.arguments.items() if key not in self.cuts}
        known = activity_of(self.call.name, whole) if self.cuts else self.activity
        return list(changes_of(whole, known))

    @cached_property
    def stale(self) -> str:
        """Why what it shows may no longer be so, in the words of a note."""
        return self.ledger.staleness(self)

    @cached_property
    def texts(self) -> dict[str, str]:
        """The output and each long argument, by name. Replaced code is never among them."""
        replaced = (*OLD_KEYS, DIFF_KEY) if self.activity.changed else OLD_KEYS
        arguments = {**self._quoted, **self.long_arguments}.items()
        named = {name: text for name, text in arguments if name not in replaced}
        return {OUTPUT: self.output_text, **{n: t for n, t in named.items() if n != OUTPUT}}

    def part(self, name: str = OUTPUT) -> Part:
        """One of `texts` as lines, with those barred that are out of date."""
        if name not in self._parts:
            self._parts[name] = self._made(name, self.texts[name])
            self.ledger.bar_outdated(self, self._parts[name])
            if name == OUTPUT and (echo := echo_in(self.call)) is not None:
                self._parts[name].bar_from(echo)
        return self._parts[name]

    @property
    def first_line(self) -> int | None:
        """For a range of a file that a command printed, the number of the output's first line."""
        command, text = self.activity.command, self.output_text
        if not (command and command.first_line) or self.outcome == "failed":
            return None
        frame = frame_of(text)
        if _REWRAPPED.match(text, frame) or is_truncated(text):
            return None
        return command.first_line - text.count("\n", 0, frame)

    def tokens_of(self, name: str) -> int:
        call, text = self.call, self.texts[name]
        if name == OUTPUT and not call.images:
            return call.output_tokens * (len(text) + 1) // (len(call.output) + 1)
        return int(len(text.encode("utf-8", "replace")) / CHARS_PER_TOKEN)

    def _made(self, name: str, text: str) -> Part:
        activity, is_output = self.activity, name == OUTPUT
        command = activity.command
        return Part(
            name,
            text,
            self.tokens_of(name),
            origin=_ORIGINS.get(activity.kind, "other"),
            path=activity.paths[0] if activity.paths else "",
            first_line=self.first_line if is_output else None,
            as_stored=not is_output or bool(command and prints_as_stored(command.steps)),
            excerpt=OUTPUT in self.cuts if is_output else name in self._quoted,
        )


def _long_arguments(call: Call) -> dict[str, str]:
    texts = {
        str(key): as_text(value)
        for key, value in call.arguments.items()
        if value and isinstance(value, (str, list, dict))
    }
    # Half a replacement would read as a deletion or an insertion, so its size is that of both.
    halves = [key for key in texts if key in OLD_KEYS or key in NEW_KEYS]
    replacement = sum(len(texts[key]) for key in halves)
    return {
        key: text
        for key, text in texts.items()
        if (replacement if key in halves else len(text)) > SHORT_ARGUMENT_CHARS
    }
