"""Codex rollouts."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Iterable
from pathlib import Path

from ctxjev_core._history.steps import Message, Replacements, replace_messages
from ctxjev_core._support.text import without
from ctxjev_core.errors import FormatError
from ctxjev_core.files import codex_home
from ctxjev_core.transcripts.log import SessionLog
from ctxjev_core.transcripts.records import Record, first_records, last_records
from ctxjev_core.transcripts.source import Source, of_file
from ctxjev_core.transcripts.transcript import Copy

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ROLLOUT_NAME = re.compile(rf"(rollout-[0-9-]{{10}}T[0-9-]{{8}})-({_UUID})\.jsonl")
_READ_TYPES = ("session_meta", "response_item", "compacted", "turn_context", "event_msg")


class CodexRollout(SessionLog):
    host = "Codex"

    def _read(self, source: Source, end: int) -> None:
        self._meta = _meta_of(source)
        lineage = [(source, end)]
        records = self._stretch(source, end)
        while not self._earlier and (parent := _parent(lineage)):
            lineage.append(parent)
            records = self._stretch(*parent) + records
        contexts = (
            record["payload"]
            for each, stop in lineage
            for record in last_records(each, stop, b'"turn_context"')
            if record.get("type") == "turn_context"
        )
        self._context: Record = next(contexts, {})
        self.model = self._context.get("model")
        self._records = _without_rolled_back(records)
        for record in self._records:
            if record.get("type") == "compacted":
                record["payload"]["replacement_history"] = _summary_items(record["payload"])
                self.messages += record["payload"]["replacement_history"]
            elif (message := self.message_in(record)) is not None:
                self.messages.append(message)

    def _stretch(self, source: Source, end: int) -> list[Record]:
        def is_compaction(record: Record) -> bool:
            return record.get("type") == "compacted"

        return list(self._since_compaction(source, end, b'"compacted"', is_compaction))

    @staticmethod
    def owns(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item") and "payload" in record

    @staticmethod
    def is_well_formed(record: Record) -> bool:
        return record.get("type") not in _READ_TYPES or isinstance(record.get("payload"), dict)

    @staticmethod
    def message_in(record: Record) -> Message | None:
        return record["payload"] if record.get("type") == "response_item" else None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        named = out and _ROLLOUT_NAME.fullmatch(out.name)
        session_id = named[2] if named else str(uuid.uuid4())
        head = self._meta or self._stand_in_meta(session_id)
        meta = without(head["payload"], "history_base")
        old_id = meta.get("id")
        kept, index = [{**head, "payload": meta}], 0
        for record in self._records:
            kind, payload = record.get("type"), record.get("payload")
            if kind == "response_item":
                payload, index = replacements.get(index, payload), index + 1
            elif kind == "compacted":
                payload, index = _replaced_summary(record["payload"], replacements)
            elif kind in ("session_meta", "token_usage_record") or _event(record) == "token_count":
                continue  # the old count would make the host compact again on the first turn
            if payload is not None:
                kept.append({**record, "payload": payload})
        for ordinal, record in enumerate(kept):
            if "ordinal" in record:
                record["ordinal"] = ordinal
            is_history = record.get("type") in ("response_item", "compacted")
            if not is_history and isinstance(record["payload"], dict):
                fields = record["payload"].items()
                record["payload"] = {k: session_id if v and v == old_id else v for k, v in fields}
        found = self.path and _ROLLOUT_NAME.match(self.path.name)
        started = re.sub(r"[^0-9T-]", "-", str(meta.get("timestamp"))[:19])
        name = f"{found[1] if found else f'rollout-{started}'}-{session_id}.jsonl"
        return Copy(self._copy_data(kept), self.path and self.path.with_name(name), session_id)

    def _stand_in_meta(self, session_id: str) -> Record:
        """The least that Codex needs in place of a first line that is damaged or lost."""
        started = next((r["timestamp"] for r in self._records if "timestamp" in r), None)
        if not (started and self._context.get("cwd")):
            raise FormatError("this Codex rollout has no session_meta record")
        payload = {"id": session_id, "timestamp": started, "cwd": self._context["cwd"]}
        payload |= {"originator": "ctxjev", "cli_version": ""}
        return {"timestamp": started, "type": "session_meta", "payload": payload}

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str]:
        return ["codex", "resume", str(copy.session_id)]

    def resume_hint(self, copy: Copy, saved_at: Path) -> str | None:
        """Codex finds a rollout only by its name, under its own `sessions` folder."""
        if _ROLLOUT_NAME.fullmatch(saved_at.name) and _sessions_folder(saved_at):
            return None
        name = copy.path.name if copy.path else f"rollout-<time>-{copy.session_id}.jsonl"
        return f"to resume it, move it under Codex's sessions folder as {name}"

    home = staticmethod(codex_home)

    @classmethod
    def folder(cls) -> Path:
        return cls.home() / "sessions"

    @classmethod
    def files(cls, project: Path | None) -> Iterable[Path]:
        return cls.folder().glob("**/rollout-*.jsonl*")

    @classmethod
    def belongs_to(cls, project: Path, path: Path, opening: Iterable[Record]) -> bool:
        """Codex files all rollouts together, and names the project in the first line."""
        if not path.is_relative_to(os.path.realpath(cls.folder())):
            return False
        named = (record["payload"].get("cwd") for record in opening if _is_setting(record))
        try:
            return Path(os.path.realpath(next(named))) == project
        except (StopIteration, TypeError, ValueError):  # it names no path
            return False

    @staticmethod
    def working_folder(record: Record) -> object:
        return record["payload"].get("cwd") if _is_setting(record) else None

    @staticmethod
    def id_of(path: Path) -> str:
        return found[2] if (found := _ROLLOUT_NAME.match(path.name)) else path.stem

    @staticmethod
    def is_subagent(first: Record) -> bool:
        source = first["payload"].get("source")
        return isinstance(source, dict) and "subagent" in source


def _is_setting(record: Record) -> bool:
    return record.get("type") in ("session_meta", "turn_context")


def _event(record: Record) -> str | None:
    return record["payload"].get("type") if record.get("type") == "event_msg" else None


def _summary_items(compacted: Record) -> list[Record]:
    if isinstance(items := compacted.get("replacement_history"), list):
        return items
    content = [{"type": "input_text", "text": compacted.get("message") or ""}]
    return [{"type": "message", "role": "user", "content": content}]


def _replaced_summary(compacted: Record, replacements: Replacements) -> tuple[Record, int]:
    items = compacted["replacement_history"]
    payload = {**compacted, "replacement_history": replace_messages(items, replacements)}
    if isinstance(metadata := compacted.get("replacement_history_metadata"), list):
        staying = [row for i, row in enumerate(metadata) if replacements.get(i, True) is not None]
        payload["replacement_history_metadata"] = staying
    return payload, len(items)


def _without_rolled_back(records: list[Record]) -> list[Record]:
    """Going back to an earlier prompt leaves the later turns in the file."""
    kept: list[Record] = []
    turn_starts: list[int] = []
    for record in records:
        if _event(record) == "task_started":
            turn_starts.append(len(kept))
        if _event(record) != "thread_rolled_back":
            kept.append(record)
        elif turns := min(record["payload"].get("num_turns") or 0, len(turn_starts)):
            del kept[turn_starts[-turns] :], turn_starts[-turns:]
    return kept


def _sessions_folder(path: Path) -> Path | None:
    folders = path.resolve().parents
    return next((f for f in folders if f.name in ("sessions", "archived_sessions")), None)


def _meta_of(source: Source) -> Record | None:
    whole = filter(CodexRollout.is_well_formed, first_records(source))
    first = next(filter(CodexRollout.owns, whole), {})
    return first if first.get("type") == "session_meta" else None


def _parent(lineage: list[tuple[Source, int]]) -> tuple[Source, int] | None:
    """A fork's file holds none of its parent's history, only where that history ends."""
    fork = lineage[-1][0]
    meta = _meta_of(fork)
    if not (base := meta and meta["payload"].get("history_base")):
        return None
    thread = str(base.get("thread_id"))
    candidates: list[Path] = []
    if fork.path and re.fullmatch(_UUID, thread):
        name, sessions = f"rollout-*-{thread}.jsonl*", _sessions_folder(fork.path)
        candidates += sorted(fork.path.parent.glob(name))
        candidates += sorted(sessions.parent.glob(f"*sessions/**/{name}")) if sessions else ()
    if not candidates or any(candidates[0] == source.path for source, _ in lineage):
        raise FormatError(f"this rollout is a fork of {thread[:40]!r}, whose rollout was not found")
    parent = of_file(candidates[0])
    end = base.get("end_byte_offset") or parent.size
    if end > parent.size or (end < parent.size and parent.read(end - 1, end) != b"\n"):
        cause = "it has changed since the fork"
        raise FormatError(f"cannot read {candidates[0]}, which this one forks: {cause}")
    return parent, end
