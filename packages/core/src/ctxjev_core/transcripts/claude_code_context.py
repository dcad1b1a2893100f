"""Which records of a Claude Code log the model would be sent, and in what order."""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from typing import Any

from ctxjev_core.transcripts.records import Record

CONVERSATION = ("user", "assistant")
_IN_CONTEXT = (*CONVERSATION, "attachment", "system")
_LINK = ("type", "uuid", "parentUuid", "isSidechain")


def is_boundary(record: Record) -> bool:
    return record.get("subtype") == "compact_boundary"


def link_of(record: Record) -> Record | None:
    """A record, or of bookkeeping, which can be most of a log, only its place in the chain."""
    if record.get("type") in _IN_CONTEXT:
        return record
    return {key: record[key] for key in _LINK if key in record} if "uuid" in record else None


def with_distinct_ids(records: list[Record]) -> tuple[list[Record], int]:
    """Each record once, and how many needed a new id because a different record had theirs."""
    distinct: dict[object, Record] = {}
    renamed: dict[str, str] = {}
    clashes = 0
    for record in records:
        if record.get("parentUuid") in renamed:
            record = {**record, "parentUuid": renamed[record["parentUuid"]]}
        # One that was written by hand may have no id.
        name = record.get("uuid") or id(record)
        if name in distinct and not _is_repeat(record, distinct[name]):
            clashes += 1
            renamed[record["uuid"]] = name = str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name}{clashes}"))
            record = {**record, "uuid": name}
        distinct[name] = record
    return list(distinct.values()), clashes


def _is_repeat(record: Record, earlier: Record) -> bool:
    """The host writes a record again with the same content, or changed but in the same place."""

    def place(each: Record) -> object:
        return each.get("type"), each.get("parentUuid")

    def content(each: Record) -> object:
        return each.get("message", {}).get("content"), each.get("attachment")

    return place(record) == place(earlier) or content(record) == content(earlier)


def in_context(stretch: list[Record], preserved: list[Record]) -> list[Record]:
    """Those on the live branch since the last compaction, with the tail that it `preserved`."""
    live = [r for r in _live_branch(_calls_first(stretch)) if r.get("type") in _IN_CONTEXT]
    present = {record.get("uuid") for record in live}
    summary_end = next((i + 1 for i, r in enumerate(live) if r.get("isCompactSummary")), 1)
    live[summary_end:summary_end] = [r for r in preserved if r["uuid"] not in present]
    return live


def preserved_tail(boundary: Record, backwards: Iterable[Record]) -> list[Record]:
    """What a summary left in context without writing it again, from the records before it."""
    listed, ends = _preserved_ids(boundary)
    missing = set(ends if listed is None else listed)
    known: dict[str, Record] = {}
    for record in backwards if missing else ():
        if record.get("type") in _IN_CONTEXT and "uuid" in record:
            known.setdefault(record["uuid"], record)
            missing.discard(record["uuid"])
        if not missing or (is_boundary(record) and not _may_preserve(record, missing)):
            break
    if listed is None and ends and not missing:
        order = list(reversed(known))
        listed = order[order.index(ends[0]) : order.index(ends[1]) + 1]
    return [known[name] for name in listed or () if name in known]


def _preserved_ids(boundary: Record) -> tuple[list[str] | None, list[str]]:
    """Newer logs list the tail's ids. Older ones give its first and last."""
    metadata = boundary.get("compactMetadata") or {}
    segment = metadata.get("preservedSegment")
    ends = [segment.get("headUuid"), segment.get("tailUuid")] if segment else []
    return (metadata.get("preservedMessages") or {}).get("uuids"), ends


def _may_preserve(boundary: Record, wanted: set[str]) -> bool:
    listed, ends = _preserved_ids(boundary)
    return bool(ends) if listed is None else not wanted.isdisjoint(listed)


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
    index = max((i for i, r in enumerate(linked) if r.get("type") in CONVERSATION), default=-1)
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
        if kind not in CONVERSATION:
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
