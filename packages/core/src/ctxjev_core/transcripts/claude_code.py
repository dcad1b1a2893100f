"""Claude Code session logs."""

from __future__ import annotations

import uuid
from pathlib import Path
from typing import Any

from ctxjev_core._history.steps import Message, Replacements
from ctxjev_core.transcripts.transcript import Copy, Record, SessionLog, Transcript, json_bytes

_CONVERSATION = ("user", "assistant")
_IN_CONTEXT = (*_CONVERSATION, "attachment", "system")
_INPUT_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ATTACHED_TEXT = ("content", "snippet", "files", "addedLines", "addedBlocks")


class ClaudeCodeLog(SessionLog):
    host = "Claude Code"

    def _read(self, records: list[Record]) -> None:
        self._log = records
        self._records = _in_context(records)
        self._message_of: dict[int, int] = {}
        for place, record in enumerate(self._records):
            if (message := _message(record)) is not None:
                self._message_of[place] = len(self.messages)
                self.messages.append(message)
                if str(message.get("model")).startswith("claude"):
                    self.model = message["model"]

    @staticmethod
    def owns(record: Record) -> bool:
        return record.get("type") in _CONVERSATION and "message" in record

    @staticmethod
    def is_well_formed(record: Record) -> bool:
        if record.get("type") not in _CONVERSATION:
            return True
        message = record.get("message")
        return isinstance(message, dict) and isinstance(message.get("content"), (str, list))

    def before_compaction(self) -> Transcript | None:
        end = _last_boundary(self._log)
        return ClaudeCodeLog(self._log[:end], self.path) if end else None

    def copy(self, replacements: Replacements, out: Path | None = None) -> Copy:
        session_id = str(uuid.uuid4())
        lines, parent = [], None
        for place, original in enumerate(self._records):
            record: Record = {**original, "sessionId": session_id, "parentUuid": parent}
            index = self._message_of.get(place, -1)
            if index in replacements:
                if (message := replacements[index]) is None:
                    continue
                if "message" in record:
                    record["message"] = message
                    record.pop("toolUseResult", None)  # it repeats what was cut
                elif record["attachment"].get("type") == "queued_command":
                    record["attachment"] = {**record["attachment"], "prompt": message["content"]}
            if isinstance(record.get("compactMetadata"), dict):  # its tail is now in line
                metadata = record["compactMetadata"].items()
                record["compactMetadata"] = {k: v for k, v in metadata if "preserved" not in k}
            if record["type"] == "assistant" and isinstance(record["message"].get("usage"), dict):
                # The old count would make the host compact again on the first turn.
                usage = {**record["message"]["usage"], **dict.fromkeys(_INPUT_USAGE, 0)}
                usage.pop("iterations", None)
                record["message"] = {**record["message"], "usage": usage}
            lines.append(json_bytes(record))
            parent = record.get("uuid", parent)
        beside = self.path and self.path.with_name(f"{session_id}.jsonl")
        return Copy(b"".join(lines), beside, session_id)

    def resume_command(self, copy: Copy, saved_at: Path) -> list[str]:
        # A path works from any folder; an id only from the project's own.
        return ["claude", "--resume", str(saved_at.resolve())]


def _message(record: Record) -> Message | None:
    if record["type"] in _CONVERSATION:
        message: Message = record["message"]
        return message if "role" in message else {**message, "role": record["type"]}
    attachment = record.get("attachment")
    if not isinstance(attachment, dict):
        return None
    if attachment.get("type") == "queued_command" and attachment.get("prompt"):
        return {"role": "user", "content": attachment["prompt"]}
    # Only so that it is counted: attachments are written back as they are.
    shown = [attachment[key] for key in _ATTACHED_TEXT if attachment.get(key)]
    return {"role": "user", "content": [{"type": "attachment", "shown": shown}]} if shown else None


