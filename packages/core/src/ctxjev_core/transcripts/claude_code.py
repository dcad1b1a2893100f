"""Claude Code session logs."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Iterable
from pathlib import Path

from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core._support.text import without
from ctxjev_core.files import claude_home
from ctxjev_core.transcripts.claude_code_context import (
    CONVERSATION,
    in_context,
    is_boundary,
    link_of,
    preserved_tail,
    with_distinct_ids,
)
from ctxjev_core.transcripts.log import SessionLog
from ctxjev_core.transcripts.records import Record, first_records, last_records
from ctxjev_core.transcripts.source import Source
from ctxjev_core.transcripts.transcript import Copy

_INPUT_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ATTACHED_TEXT = ("content", "snippet", "files", "addedLines", "addedBlocks")
_NO_MODEL = "<synthetic>"
# A longer folder name is cut here, and a hash is added.
_FOLDER_NAME_CHARS = 200


class ClaudeCodeLog(SessionLog):
    host = "Claude Code"

    def _read(self, source: Source, end: int) -> None:
        may_be_subagent = self.is_subagent(next(filter(self.owns, first_records(source)), {}))

        def is_own_boundary(record: Record) -> bool:
            return is_boundary(record) and (may_be_subagent or not record.get("isSidechain"))

        read = self._since_compaction(source, end, b'"compact_boundary"', is_own_boundary)
        stretch = list(filter(None, map(link_of, read)))
        if not all(map(self.is_subagent, filter(self.owns, stretch))):
            stretch = [record for record in stretch if not record.get("isSidechain")]
        stretch, clashes = with_distinct_ids(stretch)
        if clashes:
            self.notices.append(f"records that share an id with a different one: {clashes:,}, kept")
        earlier = last_records(*self._earlier) if self._earlier else ()
        tail = preserved_tail(stretch[0] if stretch else {}, earlier)
        self._records = in_context(stretch, tail)
        self._message_of: dict[int, int] = {}
        for place, record in enumerate(self._records):
            if (message := self.message_in(record)) is not None:
                self._message_of[place] = len(self.messages)
                self.messages.append(message)
                if isinstance(model := message.get("model"), str) and model not in ("", _NO_MODEL):
                    self.model = model

    @staticmethod
    def owns(record: Record) -> bool:
        return record.get("type") in CONVERSATION and "message" in record

    @staticmethod
    def is_well_formed(record: Record) -> bool:
        if record.get("type") not in CONVERSATION:
            return True
        message = record.get("message")
        return isinstance(message, dict) and isinstance(message.get("content"), (str, list))

    @staticmethod
    def message_in(record: Record) -> Message | None:
        if record.get("type") in CONVERSATION:
            message: Message = record["message"]
            return message if "role" in message else {**message, "role": record["type"]}
        attachment = record.get("attachment")
        if not isinstance(attachment, dict):
            return None
        if attachment.get("type") == "queued_command" and attachment.get("prompt"):
            return {"role": "user", "content": attachment["prompt"]}
        # Only so that it is counted: attachments are written back as they are.
        shown = [attachment[key] for key in _ATTACHED_TEXT if attachment.get(key)]
        content = [{"type": "attachment", "shown": shown}]
        return {"role": "user", "content": content} if shown else None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        session_id = str(uuid.uuid4())
        records, parent = [], None
        for place, original in enumerate(self._records):
            index = self._message_of.get(place, -1)
            is_replaced = index in replacements
            for record in _holding(original, replacements[index]) if is_replaced else [original]:
                records.append({**_afresh(record), "sessionId": session_id, "parentUuid": parent})
                parent = record.get("uuid", parent)
        beside = self.path and self.path.with_name(f"{session_id}.jsonl")
        return Copy(self._copy_data(records), beside, session_id)

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str]:
        # A path works from any folder; an id only from the project's own.
        return ["claude", "--resume", str(saved_at.resolve())]

    home = staticmethod(claude_home)

    @classmethod
    def folder(cls) -> Path:
        return cls.home() / "projects"

    @classmethod
    def files(cls, project: Path | None) -> Iterable[Path]:
        return cls.folder().glob(f"{_folder_pattern(project) if project else '*'}/*.jsonl*")

    @classmethod
    def belongs_to(cls, project: Path, path: Path, opening: Iterable[Record]) -> bool:
        """Projects whose paths differ only in punctuation or script share a folder.

        Records name their working folder, which is the project or, mostly, a folder within it.
        """
        pattern = _folder_pattern(project)
        if not any(map(path.is_relative_to, map(os.path.realpath, cls.folder().glob(pattern)))):
            return False
        named = (Path(r["cwd"]) for r in opening if isinstance(r.get("cwd"), str))
        folders = (f for cwd in named for f in (cwd, *cwd.parents) if project not in f.parents)
        alike = (folder for folder in folders if _folder_pattern(folder) == pattern)
        return next(alike, project) == project

    @staticmethod
    def working_folder(record: Record) -> object:
        return record.get("cwd")

    @staticmethod
    def id_of(path: Path) -> str:
        return path.name.partition(".jsonl")[0]

    @staticmethod
    def is_subagent(first: Record) -> bool:
        return bool(first.get("isSidechain"))


def _folder_pattern(project: Path) -> str:
    """Claude Code writes a dash for each UTF-16 unit that is not an ASCII letter or digit."""
    name = re.sub("[^A-Za-z0-9]", lambda c: "--" if c[0] > "\uffff" else "-", str(project))
    return name if len(name) <= _FOLDER_NAME_CHARS else f"{name[:_FOLDER_NAME_CHARS]}*"


def _holding(record: Record, message: Message | None) -> list[Record]:
    """The records that take the place of one whose message has changed."""
    if message is None:
        return []
    if record["type"] in CONVERSATION:
        # `toolUseResult` repeats what was cut.
        return [{**without(record, "toolUseResult"), "type": message["role"], "message": message}]
    content, attachment = message["content"], record["attachment"]
    if attachment.get("type") == "queued_command":
        # `rendered` is the old text as it was sent, which the host would send again.
        return [{**without(record, "rendered"), "attachment": {**attachment, "prompt": content}}]
    # Any other attachment has no place for text, so what was added gets a record of its own.
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    added = [block for block in blocks if block.get("type") != "attachment"]
    own = {**without(record, "attachment", "rendered"), "type": "user", "uuid": str(uuid.uuid4())}
    own |= {"isMeta": True, "message": {"role": "user", "content": added}}
    return ([record] if added != blocks else []) + ([own] if added else [])


def _afresh(record: Record) -> Record:
    """Without what held only for the original session."""
    if isinstance(metadata := record.get("compactMetadata"), dict):  # its tail is now in line
        kept = without(metadata, "preservedMessages", "preservedSegment")
        return {**record, "compactMetadata": kept}
    if record["type"] == "assistant" and isinstance(usage := record["message"].get("usage"), dict):
        # The old count would make the host compact again on the first turn.
        usage = {**without(usage, "iterations"), **dict.fromkeys(_INPUT_USAGE, 0)}
        return {**record, "message": {**record["message"], "usage": usage}}
    return record
