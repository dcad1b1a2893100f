"""ctxjev's own list of entries: `{id, role, toolName?, content, timestamp, sourceTokens?}`."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from ctxjev_core._formats.content import string
from ctxjev_core._formats.editor import Editor
from ctxjev_core._formats.format import Evidence, Format, Marks
from ctxjev_core._history.steps import Call, Entry, History, Message, Text
from ctxjev_core._support.text import without
from ctxjev_core.errors import FormatError


class EntryList(Format):
    name = "ctxjev entries"
    list_keys = ("entries",)

    def evidence(self, marks: Marks) -> Evidence:
        is_entries = marks.keys >= {"timestamp", "id", "content"} and not marks.parts
        return Evidence.LIKELY if is_entries else Evidence.NONE

    def read(self, history: History) -> Counter[str]:
        seen: set[str] = set()
        previous = None
        for index, entry in enumerate(history.messages):
            try:
                _check(entry, seen)
            except FormatError as error:
                raise FormatError(f"entry {index}: {error}") from None
            name, role, content = entry["id"], entry["role"], entry["content"]
            if role != "user" and previous != "assistant":
                history.rounds += 1
            previous, tokens = role, history.count(content)
            history.message_tokens.append(tokens)
            history.message_rounds.append(history.rounds)
            history.message_sides.append("client" if role == "user" else "model")
            history.entries.append(entry_from_json(entry))
            if role == "tool":
                call = Call(
                    name, name, entry.get("toolName") or "", {}, 0, history.rounds, index, 0
                )
                call.output, call.output_tokens = content, tokens
                call.result_message = index
                history.steps.append(call)
            else:
                history.steps.append(Text(name, role, content, tokens, history.rounds, index, None))
        return Counter()

    def rewrite_content(self, editor: Editor, index: int, text: str | None) -> None:
        entry = without(editor.peek(index), "sourceTokens")
        editor.changed[index] = None if text is None else {**entry, "content": text}

    def remove_call(self, editor: Editor, call: Call) -> None:
        editor.remove(call.message)

    def rewrite_result(self, editor: Editor, call: Call, text: str) -> None:
        self.rewrite_content(editor, call.message, text)

    def rewrite_arguments(self, editor: Editor, call: Call, arguments: dict[str, Any]) -> None:
        """An entry has none."""

    def alternates(self, history: History) -> bool:
        return False

    def with_note(self, message: Message, note: str, is_result: bool) -> None:
        return None


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and abs(value) < math.inf


def _check(entry: Any, seen: set[str]) -> None:
    if not isinstance(entry, dict):
        raise FormatError("it is not an object")
    if string(entry, "id") in seen:
        raise FormatError(f"the id {entry['id']!r} is used twice")
    seen.add(entry["id"])
    string(entry, "content")
    if entry.get("role") not in ("user", "assistant", "tool"):
        raise FormatError('"role" must be user, assistant or tool')
    if entry.get("toolName") is not None:
        string(entry, "toolName")
    if not _is_number(entry.get("timestamp")):
        raise FormatError('"timestamp" must be a finite number')
    size = entry.get("sourceTokens")
    if size is not None and not (_is_number(size) and size >= 0):
        raise FormatError('"sourceTokens" must be a number, 0 or more')


def entry_from_json(entry: dict[str, Any]) -> Entry:
    return Entry(
        entry["id"],
        entry["role"],
        entry["content"],
        entry["timestamp"],
        entry.get("toolName"),
        entry.get("sourceTokens"),
    )


def entry_to_json(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "role": entry.role,
        "content": entry.content,
        "timestamp": entry.timestamp,
        "toolName": entry.tool_name,
        "sourceTokens": entry.source_tokens,
    }
