"""What a row says that its entry is about. A row has little room, so a file's name goes first."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath

_SUBJECT_CHARS = 300
_PATH_ARGUMENT = re.compile(r"(?i)(?:\w+_)?(?:path|file)|file_?(?:path|name)")
# As in a command that runs a script. The subjects of `analyze` open with a bracket.
_LEADING_PATH = re.compile(r"\(?([~.]{0,2}(?:/[^\s/()]+){3,})")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+?)\r?$")


def files_and_subject(
    parts: Mapping[str, str], subject: str, path: str | None = None
) -> tuple[str, str]:
    """`path` is a file that the call is known to touch, though no argument is just its path."""
    arguments = {name: text for name, text in parts.items() if name not in ("output", "text")}
    if paths := _paths_in(arguments):
        names = dict.fromkeys(map(_name, paths))
        return ", ".join(names)[:_SUBJECT_CHARS], paths[0][:_SUBJECT_CHARS]
    if not path and (leading := _LEADING_PATH.match(subject)):
        path = leading[1]
    return _name(path or ""), subject[:_SUBJECT_CHARS]


def _paths_in(arguments: Mapping[str, str]) -> list[str]:
    if "pattern" in arguments or "query" in arguments:  # the path only says where to look
        return []
    paths = [value for name, value in arguments.items() if _PATH_ARGUMENT.fullmatch(name)]
    return paths or [path for value in arguments.values() for path in _PATCHED_FILE.findall(value)]


def _name(path: str) -> str:
    # This class takes either slash, and the history may come from any system.
    return PureWindowsPath(path).name
