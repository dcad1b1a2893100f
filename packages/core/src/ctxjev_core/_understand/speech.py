"""What the user asked for, told apart from what a host says in the user's role."""

from __future__ import annotations

import re

from ctxjev_core._history.steps import History, Text

_GOAL_CHARS = 2000
_WORD_CHARACTERS = "".join(map(chr, range(ord("!"), ord("~") + 1))).replace('"', "")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_HOUSEKEEPING = re.compile(r"<command-name>/?(?:clear|compact|model|effort|config|resume|ctxjev:)")
_HOST_TEXT = re.compile(
    r"<(?:command-|local-command-|bash-|system-reminder|task-notification|ide_|teammate-message"
    r"|environment_context|user_instructions|turn_aborted|skill>|subagent_notification|permissions)"
    r"|\[(?:Request interrupted|ctxjev|Image: )|Caveat: The messages below|Stop hook feedback"
    r"|This session is being continued from|Another language model started to solve"
    r"|Base directory for this skill|# AGENTS\.md instructions|/(?:compact|ctxjev:)"
)


def spoken(text: str) -> str:
    """The part of a user-role text that the user wrote."""
    text = text.strip()
    if text.startswith("<system-reminder>"):
        text = text.rpartition("</system-reminder>")[2].strip()
    if text.startswith("<command-") and not _HOUSEKEEPING.search(text):
        arguments = _COMMAND_ARGUMENTS.search(text[: 2 * _GOAL_CHARS])
        return arguments[1].strip() if arguments else ""
    return "" if _HOST_TEXT.match(text) else text


def instructions(history: History) -> list[str]:
    texts = (s.text for s in history.steps if isinstance(s, Text) and s.role == "user")
    return list(filter(None, map(spoken, texts)))


def default_goal(history: History) -> str:
    """The first request plus the latest instruction."""
    asked = instructions(history)
    return "\n\n".join(map(_opening, dict.fromkeys(asked[:1] + asked[-1:])))


def _opening(text: str) -> str:
    """Never ends inside a word, which may be a secret whose stump masking would not recognise."""
    if len(text) <= _GOAL_CHARS:
        return text
    return text[: _GOAL_CHARS + 1].rstrip(_WORD_CHARACTERS)[:_GOAL_CHARS].rstrip() or "…"
