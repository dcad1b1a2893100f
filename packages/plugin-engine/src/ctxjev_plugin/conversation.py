"""Claude Code's two views of a conversation, joined into one.

The API form has all that the model reads, and is what gets compacted. The rows are what a mod can
hand back. Text that is in no row is attached to some row before it, and goes if that row does.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from ctxjev_plugin.blocks import THINKING, call_id_of, fits_a_row, of_type, text_of
from ctxjev_plugin.event import Json
from ctxjev_plugin.hidden_text import is_hosts, pieces_of, split_result

PLACE = "ctxjev_place"
"""A key that each block is given, and keeps through compaction: its message's index and its own."""

# Shares of the history that may stay as they are, so that hidden text can stay hidden.
_OPENING_SHARE = 0.15
_CARRIERS_SHARE = 0.03


@dataclass(eq=False)
class Message:
    """One response, or all that comes between two."""

    role: str
    blocks: list[Json] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    strays: set[int] = field(default_factory=set)
    """Those of its rows that the API form does not have, such as an error's. They always stay."""
    own_rows: dict[int, int] = field(default_factory=dict)
    """On the user's side, by a block's index, the row that holds that block and nothing else."""
    is_fixed: bool = False
    """Whether its rows have to stay as they are."""

    @property
    def has_hidden(self) -> bool:
        return self.role == "user" and len(self.own_rows) < len(self.blocks)


class Conversation:
    def __init__(self, api: list[Json], rows: list[Json]) -> None:
        self.rows = rows
        self.messages = [
            Message(role, [block for message in run for block in message["content"]])
            for role, run in groupby(api, key=lambda message: message["role"])
        ]
        self._assign_rows()
        for index, message in enumerate(self.messages):
            if message.role == "user":
                self._uncover(message)
            elif not all(fits_a_row(b) or b["type"] in THINKING for b in message.blocks):
                message.is_fixed = True  # rows show a server tool's blocks as empty
            message.blocks = [{**b, PLACE: [index, n]} for n, b in enumerate(message.blocks)]
        opening = self.messages[0]
        self._size = sum(_size(message.blocks) for message in self.messages)
        # The environment, the skills and CLAUDE.md are attached to the first prompt.
        if opening.has_hidden and _size(opening.blocks) <= self._size * _OPENING_SHARE:
            opening.is_fixed = True

    @property
    def history(self) -> list[Json]:
        return [{"role": message.role, "content": message.blocks} for message in self.messages]

    def _assign_rows(self) -> None:
        """From the end, since the API form of a very long history lacks its start."""
        homes = {
            (message.role, call_id_of(block)): index
            for index, message in enumerate(self.messages)
            for block in of_type(message.blocks, "tool_use", "tool_result")
        }
        unclaimed = [_squashed(*map(text_of, of_type(m.blocks, "text"))) for m in self.messages]
        at = len(self.messages) - 1
        for number, row in reversed(list(enumerate(self.rows))):
            text, calls = _squashed(row["text"]), row["toolUses"] or row.get("toolResults")
            if calls:
                home = homes.get((row["role"], calls[0]["tool_use_id"]))
            else:  # it may have to pass over a message that has no row
                near = (n for n in range(at, max(at - 3, -1), -1) if text in unclaimed[n])
                home = next((n for n in near if self.messages[n].role == row["role"]), None)
            if home is None:
                self.messages[at].strays.add(number)
                self.messages[at].is_fixed |= bool(calls)
            else:
                at = home
                if text and text in unclaimed[at]:
                    before, _, after = unclaimed[at].rpartition(text)
                    unclaimed[at] = before + after
            self.messages[at].rows.append(number)
        for message, text in zip(self.messages, unclaimed):
            message.rows.reverse()
            message.is_fixed |= message.role == "assistant" and bool(text or not message.rows)

    def _uncover(self, message: Message) -> None:
        """Gives each result as its row shows it, and each hidden text a block of its own."""
        rows = {n: self.rows[n] for n in message.rows if n not in message.strays}
        given = {r["tool_use_id"]: (r, n) for n in rows for r in rows[n].get("toolResults", ())}
        unused = [n for n, row in rows.items() if not row.get("toolResults")]
        results: list[tuple[Json, int | None]] = []
        others: list[tuple[Json, int | None]] = []
        for block in message.blocks:
            hidden: list[str] = []
            if block["type"] == "tool_result":
                result, row = given.get(block["tool_use_id"], (None, -1))
                if result and (split := split_result(text_of(block), result["text"])):
                    is_alone = len(rows[row]["toolResults"]) == 1 and not rows[row]["text"]
                    results.append((_with_text(block, split[0]), row if is_alone else None))
                    hidden = split[1]
                else:
                    results.append((block, None))
                    message.is_fixed = True
            elif block["type"] != "text":
                others.append((block, None))
            # The host ends a text with a newline where it joins two messages.
            elif same := [n for n in unused if rows[n]["text"].strip() == block["text"].strip()]:
                unused.remove(same[0])
                others.append(({**block, "text": rows[same[0]]["text"]}, same[0]))
            else:
                hidden = pieces_of(block["text"])
            others += [({"type": "text", "text": text}, None) for text in hidden]
        message.blocks = [block for block, _ in results + others]
        message.own_rows = {n: r for n, (_, r) in enumerate(results + others) if r is not None}

    def pinned(self) -> list[str]:
        """The entries that compaction has to leave alone."""
        held = list(self._cheap_carriers())
        for before, message in zip([None, *self.messages], self.messages):
            # No row can be built with an image, so its message waits until that has been folded.
            has_media = any(not fits_a_row(b) and not call_id_of(b) for b in message.blocks)
            if message.is_fixed or (message.role == "user" and has_media):
                held += message.blocks
                held += before.blocks if before and message.has_hidden else ()
        return [call_id_of(block) or "msg:{}:{}".format(*block[PLACE]) for block in held]

    def _cheap_carriers(self) -> Iterator[Json]:
        """The smallest results that the host's text is attached to.

        When any other is cut, that text has to be put in a row, where the user sees it too.
        """
        carriers = [
            of_type(message.blocks, "tool_result")
            for message in self.messages
            if message.has_hidden and any(is_hosts(b.get("text", "")) for b in message.blocks)
        ]
        room = self._size * _CARRIERS_SHARE
        for results in sorted(carriers, key=_size):
            if (room := room - _size(results)) >= 0 and all(map(fits_a_row, results)):
                yield from results


def _squashed(*texts: str) -> str:
    return "".join("".join(texts).split())


def _size(blocks: list[Json]) -> int:
    readable = of_type(blocks, "text", "tool_use", "tool_result")
    return sum(len(str(block.get("input") or text_of(block))) for block in readable)


def _with_text(result: Json, text: str) -> Json:
    if isinstance(content := result.get("content", ""), str):
        return {**result, "content": text}
    others = [part for part in content if part["type"] != "text"]
    return {**result, "content": [{"type": "text", "text": text}, *others]}
