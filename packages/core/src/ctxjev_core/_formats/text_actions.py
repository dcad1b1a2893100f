"""Agents that write their calls in the assistant's text, and get results back as user text.

A pair counts only where both halves have a known form, so that no user's words are taken for a
tool's output.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, Optional

from ctxjev_core._formats.arguments import parsed
from ctxjev_core._history.notes import PREFIX, split_note
from ctxjev_core._history.steps import Call, Constraint, History, Picture, Step, Text, constrain

Action = Optional[tuple[str, dict[str, Any]]]
"""A tool's name and its arguments."""

_OBSERVATION = re.compile(
    r"(?:\[ctxjev: .*\]\n)*(?:"
    r'<returncode>|<exception>|\{\s*"returncode"'  # mini-swe-agent
    r"|\[\w+(?: (?s:.{0,2000}?))?\] Result:"  # Cline and its forks
    r"|OBSERVATION:|EXECUTION RESULT of \[|<tool_response>|(?:Call id: .*\n)?Observation:\n"
    r"|(?P<react>Observation: ))"
)
_USER_SPEAKS = re.compile(r"^<(?:feedback|answer|user_message|task)>", re.MULTILINE)
_FUNCTION = re.compile(r"<function=([\w.-]+)>")
_PARAMETER = re.compile(r"<parameter=([\w.-]+)>")
_ELEMENT = re.compile(r"^<(?!think)(\w+)>|(^```(?s:.*?)(?:\n```|\Z))", re.MULTILINE)
_CODE_TAGS = {"mswea_bash_command": "bash", "execute_bash": "bash", "code": "python"}
_CHILD = re.compile(r"<(\w+)>")
_REACT = re.compile(r"^Action: *([\w.-]+)\nAction Input:", re.MULTILINE)
_FENCE = re.compile(r"^```(\w*)[ \t]*\n((?s:.*?))(?:\n```|\Z)", re.MULTILINE)
_PYTHON = ("py", "python", "code")


def find(history: History) -> None:
    """Turns each user text that is a tool's result into a call, after the text that made it."""
    texts = (step for step in history.steps if isinstance(step, Text) and step.role == "user")
    if any(text.round and _may_be_result(text.text) for text in texts):
        shown = {n: [*each] for n, each in groupby(history.pictures, lambda p: p.message)}
        by_round = groupby(history.steps, lambda step: step.round)
        history.steps = [step for _, steps in by_round for step in _paired([*steps], shown)]
        carried = {carrier for call in history.calls for carrier in call.carriers}
        history.pictures = [picture for picture in history.pictures if picture not in carried]


def _may_be_result(text: str) -> bool:
    return text.startswith(PREFIX) or bool(_OBSERVATION.match(text))


def _paired(steps: list[Step], pictures: dict[int, list[Picture]]) -> list[Step]:
    texts = [step for step in steps if isinstance(step, Text)]
    said = [text for text in texts if text.role == "assistant"]
    replies = [text for text in texts if text.role == "user"]
    if len(texts) < len(steps) or not (said and replies and _may_be_result(replies[0].text)):
        return steps
    reply = [text for text in replies if text.message == replies[0].message]
    call = next(filter(None, (_call(text, reply) for text in reversed(said))), None)
    if call is None:
        return steps
    shown = pictures.get(call.result_message, [])
    call.carriers, call.images = [*reply, *shown], [picture.image for picture in shown]
    call.output_tokens = sum(carrier.tokens for carrier in call.carriers)
    tightest = max(Constraint.WITH_ROUND, *(text.constraint for text in (*said, *reply)))
    constrain(said, min(tightest, Constraint.STAYS))
    call.constraint = min(tightest, Constraint.STAYS)
    if reply[0].constraint is Constraint.FIXED:
        call.fix("the provider needs its result as it is")
    return [call if step is reply[0] else step for step in steps if step not in reply[1:]]


def _call(said: Text, reply: list[Text]) -> Call | None:
    output = "\n".join(text.text for text in reply)
    observed = _OBSERVATION.match(output)
    # A person might write this opening too, so it needs the form of action that goes with it.
    readers = (_react,) if observed and observed["react"] else _READERS
    action = next(filter(None, (read(said.text) for read in readers)), None)
    if not action or _USER_SPEAKS.search(output):
        return None
    call = Call(f"tool:{reply[0].id}", "", *action, 0, said.round, said.message, 0, output=output)
    if not observed and split_note(call)[0] is None:
        return None
    call.result_message, call.result_block = reply[0].message, reply[0].block or 0
    call.is_text_action, call.arguments_editable = True, False
    return call


def _function(words: str) -> Action:
    found = _FUNCTION.search(words)
    return (found[1], dict(_members(words, found.end(), _PARAMETER))) if found else None


def _json(words: str) -> Action:
    call = parsed(words.partition("<tool_call>")[2].partition("</tool_call>")[0])
    if isinstance(call, dict) and isinstance(arguments := call.get("arguments"), dict):
        return str(call.get("name")), arguments
    return None


def _react(words: str) -> Action:
    if found := _REACT.search(words):
        given = parsed(words[found.end() :].strip())
        return found[1], given if isinstance(given, dict) else {"input": given}
    return None


def _element(words: str) -> Action:
    """Markup inside a fence is only what a command writes."""
    found = next((each for each in _ELEMENT.finditer(words) if not each[2]), None)
    if found and (name := _CODE_TAGS.get(found[1])):
        return _code(name, words[found.end() :].partition(f"</{found[1]}>")[0])
    return (found[1], dict(_members(words, found.end(), _CHILD))) if found else None


def _fence(words: str) -> Action:
    fences = _FENCE.findall(words)
    language, code = next((f for f in fences if "bash" in f[0]), fences[-1] if fences else ("", ""))
    return _code("python" if language in _PYTHON else "bash", code) if code else None


def _code(name: str, code: str) -> Action:
    return name, {"command" if name == "bash" else "code": code.strip()}


def _members(words: str, start: int, opening: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    while found := opening.search(words, start):
        closing = f"</{found[0][1:-1].partition('=')[0]}>"
        end = words.find(closing, found.end())
        end = len(words) if end < 0 else end
        yield found[1], words[found.end() : end].strip("\n")
        start = end + len(closing)


_READERS: tuple[Callable[[str], Action], ...] = (_function, _json, _react, _element, _fence)