def _in_context(records: list[Record]) -> list[Record]:
    """The records that the model would be sent: since the last compaction, on the live branch."""
    is_subagent_log = all(r.get("isSidechain") for r in records if r.get("type") in _CONVERSATION)
    own = [r for r in records if is_subagent_log or not r.get("isSidechain")]
    start = _last_boundary(own)
    # A log can repeat a record, and one that was written by hand may have no ids.
    stretch = list({record.get("uuid") or id(record): record for record in own[start:]}.values())
    live = [
        record
        for record in _live_branch(_calls_first(stretch))
        if record.get("type") in _IN_CONTEXT
    ]
    preserved = _preserved(own[start].get("compactMetadata") or {}, own[:start])
    present = {record.get("uuid") for record in live}
    summary_end = next((i + 1 for i, r in enumerate(live) if r.get("isCompactSummary")), 1)
    live[summary_end:summary_end] = [r for r in preserved if r["uuid"] not in present]
    return live


def _last_boundary(records: list[Record]) -> int:
    backwards = reversed(range(len(records)))
    return next((i for i in backwards if records[i].get("subtype") == "compact_boundary"), 0)


def _preserved(metadata: dict[str, Any], earlier: list[Record]) -> list[Record]:
    """The tail that a summary left in context without writing it again."""
    if not (metadata.get("preservedMessages") or metadata.get("preservedSegment")):
        return []
    known = {r["uuid"]: r for r in earlier if "uuid" in r and r.get("type") in _IN_CONTEXT}
    listed = (metadata.get("preservedMessages") or {}).get("uuids")
    segment = metadata.get("preservedSegment") or {}
    if listed is None and {segment.get("headUuid"), segment.get("tailUuid")} <= known.keys():
        order = list(known)
        listed = order[order.index(segment["headUuid"]) : order.index(segment["tailUuid"]) + 1]
    return [known[name] for name in listed or () if name in known]


def _calls_first(records: list[Record]) -> list[Record]:
    """A result that comes at once, such as a refusal, can be logged before its call."""
    calls = {r.get("uuid"): i for i, r in enumerate(records) if r.get("type") == "assistant"}
    calls.pop(None, None)
    places = {
        id(r): max(i, calls.get(r.get("parentUuid"), -1) + 0.5) for i, r in enumerate(records)
    }
    return sorted(records, key=lambda record: places[id(record)])


def _live_branch(records: list[Record]) -> list[Record]:
    """Without what the user rewound past. A parent walk alone would miss parallel calls."""
    linked = [record for record in records if "uuid" in record]
    place = {record["uuid"]: index for index, record in enumerate(linked)}
    index = max((i for i, r in enumerate(linked) if r.get("type") in _CONVERSATION), default=-1)
    live: set[str] = set()
    is_chained = any(record.get("parentUuid") in place for record in linked)
    while index >= 0:
        record = linked[index]
        live.add(record["uuid"])
        if is_chained and record.get("type") == "user" and record.get("parentUuid", "") is None:
            break  # a first prompt: anything before it was rewound past
        # Where the parent is not in this stretch, file order is the only evidence left.
        parent = place.get(record.get("parentUuid"), index)
        index = parent if parent < index else index - 1
    spoken = (r["message"] for r in linked if r["uuid"] in live and r.get("type") == "assistant")
    responses = {message.get("id") for message in spoken} - {None}
    calls: set[str] = set()
    for record in linked:
        kind = record.get("type")
        if kind not in _CONVERSATION:
            belongs = record.get("parentUuid") in live
        elif kind == "assistant":
            belongs = record["message"].get("id") in responses
        else:
            answers = {block.get("tool_use_id") for block in _blocks(record)}
            rides_along = record.get("isMeta") and record.get("sourceToolUseID") in calls
            belongs = bool(answers & calls or rides_along)
        if belongs:
            live.add(record["uuid"])
        if kind == "assistant" and record["uuid"] in live:
            calls.update(block["id"] for block in _blocks(record) if "id" in block)
    return [record for record in records if "uuid" not in record or record["uuid"] in live]


def _blocks(record: Record) -> list[dict[str, Any]]:
    content = record["message"].get("content")
    return content if isinstance(content, list) else []
