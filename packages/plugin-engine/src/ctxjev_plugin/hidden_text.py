"""The text that Claude Code sends to the model but shows in no row.

A message typed mid-turn, a skill's body or a nested CLAUDE.md shows only in the API form of the
history: at the end of a tool result, and not always of its own, or as a block beside it.
"""

from __future__ import annotations

import re

_OPENING, _CLOSING = "<system-reminder>", "</system-reminder>"
_SKILL = "Base directory for this skill: "
_BOUNDARY = re.compile(rf"(?<={_CLOSING})\s*(?={_OPENING}|{_SKILL})|\n\n(?={_OPENING}\n)")
# These are repeated every few calls, or after each compaction, so nothing is lost with one.
_ROUTINE = re.compile(
    rf"{_OPENING}\s*(?:<total_tokens>[^<]*</total_tokens>"
    r"|The user hasn't heard from you in a while\..*"
    r"|.{1,100} output style is active\..*"
    r"|The (?:TodoWrite tool hasn't|task tools haven't) been used recently\..*"
    r"(?:\s+Here are the existing .*(?:\n+[\[#0-9].*)*)?"
    r"|SessionStart.{1,40}: .*ctxjev.*\n\[ctxjev: before the summary; .*"
    rf")\s*{_CLOSING}\s*"
)
_TYPED = re.compile(
    rf"{_OPENING}\nThe user sent a new message while you were working:\n(.+?)"
    rf"(?:\n\n(?:This is how Claude Code surfaces|IMPORTANT: After completing)[^\n]*)?\n{_CLOSING}",
    re.DOTALL,
)


def is_hosts(text: str) -> bool:
    return text.startswith((_OPENING, _SKILL))


def pieces_of(text: str) -> list[str]:
    """Each separate text, less routine reminders. One typed mid-turn is given as it was typed."""
    pieces = _BOUNDARY.split(text.strip()) if is_hosts(text.lstrip()) else [text]
    worthy = (piece for piece in pieces if piece.strip() and not _ROUTINE.fullmatch(piece))
    return [typed[1] if (typed := _TYPED.fullmatch(piece)) else piece for piece in worthy]


def split_result(sent: str, shown: str) -> tuple[str, list[str]] | None:
    """A result's own text, and the pieces that the host added. `None` if there is no telling.

    Only what follows the text in the row is the host's. A tool's output can quote a reminder.
    """
    own = sent
    while own.strip() != shown.strip() and own.split() != shown.split():
        if _OPENING not in own:  # the host sends something else, such as a preview
            return None if pieces_of(sent[len(own) :]) else (own, [])
        own = own.rpartition(_OPENING)[0]
    return shown, pieces_of(sent[len(own) :])
