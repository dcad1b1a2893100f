"""A call taken apart: what it did, and the texts to choose from."""

from __future__ import annotations

import json
import re
from typing import Any

from ctxjev_core._history.notes import LABEL, OUTPUT, split_note
from ctxjev_core._history.steps import Call
from ctxjev_core._understand.activity import NEW_KEYS, OLD_KEYS, activity_of
from ctxjev_core._understand.changes import DIFF_KEY, Change, changes_of
from ctxjev_core._understand.outcomes import outcome_of
from ctxjev_core._understand.parts import Part

_BULKY_CHARS = 240
_BULKY_COMMAND_CHARS = 600
_CHARS_PER_TOKEN = 3.6
_ARGUMENT_NAME = re.compile(r"(?!output$|image[0-9]*$)[\w.-]{1,40}")


class CallFacts:
    """A call and its result, ready to be shortened."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.note, body = split_note(call)
        """What an earlier pass wrote, if it shortened this call."""
        cuts = dict(self.note.cuts) if self.note else {}
        # Labels are ours only below an excerpt or a whole output that held nothing like one.
        body, *labelled = LABEL.split("\n" + body) if cuts else ("\n" + body,)
        quoted = dict(zip(labelled[::2], labelled[1::2]))
        self.activity = activity_of(call.name, {**call.arguments, **quoted})
        self.outcome = self.note.outcome if self.note else outcome_of(call, self.activity)
        self.stale = False
        """Whether it shows, as if it were current, code that a later call replaced."""
        self.started_by: CallFacts | None = None
        """For a call that polls a running test or build, the call that started it."""
        self.bulky = {k: v for k, v in _bulky(call.arguments).items() if k not in cuts}
        """The arguments that shortening leaves out, as text."""
        if not self.slim_arguments():
            self.bulky = {}
        shows_file = self.activity.kind in ("read", "edit", "write")
        tokens = call.output_tokens * len(body) // (len(call.output) + 1)
        if call.images:
            tokens = int(len(body) / _CHARS_PER_TOKEN)
        self.parts = [Part(OUTPUT, body[1:], tokens, numbered=shows_file, excerpt=OUTPUT in cuts)]
        for name, text in {**quoted, **self.bulky}.items():
            if name not in OLD_KEYS and not (name == DIFF_KEY and self.activity.changed):
                # Replaced code is never quoted.
                tokens = int(len(text.encode("utf-8", "replace")) / _CHARS_PER_TOKEN)
                self.parts.append(Part(name, text, tokens, excerpt=name in quoted))
        self.changes: list[Change] = []
        if self.took_effect:
            whole = {key: value for key, value in call.arguments.items() if key not in cuts}
            known = self.activity if not cuts else activity_of(call.name, whole)
            self.changes = list(changes_of(whole, known))

    @property
    def took_effect(self) -> bool:
        """A test that fails does not undo what the same command wrote before it."""
        return self.outcome != "failed" or self.activity.kind == "check"

    @property
    def output(self) -> Part:
        return self.parts[0]

    def slim_arguments(self) -> dict[str, Any]:
        """The arguments without the bulky ones. A call is never left with none."""
        return {key: value for key, value in self.call.arguments.items() if key not in self.bulky}


def _bulky(arguments: dict[str, Any]) -> dict[str, str]:
    texts = {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        for key, value in arguments.items()
        if isinstance(value, (str, list, dict)) and _ARGUMENT_NAME.fullmatch(str(key))
    }
    # Half a replacement would read as a deletion or an insertion, so both halves go together.
    halves = [key for key in texts if key in OLD_KEYS or key in NEW_KEYS]
    replacement = sum(len(texts[key]) for key in halves)
    return {
        key: text
        for key, text in texts.items()
        if text
        and (replacement if key in halves else len(text))
        > (_BULKY_COMMAND_CHARS if key in ("command", "cmd") else _BULKY_CHARS)
    }
