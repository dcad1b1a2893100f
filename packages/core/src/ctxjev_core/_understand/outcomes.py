"""How a call ended."""

from __future__ import annotations

import re

from ctxjev_core._history.steps import Call
from ctxjev_core._understand.activity import Activity

RUNNING = re.compile(r"(?:Process running with session ID|running in background with ID:) (\w+)")

# As tools frame it around a command's output, and not as a log within it mentions one.
_EXIT_CODE = re.compile(
    r"(?:^(?:process exited with code|exit code:?)|^\[(?:the )?command \w+ with exit code"
    r'|"exit_code":|<returncode>) ?(-?[0-9]+)',
    re.MULTILINE | re.IGNORECASE,
)
_ERROR_OPENING = re.compile(
    r"\s{0,9}(?:(?:\w{0,40}Error|ERROR|error|fatal)\b ?(?::|executing)|Traceback \(most recent"
    r"|<tool_use_error>|\w+ (?:verification )?failed\b|aborted\b|An error occurred"
    r"|(?:Failed|Unable) to |Could not |No replacement was|The user (?:denied|doesn't want)"
    r'|\{[^{\[]{0,200}"(?:error": ?["{t](?!")|status": ?"(?:error|fail)|(?:ok|success)": ?false))'
)
_CHECK_FAILED = re.compile(
    r"^(?:--- )?FAIL|\berror(?: TS|\[E)[0-9]|ELIFECYCLE|BUILD FAIL|^error: (?:script|could not)",
    re.MULTILINE,
)
_FAILURES_COUNTED = re.compile(r"\b[1-9][0-9]{0,6} (?:fail(?:ed|ing|ures?)?|errors?)\b")
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_FRAME_CHARS = 400
_TAIL_CHARS = 4000


def outcome_of(call: Call, activity: Activity) -> str:
    """`returned` says only that the tool answered: nothing shows whether it succeeded."""
    output = call.output
    if call.failed:
        return "failed"
    if RUNNING.search(output, 0, _FRAME_CHARS):
        return "running"
    code = _exit_code(output, activity)
    if code is not None and code != "0":
        return "failed"
    reported_ok = code == "0" or call.failed is False
    shows_text = activity.kind in ("read", "search")
    if not (shows_text and reported_ok) and _ERROR_OPENING.match(output):
        return "failed"
    # Not every harness flags a failing test, and a pipe into `tail` hides it from the exit code.
    is_doubtful = code is None or _HIDES_EXIT_CODE.search(activity.command)
    if activity.kind == "check" and is_doubtful and _reports_failures(output):
        return "failed"
    # An API's refusal often comes without the error flag, in words that only the model can read.
    return "ok" if code == "0" or (reported_ok and activity.kind != "other") else "returned"


def _exit_code(output: str, activity: Activity) -> str | None:
    header, framed, _ = output[:_FRAME_CHARS].partition("\nOutput:")
    if not framed and activity.command:
        header = f"{header.partition(chr(10))[0]}\n{output[-_FRAME_CHARS:]}"
    codes: list[str] = _EXIT_CODE.findall(header) if framed or activity.command else []
    return codes[-1] if codes else None


def _reports_failures(output: str) -> bool:
    """Passing tests log errors too, so a count has to be in the closing summary."""
    tail = output[-_TAIL_CHARS:]
    return bool(_CHECK_FAILED.search(tail) or _FAILURES_COUNTED.search(tail[-_FRAME_CHARS:]))
