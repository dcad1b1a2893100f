"""The calls inside a script, for agents such as Codex that call their tools from JavaScript."""

from __future__ import annotations

import json
import re
from typing import Any

UNKNOWN = "script"
"""The name of a call that the script does not write out."""

_LITERAL = "|".join(rf"{q}[^{q}\\]*(?:\\.[^{q}\\]*)*{q}?" for q in "\"'`")
_TOKEN = re.compile(
    r"""\btools(?:\.(?P<tool>\w+)|\[["'](?P<quoted>[\w.-]+)["']\])\s*\("""
    r"""|(?P<alias>= ?tools\b)(?![.\[])"""
    rf"""|["']?\b(?P<key>\w+)["']?\s*:\s*(?P<value>{_LITERAL}|[0-9]+)(?P<more>\s*\+)?"""
    rf"|//[^\n]*|(?P<loose>{_LITERAL})|(?P<hidden>\btools[.\[])",
    re.DOTALL,
)
_CALLS_TOOLS = re.compile(r"\btools(?:\.\w+\s*\(|\[)")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_PATCH_OPENING = "*** Begin Patch"
_COMPUTED = "\n…"
"""Ends a command that is partly worked out as the script runs, and so may do anything."""


def calls_in(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Each tool that the script calls, with those of its arguments that are written out."""
    if "tools" not in script or script.startswith("***") or not _CALLS_TOOLS.search(script):
        return []
    calls: list[tuple[str, dict[str, Any]]] = []
    loose: list[str] = []
    hides_a_call = False
    for found in _TOKEN.finditer(script):
        if name := found["tool"] or found["quoted"]:
            calls.append((name, {}))
        elif literal := found["value"] or found["loose"]:
            value, is_template = _decoded(literal), literal[0] == "`" and "${" in literal
            hides_a_call = hides_a_call or (is_template and "await tools" in literal)
            if calls and found["key"] and not value.startswith(_PATCH_OPENING):
                is_computed = found["key"] == "cmd" and (is_template or found["more"])
                calls[-1][1].setdefault(found["key"], value + _COMPUTED * bool(is_computed))
            else:
                loose.append(value)
        else:
            hides_a_call = hides_a_call or bool(found["alias"] or found["hidden"])
    _fill_in(calls, loose)
    return [*calls, (UNKNOWN, {})] if hides_a_call else calls


def _fill_in(calls: list[tuple[str, dict[str, Any]]], loose: list[str]) -> None:
    """What a call takes from a variable or a loop is among the script's other strings."""
    patches = "\n".join(text for text in loose if _PATCH_OPENING in text)
    commands = "\n".join(
        text for text in loose if _PATCH_OPENING not in text and text[:1].islower()
    )
    for name, arguments in calls:
        if name == "apply_patch":
            arguments["input"], patches = patches, ""
        elif name == "exec_command" and "cmd" not in arguments:
            arguments["cmd"], commands = commands or name, "true"


def _decoded(literal: str) -> str:
    if literal.isdigit():
        return literal
    try:
        return str(json.loads(literal))
    except ValueError:
        return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), literal[1:-1])
