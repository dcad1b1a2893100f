"""Which lines of a file a command printed."""

from __future__ import annotations

import re

_FILE = r"""(?:'[^'$]+'|"[^"$`]+"|[^-\s'"|;&<>*?$][^\s'"|;&<>*?$]*)"""
_RANGE = (
    r"""sed -n(?: -e)? ['"]?([0-9]{1,9}),(?:\+?[0-9]{1,9}|\\?\$) ?p['"]?|tail -n ?\+([0-9]{1,9})"""
    r"|head(?: -n)?(?: -?[0-9]{1,9}| -n[0-9]{1,9})?"
)
_OPENING = re.compile(
    rf"(?:cd {_FILE} ?(?:&&|;) ?)?(?:{_RANGE}|cat) {_FILE}(?: 2>(?:/dev/null|&1))?"
)
_FILTER = re.compile(rf" ?\| ?(?:{_RANGE})")
_TRUNCATED = re.compile(r"\b(?:[0-9]+ [a-z]+|[Oo]utput|[Oo]bservation|Warning:) truncated\b")


def first_line_printed(command: str) -> int:
    """If all that it prints is one range of one file, the number of the first line; or else 0."""
    command = command.strip()
    stages = [_OPENING.match(command)]
    while (stage := stages[-1]) and stage.end() < len(command):
        stages.append(_FILTER.match(command, stage.end()))
    is_whole_file = len(stages) == 1 and stage and "cat " in stage[0]
    if not stage or is_whole_file:
        return 0
    return 1 + sum(int(each[1] or each[2] or 1) - 1 for each in stages if each)


def is_truncated(output: str) -> bool:
    """Whether a harness took lines out, so that those after them cannot be numbered."""
    return "truncated" in output and bool(_TRUNCATED.search(output))
