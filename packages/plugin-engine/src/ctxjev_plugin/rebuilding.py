"""Turns a compacted history back into Claude Code's rows.

A row either stays as it is, with all that is attached to it, or is built anew from text and calls.
"""

from __future__ import annotations

from itertools import takewhile
from typing import Union

from ctxjev_plugin.blocks import THINKING, fits_a_row, of_type, text_of
from ctxjev_plugin.conversation import PLACE, Conversation, Message
from ctxjev_plugin.event import Json
from ctxjev_plugin.hidden_text import is_hosts

Row = Union[int, Json]
"""The index of a row that stays, or a new one."""


def plan_rows(conversation: Conversation, compacted: list[Json]) -> list[Row]:
    messages, rows = conversation.messages, conversation.rows
    left: list[list[Json]] = [[] for _ in messages]
    for content in (message["content"] for message in compacted):
        # The note in place of an image has no place of its own, but words beside it.
        places = [block[PLACE] for block in content if PLACE in block]
        for block in content:
            left[block.get(PLACE, places[0])[0]].append(block)
    # There is no telling which row a hidden text is attached to. So if one row near it changes,
    # all of them are built anew, and the text is put in a row itself.
    anew = {
        index
        for index, message in enumerate(messages)
        if message.has_hidden and _can_build(message, left[index])
        if left[index] != message.blocks or (index and _is_edited(messages, left, index - 1))
    }
    plan: list[Row] = []
    for index, (message, blocks) in enumerate(zip(messages, left)):
        if message.is_fixed or (message.has_hidden and index not in anew):
            plan += message.rows
        elif message.role == "user":
            plan += _users_side(message, blocks, rows)
        else:
            plan += _response(message, blocks, rows, sheds_hidden=index + 1 in anew)
    return plan


def _can_build(message: Message, blocks: list[Json]) -> bool:
    others = (block for block in blocks if block["type"] != "tool_result")
    return not message.is_fixed and all(map(fits_a_row, others))


def _is_edited(messages: list[Message], left: list[list[Json]], index: int) -> bool:
    kinds = ("text", "tool_use")
    return of_type(messages[index].blocks, *kinds) != of_type(left[index], *kinds)


def _response(
    message: Message, blocks: list[Json], rows: list[Json], *, sheds_hidden: bool
) -> list[Row]:
    """The host reunites a response's rows by an id that a new row lacks.

    It reports results as missing if the calls come apart, so one new row takes them all.
    """
    texts, calls = of_type(blocks, "text"), of_type(blocks, "tool_use")
    thinks = bool(of_type(blocks, *THINKING))
    sheds_hidden = sheds_hidden and not thinks
    if blocks == message.blocks and not sheds_hidden:
        return list(message.rows)
    strays: list[Row] = [n for n in message.rows if n in message.strays]
    own = [n for n in message.rows if n not in message.strays]
    # A row of thinking is one that shows nothing.
    own = [n for n in own if thinks or rows[n]["text"].strip() or rows[n]["toolUses"]]
    has_same_texts = texts == of_type(message.blocks, "text")
    if has_same_texts and calls == of_type(message.blocks, "tool_use") and not sheds_hidden:
        return [*strays, *own]
    uses = [{"tool_use_id": c["id"], "tool": c["name"], "input": c["input"]} for c in calls]
    is_mixed = any(rows[n]["text"] and rows[n]["toolUses"] for n in own)
    if has_same_texts and texts and calls and not is_mixed:
        words = [n for n in own if not rows[n]["toolUses"]]
        return [*strays, *words, {"role": "assistant", "text": "", "toolUses": uses}]
    new = {"role": "assistant", "text": "\n\n".join(map(text_of, texts)), "toolUses": uses}
    return [*strays, new] if texts or calls else strays


def _users_side(message: Message, blocks: list[Json], rows: list[Json]) -> list[Row]:
    if blocks == message.blocks and not message.has_hidden:
        return list(message.rows)
    results: list[Row] = []
    for block in of_type(blocks, "tool_result"):
        if not fits_a_row(block):  # it is whole, since any cut takes a result's images out
            results += (n for n in message.rows if n not in results and _answers(rows[n], block))
        else:
            results.append(_kept_or_new(message, block))
    texts = of_type(blocks, "text")
    # The host's texts go beside a result if they can, where /rewind does not list them as prompts.
    if message.has_hidden and results and not isinstance(last := results[-1], int):
        beside = list(takewhile(is_hosts, map(text_of, texts)))
        last["text"], texts = "\n\n".join(dict.fromkeys(beside)), texts[len(beside) :]
    strays = [n for n in message.rows if n in message.strays]
    return [*results, *strays, *(_kept_or_new(message, block) for block in texts)]


def _answers(row: Json, result: Json) -> bool:
    return any(each["tool_use_id"] == result["tool_use_id"] for each in row.get("toolResults", ()))


def _kept_or_new(message: Message, block: Json) -> Row:
    if not message.has_hidden and block == message.blocks[block[PLACE][1]]:
        return message.own_rows[block[PLACE][1]]
    if block["type"] == "text":
        return {"role": "user", "text": block["text"], "toolUses": []}
    result = {"tool_use_id": block["tool_use_id"], "text": text_of(block)}
    result["isError"] = bool(block.get("is_error"))
    return {"role": "user", "text": "", "toolUses": [], "toolResults": [result]}
