"""Codex rollouts."""

from __future__ import annotations

import io
import os
import re
import uuid
from pathlib import Path

from ctxjev_core._history.steps import Replacements, replace_messages
from ctxjev_core.errors import FormatError, OptionError
from ctxjev_core.transcripts.records import opened, parse
from ctxjev_core.transcripts.transcript import Copy, Record, SessionLog, Transcript, json_bytes

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ROLLOUT_NAME = re.compile(rf"(rollout-[0-9-]{{10}}T[0-9-]{{8}})-({_UUID})\.jsonl")
_READ_TYPES = ("session_meta", "response_item", "compacted", "turn_context", "event_msg")


class CodexRollout(SessionLog):
    host = "Codex"

    def _read(self, records: list[Record]) -> None:
        self._meta = next((r for r in records if r.get("type") == "session_meta"), None)
        self._ancestors: list[Path] = []
        while parent := _parent(records, self.path, self._ancestors):
            self._ancestors.append(parent[0])
            records = parent[1] + records
        start = max((i for i, r in enumerate(records) if r.get("type") == "compacted"), default=0)
        self._earlier = records[:start]
        contexts = [r for r in records if r.get("type") == "turn_context"]
        self.model = contexts[-1]["payload"].get("model") if contexts else None
        self._records = _without_rolled_back(records[start:])
        for record in self._records:
            if record.get("type") == "compacted":
                record["payload"]["replacement_history"] = _summary_items(record["payload"])
                self.messages += record["payload"]["replacement_history"]
            elif record.get("type") == "response_item":
                self.messages.append(record["payload"])

    @staticmethod
    def owns(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item") and "payload" in record

    @staticmethod
    def is_well_formed(record: Record) -> bool:
        return record.get("type") not in _READ_TYPES or isinstance(record.get("payload"), dict)

    def before_compaction(self) -> Transcript | None:
        return CodexRollout(self._earlier, self.path) if self._earlier else None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        if self._meta is None:
            raise FormatError("this Codex rollout has no session_meta record")
        if out and os.path.realpath(out) in map(os.path.realpath, self._ancestors):
            raise OptionError(f"{out} is the rollout that this one forks, and is never overwritten")
        named = out and _ROLLOUT_NAME.fullmatch(out.name)
        session_id = named[2] if named else str(uuid.uuid4())
        meta = {k: v for k, v in self._meta["payload"].items() if k != "history_base"}
        old_id = meta.get("id")
        kept, index = [{**self._meta, "payload": meta}], 0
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
        found = self.path and _ROLLOUT_NAME.fullmatch(self.path.name)
        started = re.sub(r"[^0-9T-]", "-", str(meta.get("timestamp"))[:19])
        name = f"{found[1] if found else f'rollout-{started}'}-{session_id}.jsonl"
        return Copy(
            b"".join(map(json_bytes, kept)), self.path and self.path.with_name(name), session_id
        )

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str] | None:
        """Codex finds a rollout only by its name, under its own `sessions` folder."""
        findable = _ROLLOUT_NAME.fullmatch(saved_at.name) and _sessions_folder(saved_at)
        return ["codex", "resume", str(copy.session_id)] if findable else None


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


def _parent(
    records: list[Record], path: Path | None, visited: list[Path]
) -> tuple[Path, list[Record]] | None:
    """A fork's file holds none of its parent's history, only where that history ends."""
    is_meta = records[0].get("type") == "session_meta"
    base = records[0]["payload"].get("history_base") if is_meta else None
    if not base or any(record.get("type") == "compacted" for record in records):
        return None
    thread = str(base.get("thread_id"))
    candidates: list[Path] = []
    if path and re.fullmatch(_UUID, thread):
        name, sessions = f"rollout-*-{thread}.jsonl", _sessions_folder(path)
        candidates += path.parent.glob(name)
        candidates += sessions.parent.glob(f"*sessions/**/{name}") if sessions else ()
    if not candidates or candidates[0] in visited:
        raise FormatError(f"this rollout is a fork of {thread[:40]!r}, whose rollout was not found")
    with opened(candidates[0]) as file:
        data, end = file.read(), base.get("end_byte_offset")
    try:
        inherited = parse(io.BytesIO(data[:end]))
        if inherited.notices or len(data) < (end or 0):
            raise FormatError("it has changed since the fork")
    except FormatError as error:
        raise FormatError(f"cannot read {candidates[0]}, which this one forks: {error}") from None
    return candidates[0], inherited.values
