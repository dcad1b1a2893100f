"""A command line divided into the simple commands that it runs."""

from __future__ import annotations

import re

from ctxjev_core._support.text import skip

QUOTED = r"""(?<=\$)'[^'\\]*(?:\\.[^'\\]*)*'|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
SCANNED_CHARS = 2000
UNREAD = "…"
"""The step that stands for the middle of a very long command."""

_DOCUMENT = re.compile(r"(\$\(cat )?(?<!<)<<-? ?(['\"\\]?)(\w[\w-]{0,60})['\"]?([^\n]{0,2000})\n")
_DOCUMENTS = 40
_COMMENT = re.compile(rf"(?s)({QUOTED}|\\.)|(?<![^\s;&|])#[^\n]*")
_LITERAL = re.compile(r"""(?s)("[^"\\]*(?:\\.[^"\\]*)*")|'[^']*'|\\.""")
_SIMPLE = re.compile(rf"""(?s)(?:[^'"&|;\n\\>]+|{QUOTED}|\\.|>[&|]?|&>|['"])+""")
_SUBSTITUTION = re.compile(r"(?<!\\)[$<>]\((?=([^()]*))|(?<!\\)`([^`]*)`")
_LEAD_IN = re.compile(
    r"(?:[\s({!]+|(?:do|then|else|elif|if|while|until|time|rtk|sudo|env|timeout \S+)(?: |$)"
    rf"|\w+=\"?\$\(|\w+=(?:{QUOTED}|[^\s'\"])*(?: |$))*"
)


def steps_of(command: str) -> list[str]:
    bare, expanded = _without_documents(command) if "<<" in command else (command, "")
    if len(bare) > 2 * SCANNED_CHARS:
        bare = f"{bare[:SCANNED_CHARS]}\n{UNREAD}\n{bare[-SCANNED_CHARS:]}"
    if "#" in bare:
        bare = _COMMENT.sub(r"\1", bare)
    bare = bare.replace("\\\n", " ")
    found = _SIMPLE.findall(bare)
    if "(" in bare or "`" in bare or expanded:
        live = _LITERAL.sub(lambda quoted: quoted[1] or "'…'", bare) + expanded[:SCANNED_CHARS]
        inner = (one or other for one, other in _SUBSTITUTION.findall(live))
        found += (step for each in inner for step in _SIMPLE.findall(each))
    return list(filter(None, (step[skip(_LEAD_IN, step) :].strip() for step in found)))


def _without_documents(command: str) -> tuple[str, str]:
    """The command less its here-documents, and those of them in which the shell expands commands.

    One that serves as an argument, as a commit's message does, leaves its first line.
    """
    bare, expanded, at, searched = [], [], 0, 0
    for _ in range(_DOCUMENTS):
        if not (found := _DOCUMENT.search(command, searched)):
            break
        searched = found.end()
        if (end := _closing(command, found[3], searched - 1)) is None:
            continue
        body = command[searched:end]
        if found[1]:
            bare += [command[at : found.start()], re.sub(r"[^\w :,./-]", "", _first_line(body))]
        else:
            bare.append(command[at : searched - 1])
        expanded += [] if found[2] else [body]
        at = searched = command.index(found[3], end) + len(found[3])
        if found[1] and (parenthesis := command.find(")", at, at + 20)) >= 0:
            at = searched = parenthesis + 1
    return "".join([*bare, command[at:]]), "\n".join(expanded)


def _closing(command: str, word: str, start: int) -> int | None:
    closing = re.compile(rf"\n[ \t]{{0,40}}{word}(?=['\"]?[ \t\r]{{0,9}}(?:[\n)]|$))")
    found = closing.search(command, start)
    return found.start() if found else None


def _first_line(text: str) -> str:
    return text[:200].strip().partition("\n")[0]
