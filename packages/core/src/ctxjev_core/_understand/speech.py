"""What the user said, told apart from what a host says in the user's role."""

from __future__ import annotations

import re
from typing import NamedTuple

from ctxjev_core._history.notes import PREFIX, split_text
from ctxjev_core._history.steps import Call, History, Text
from ctxjev_core._understand.tools import tool_named

RULE = re.compile(
    r"\b(?:never|always|do not|don['’]t|must(?:n['’]t)?|from now on|remember (?:to|that)"
    r"|under no circumstances|not allowed|only ever|rule:|should(?:n['’]t| not)|avoid"
    r"|only use|use only|going forward)|不要|必须|必須|禁止|絶対|必ず",
    re.IGNORECASE,
)
"""The words in which users state rules."""

_GOAL_CHARS = 2000
_WORD_CHARACTERS = "".join(map(chr, range(ord("!"), ord("~") + 1))).replace('"', "")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_HOUSEKEEPING = re.compile(r"<command-name>/?(?:clear|compact|model|effort|config|resume|ctxjev:)")
_HOST_TEXT = re.compile(
    r"(?P<standing><(?:environment_context|user_instructions|permissions|recommended_plugins)"
    r"|# AGENTS\.md instructions|<session_context|This is the Gemini CLI)"
    r"|(?P<summary>This session is being continued from|Another language model started to solve)"
    r"|(?P<skill><skill>|Base directory for this skill)"
    r"|(?P<reminder><system-reminder)"
    r"|(?P<notice><(?:command-|local-command-|bash-|task-notification|ide_|teammate-message"
    r"|turn_aborted|subagent_notification|environment_details)"
    r"|\[(?:Request interrupted|ctxjev|Image: )|Caveat: The messages below|Stop hook feedback"
    r"|/(?:compact|ctxjev:))"
)
_USER_SPEAKS = re.compile(
    r"The user doesn't want to proceed(?s:.{0,400}?)(?:said|following)"
    r"|User has answered your questions|(?:\[ctxjev: .*\n)*User has approved your plan"
    r"|<user_message>"
    r"|(?:The user |Tool (?:approved|denied)|\{\"status\")(?s:.{0,300})<?(?:feedback|user_message)"
)
_FEEDBACK = re.compile(r"<feedback>\s*[^<\s]")
_TYPED_MID_TURN = "<system-reminder>\nThe user sent a new message while you were working"
_PROJECT_RULES = re.compile(r"Contents of \S*(?:CLAUDE|AGENTS)(?:\.local)?\.md")


def spoken(text: str) -> str:
    """The part of a user-role text that the user wrote."""
    text = (split_text(text).words if PREFIX in text else text).strip()
    if text.startswith("<system-reminder>"):
        text = text.rpartition("</system-reminder>")[2].strip()
    if text.startswith("<command-") and not _HOUSEKEEPING.search(text):
        arguments = _COMMAND_ARGUMENTS.search(text[: 2 * _GOAL_CHARS])
        return arguments[1].strip() if arguments else ""
    return "" if _HOST_TEXT.match(text) else text


class HostText(NamedTuple):
    name: str
    """`standing`, `summary`, `skill` or `notice`."""
    opening: str = ""
    """What it shares with a repeat of it."""


def host_text_kind(text: str) -> HostText:
    found = _HOST_TEXT.match(text.lstrip())
    if found and found.lastgroup != "reminder":
        return HostText(str(found.lastgroup), found[0])
    rules = found and _PROJECT_RULES.search(text)
    return HostText("standing", rules[0]) if rules else HostText("notice")


def is_user_speaking(call: Call) -> bool:
    """Whether the result holds the user's words: an answer, an approval, a reason, a message."""
    output, tool = call.output, tool_named(call.name)
    if _USER_SPEAKS.match(output) or _TYPED_MID_TURN in output:
        return True
    if not tool.only_reads and _FEEDBACK.match(output):
        return True
    return tool.asks_user and not output.startswith("The user doesn't want to proceed")


def echo_in(call: Call) -> int | None:
    """For the approval of a plan, where the result begins to repeat the call's own argument."""
    plan = call.arguments.get("plan")
    if not (tool_named(call.name).proposes_plan and isinstance(plan, str) and plan.strip()):
        return None
    before, echo, after = call.output.partition(plan.strip())
    return len(before) if echo and not after.strip() else None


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
