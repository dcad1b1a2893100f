"""The histories that benchmarks.speed times: real sessions, cut or joined to size."""

import io
import json
import uuid
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ctxjev_core import _formats
from ctxjev_core._formats.anthropic import Anthropic
from ctxjev_core._formats.table import detect
from ctxjev_core._history.steps import History
from ctxjev_core.evaluation.runs import distinct_runs, logs_under
from ctxjev_core.transcripts import Transcript, json_bytes, load_transcript
from ctxjev_core.transcripts.claude_code import ClaudeCodeLog

Json = dict[str, Any]

SIZES = {"small": 20_000, "large": 150_000, "huge": 1_500_000}
LONG_LOG_BYTES = 50_000_000
_NEARLY_LARGE = 130_000
HOW = {
    "real": f"Every stretch between compactions of {_NEARLY_LARGE:,} tokens or more, of any host, "
    f"cut at the first complete round past {SIZES['large']:,}.",
    "small": "The opening rounds of the corpus's longest Claude Code session.",
    "large": "More of the same session.",
    "huge": "Claude Code sessions, longest first and none twice, joined into one conversation.",
    "long": "Whole Claude Code sessions with their bookkeeping records, each closed by a "
    "compaction boundary and a one-line summary, then the large log as the live part.",
    "shapes": "The CLI, the MCP server, cozempic and the digest read the session log. Library "
    "calls and the zipapp's compact get Anthropic messages of the same sessions, without the "
    "host's attachments, cut to the same size.",
}


class Input(NamedTuple):
    name: str
    log: Path
    request: Path
    """Its live part as a list of Anthropic messages."""


def tokens_in(messages: Any) -> int:
    return _formats.read(messages).tokens


def text_of(messages: list[Json]) -> str:
    """All that a token count of the history has to read, repeats included."""
    texts: list[str] = []

    def note(text: str) -> int:
        texts.append(text)
        return 0

    found = detect(messages)
    found.read(History(found.name, messages, note, strips_thinking=False))
    return "\n".join(texts)


def opening(run: History, tokens: int) -> list[Json]:
    """The messages up to the first complete round that reaches `tokens`, or else all of them."""
    waiting = {i for call in run.calls for i in range(call.message, call.result_message)}
    results = {call.result_message for call in run.calls} - waiting
    totals = enumerate(accumulate(run.message_tokens))
    last = next((i for i, total in totals if total >= tokens and i in results), len(run.messages))
    return run.messages[: last + 1]


def pieces_of(messages: list[Json], tokens: int) -> Iterator[list[Json]]:
    while messages:
        yield (piece := opening(_formats.read(messages), tokens))
        messages = messages[len(piece) :]


class Corpus:
    def __init__(self, folder: Path) -> None:
        runs = sorted(distinct_runs(logs_under([folder]), {}), key=lambda found: -found[1].tokens)
        self.long_runs = [(log, run) for log, run in runs if run.tokens >= _NEARLY_LARGE]
        self._logs = {log: run.tokens for log, run in runs if run.format == Anthropic.name}

    def real(self) -> Iterator[tuple[str, list[Json]]]:
        for log, run in self.long_runs:
            yield f"{log.parent.name}/{log.name}", opening(run, SIZES["large"])

    def write_inputs(self, folder: Path) -> dict[str, Input]:
        sessions = list(self._sessions())
        joined = _chained([record for session in sessions for record in session])
        logs = {name: _cut(joined, tokens) for name, tokens in SIZES.items()}
        logs["long"] = _chained([*_earlier(sessions[1:], logs["large"]), *logs["large"]])
        request, inputs = _formats.read(as_request(_loaded(joined).messages)), {}
        for name, records in logs.items():
            made = inputs[name] = Input(name, folder / f"{name}.jsonl", folder / f"{name}.json")
            made.log.write_bytes(b"".join(map(json_bytes, records)))
            made.request.write_bytes(json_bytes(opening(request, SIZES.get(name, SIZES["large"]))))
        return inputs

    def _sessions(self) -> Iterator[list[Json]]:
        """Those that were never compacted, until there is enough for every input."""
        seen: set[str] = set()
        tokens = size = 0
        for log, live_tokens in self._logs.items():
            transcript = load_transcript(log)
            if not isinstance(transcript, ClaudeCodeLog):
                continue
            records = list(map(json.loads, log.read_bytes().splitlines()))
            ids = {record["uuid"] for record in records if "uuid" in record}
            if ids & seen or any(r.get("subtype") == "compact_boundary" for r in records):
                continue
            yield records
            seen |= ids
            tokens, size = tokens + live_tokens, size + log.stat().st_size
            if tokens > 1.3 * SIZES["huge"] and size > 1.2 * LONG_LOG_BYTES:
                return
        raise SystemExit("The corpus has too few Claude Code sessions for the largest inputs.")


def _chained(records: list[Json]) -> list[Json]:
    """One session: a record with no parent follows the last message, unless it is a boundary."""
    session, last, chained = str(uuid.UUID(int=1)), None, []
    for record in records:
        if "uuid" in record and not record.get("isSidechain"):
            is_boundary = record.get("subtype") == "compact_boundary"
            parent = None if is_boundary else record.get("parentUuid") or last
            record = {**record, "parentUuid": parent, "sessionId": session}
            last = record["uuid"] if is_boundary or "message" in record else last
        chained.append(record)
    return chained


def _loaded(records: list[Json]) -> Transcript:
    return load_transcript(io.BytesIO(b"".join(map(json_bytes, records))))


def _cut(records: list[Json], tokens: int) -> list[Json]:
    last = opening(_formats.read(_loaded(records).messages), tokens)[-1]
    return records[: next(i for i, r in enumerate(records, 1) if r.get("message") == last)]


def _earlier(sessions: list[list[Json]], live: list[Json]) -> Iterator[Json]:
    room = LONG_LOG_BYTES - sum(len(json_bytes(record)) for record in live)
    for number, session in enumerate(sessions):
        for record in session:
            yield record
            if (room := room - len(json_bytes(record))) <= 0:
                break
        boundary, summary = (str(uuid.UUID(int=2 * number + n)) for n in (2, 3))
        yield {"type": "system", "subtype": "compact_boundary", "uuid": boundary}
        message = {"role": "user", "content": "A summary of the earlier work."}
        yield {"type": "user", "isCompactSummary": True, "message": message, "uuid": summary}
        if room <= 0:
            return


def as_request(logged: list[Json]) -> list[Json]:
    """A log has a message for each block, while a request has one for each turn."""
    messages: list[Json] = []
    for message in logged:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in (block for block in blocks if block["type"] != "attachment"):
            if not messages or messages[-1]["role"] != message["role"]:
                messages.append({"role": message["role"], "content": []})
            messages[-1]["content"].append(block)
    return messages


def messages_in(request: Path) -> list[Json]:
    return list(json.loads(request.read_bytes()))
