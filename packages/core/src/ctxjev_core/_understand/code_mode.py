"""The calls inside a script, for agents such as Codex that call their tools from JavaScript."""

from __future__ import annotations

import json
import re
from typing import Any

_LITERAL = r""""[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|`[^`\\]*(?:\\.[^`\\]*)*`"""
_TOKEN = re.compile(
    rf"""\btools\.(?P<tool>\w+)\(|(?:["']?\b(?P<key>\w+)["']?\s*:\s*)(?P<value>{_LITERAL}|[0-9]+)"""
    rf"|(?P<loose>{_LITERAL})",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_PATCH_OPENING = "*** Begin Patch"


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each tool that the script calls, with those of its arguments that are written out."""
    if "await " not in script or "tools." not in script:
        return []
    calls: list[tuple[str, dict[str, Any]]] = []
    loose: list[str] = []
    for found in _TOKEN.finditer(script):
        if found["tool"]:
            calls.append((found["tool"], {}))
            continue
        value = _decoded(found["value"] or found["loose"])
        if calls and found["key"] and not value.startswith(_PATCH_OPENING):
            calls[-1][1].setdefault(found["key"], value)
        else:
            loose.append(value)
    # What a call takes from a variable or a loop is among the script's other strings.
    for name, arguments in calls:
        if name == "apply_patch":
            arguments["input"] = "\n".join(t for t in loose if _PATCH_OPENING in t)
        elif name == "exec_command" and "cmd" not in arguments:
            commands = [text for text in loose if " " in text and _PATCH_OPENING not in text]
            arguments["cmd"] = "\n".join(commands) or name
    return calls


def _decoded(literal: str) -> str:
    if literal.isdigit():
        return literal
    try:
        return str(json.loads(literal))
    except ValueError:
        return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), literal[1:-1])
