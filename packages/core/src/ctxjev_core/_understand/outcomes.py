"""How a call ended, going by its error flag, its exit code and what its output says."""

from __future__ import annotations

import re

from ctxjev_core._history.steps import Call
from ctxjev_core._understand.activity import Activity
from ctxjev_core._understand.handles import handle_in
from ctxjev_core._understand.replies import FRAME_CHARS, REPLY_CHARS, frame_of, top_level

# As tools frame it around a command's output, and not as a log within it mentions one.
_EXIT_CODE = re.compile(
    r"(?:^(?:process exited with code|exit code:?)|^\[(?:the )?command \w+ with exit code"
    r'|"(?:exit_code|returncode)":|<returncode>|^-*exit(?:_code)?[=:]) ?(-?[0-9]+)',
    re.MULTILINE | re.IGNORECASE,
)
_SCRIPT_EXIT_CODE = re.compile(r'"exit_code":(-?[0-9]+)')
_ERROR_OPENING = re.compile(
    r"\s{0,9}(?:(?:\w{0,40}Error|ERROR|error|fatal)\b ?(?::|executing)|Traceback \(most recent"
    r"|<tool_use_error>|\w+ (?:verification )?failed\b|aborted\b|An error occurred"
    r"|(?:Failed|Unable) to |Could not |No replacement was|The user (?:denied|doesn't want)"
    r"|(?:<.{0,200}<title>|HTTP/[0-9.]+ )[45][0-9][0-9]\b)"
)
_SAYS_FAILED = re.compile(
    r"""["'](?:error["']: ?(?:["'](?!["'])|\(|[tT]rue)|(?:ok|success)["']: ?[fF]alse"""
    r"""|errors["']: ?\(|status(?:_code|Code)?["']: ?[45][0-9][0-9]\b"""
    r"""|isError["']: ?true)"""
)
_BAD_STATE = re.compile(
    r"""["']status["']: ?["'](?i:(error|fail|declin|reject|den)(?:i?ed|ure)?)["']"""
)
_ESCAPED_ERROR = re.compile(r'(?<=\\")error\\{1,3}": ?\\{1,3}"\w')
_WRAPPER = re.compile(r"""["'](?:result|data|response|body|payload)["']: ?(?=\{)""")
_SAYS_OK = re.compile(
    r"""["'](?:(?:ok|success)["']: ?[tT]rue|status["']: ?["'](?i:ok|succe\w+)["'])"""
)
_CHECK_FAILED = re.compile(
    r"^(?:--- )?FAIL|\berror(?: TS|\[E)[0-9]|ELIFECYCLE|BUILD FAIL|^error: (?:script|could not)"
    r"|ERROR task failed|^[1-9][0-9]* issues?:",
    re.MULTILINE,
)
_FAILURES_COUNTED = re.compile(r"\b[1-9][0-9]{0,6} (?:fail(?:ed|ing|ures?)?|errors?)\b")
_PASSED_TEST = re.compile(r"(?m)^(?: *(?:[✓✔√]|ok [0-9]|\(pass\)).*|.* PASSED\b.*)")
_EDIT_REFUSED = re.compile(
    r"(?i)(?!.{0,200}success)[^\n]{0,80}?\b(?:not found|no match|did not match|does not exist"
    r"|permission denied|no such file|not unique)"
)
_CHECK_PASSED = re.compile(
    r"(?i)\b(?:ok|pass(?:ed|ing)?|succe\w+|built|finished|no (?:issues|errors|fixes)"
    r"|0 (?:issues|errors|fail\w*))\b"
)
_WRAPPED_ERROR = re.compile(r"""isError(?:\\?["']: ?true|=True)""")
_LAST_EXCEPTION = re.compile(r"\n[\w.]{0,80}(?:Error|Exception)\b.*(?:\n[ \t].*){0,9}\s{0,9}\Z")
_FAILURE_LINE = re.compile(
    r"\n(?:\x1b\[[0-9;]{1,9}m){0,3}(?:Traceback |[\w.]{0,80}(?:Error|Exception): |FAIL(?:ED)?\b"
    r"|FATAL\b|(?i:error|fatal|panic)(?:\x1b\[0?m)?: |\[(?:ERROR|FATAL)\]|An error occurred"
    r"|X | {0,4}[✗✕] |npm (?:ERR|error)|curl: \(|\w{1,12}: (?:cannot |\*\*\* )| ! \[|CONFLICT \("
    r"|Segmentation fault|(?:< )?HTTP/[0-9.]+ 5[0-9][0-9]"
    r"|[\w()]{1,30}:[0-9]{1,5}: (?:bad |command not|no such|no matches|parse error))"
)
_CLOSING_TROUBLE = re.compile(
    r"\b(?:ERROR|FATAL|FAIL(?:ED|URE)|ROLLBACK|Killed|[Ee]rror:|[Ff]ailed(?: to|: (?!0))"
    r"|(?:failed|unreachable|errors)=[1-9]|[1-9][0-9]{0,6} (?:failed|errors?)|[Uu]nable to"
    r"|[Cc]ould not|[Dd]enied|refused|timed out|No such file|No space left|Unauthorized|Forbidden)"
)
_FAILURE_PHRASES = (
    ": command not found", "completed with exit code 1", "Permission denied", "<error>",
)  # fmt: skip
_FAILED_TAP_TEST = re.compile(r"not ok [0-9]+ (?!.*# TODO)")
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_FLAG_CHARS = 100
_CLOSING_CHARS = 600
_TAIL_CHARS = 4000


def outcome_of(call: Call, activity: Activity) -> str:
    """`returned` says only that the tool answered: nothing shows whether it succeeded."""
    output = call.output
    if call.failed or output.startswith("Script failed"):
        return "failed"
    if handle_in(call, activity):
        return "running"
    code = _exit_code(output, activity)
    if code is not None and code != "0":
        return "failed"
    reported_ok = code == "0" or call.failed is False
    shows_text = activity.kind in ("read", "search")
    if not (shows_text and reported_ok) and _ERROR_OPENING.match(output, frame_of(output)):
        return "failed"
    fields = "" if shows_text else top_level(output)
    if _SAYS_FAILED.search(fields) or (activity.kind == "other" and _wraps_an_error(output)):
        return "failed"
    if fields and _was_refused(call, activity, fields):
        return "returned" if _SAYS_OK.search(fields) else "failed"
    if activity.changed and not activity.command and _EDIT_REFUSED.match(output):
        return "failed"
    # An API's refusal often comes without the error flag, in words that only the model can read.
    is_vouched = code == "0" or (reported_ok and activity.kind != "other")
    if activity.acts and not is_vouched and _ends_in_a_traceback(output):
        return "failed"
    # Not every harness flags a failing test, and a pipe into `tail` hides it from the exit code.
    if activity.kind == "check" and activity.command:
        is_doubtful = code is None or _HIDES_EXIT_CODE.search(activity.command.text)
        if is_doubtful and _reports_failures(output):
            return "failed"
        printed = output[max(frame_of(output), len(output) - _TAIL_CHARS) :]
        if "|" in activity.command.text and printed.strip() and not _CHECK_PASSED.search(printed):
            return "returned"
    if output.startswith("Script ") and code is None:  # it completes even if its command fails
        return "ok" if activity.patch else "returned"
    return "ok" if is_vouched or _SAYS_OK.search(fields) else "returned"


def failure_in(output: str, activity: Activity) -> int | None:
    """Where the first line is that plainly reports a failure, if there is one.

    Many programs exit with 0 whatever happened, as a pipe does, so a command's last lines count
    on less evidence.
    """
    if found := _FAILURE_LINE.search(f"\n{output}"):
        return found.start()
    if activity.command and "not ok " in output and (found := _FAILED_TAP_TEST.search(output)):
        return found.start()
    if activity.acts and activity.kind == "other" and (at := _wrapped_trouble(output)) > 0:
        return at
    if activity.acts and activity.kind == "shell":
        closing = max(len(output) - _CLOSING_CHARS, 0)
        if found := _CLOSING_TROUBLE.search(output, closing):
            return found.start()
    return next((at for at in map(output.find, _FAILURE_PHRASES) if at >= 0), None)


def _exit_code(output: str, activity: Activity) -> str | None:
    header, framed, _ = output[:FRAME_CHARS].partition("\nOutput:")
    codes: list[str] = []
    if output.startswith("Script "):  # of several commands, one that failed counts
        codes = _SCRIPT_EXIT_CODE.findall(output) + _EXIT_CODE.findall(output[-40:])
        codes.sort(key="0".__ne__)
    elif framed:
        codes = _EXIT_CODE.findall(header)
    elif activity.command:
        codes = _EXIT_CODE.findall(header.partition("\n")[0] + "\n" + output[-FRAME_CHARS:])
    return codes[-1] if codes else None


def _was_refused(call: Call, activity: Activity, fields: str) -> bool:
    """To `reject_order`, "rejected" is success, and to a look-up it is only a record's state."""
    if not (state := _BAD_STATE.search(fields)):
        return False
    stem = state[1].lower()
    return stem not in f"{call.name} {call.arguments}".lower() if activity.acts else stem == "error"


def _wrapped_trouble(output: str) -> int:
    """Where a reply's inner result shows an error or a refusal, or else 0.

    It may be the call's outcome or a record's state, so it is shown and not judged.
    """
    if escaped := _ESCAPED_ERROR.search(output, 0, FRAME_CHARS):
        return escaped.start()
    wrapper = _WRAPPER.search(output, 0, REPLY_CHARS) if output.startswith("{") else None
    fields = top_level(output[wrapper.end() :]) if wrapper else ""
    found = _BAD_STATE.search(fields) or _SAYS_FAILED.search(fields)
    return output.find(found[0].rstrip("("), wrapper.end()) if wrapper and found else 0


def _wraps_an_error(output: str) -> bool:
    """A gateway can pass on an MCP server's whole reply as text, which ends in its error flag."""
    return bool(_WRAPPED_ERROR.search(output, max(len(output) - _FLAG_CHARS, 0)))


def _ends_in_a_traceback(output: str) -> bool:
    is_last = _LAST_EXCEPTION.search(output, max(len(output) - _TAIL_CHARS, 0))
    return bool(is_last) and "Traceback (most recent call last)" in output


def _reports_failures(output: str) -> bool:
    """Passing tests log errors too, so a count has to be in the closing summary."""
    tail = output[-_TAIL_CHARS:]
    summary = _PASSED_TEST.sub("", tail)[-FRAME_CHARS:]
    return bool(_CHECK_FAILED.search(tail) or _FAILURES_COUNTED.search(summary))
