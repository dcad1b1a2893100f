"""The page as one file. The history is in it only as JSON, which the scripts show only as text."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from ctxjev_cli.page.contents import Contents
from ctxjev_cli.streams import emit
from ctxjev_cli.terminal import harmless

_SCRIPTS = ("common", "header", "chart", "search", "rows", "list", "start")
# What a program printed for a terminal: colours and cursor moves, titles and links, character sets.
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z]|[78=>M])"
)
_LINE_END = re.compile(r"\r\n?")


def write(path: Path, contents: Contents) -> None:
    template, style = _source("page.html"), _source("page.css")
    script = "\n".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    # With no "<" in it, nothing can end the element that holds it.
    data = json.dumps(_shown(contents), ensure_ascii=False).replace("<", "\\u003c")
    page = Template(template).substitute(policy=policy, style=style, script=script, data=data)
    emit(page.encode(), path)


def _source(name: str) -> str:
    return (files("ctxjev_cli.page") / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _shown(value: Any) -> Any:
    """Text less its terminal codes, and less the direction marks that a browser obeys too."""
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_shown, value))
    if isinstance(value, str):
        return harmless(_LINE_END.sub("\n", _TERMINAL_CODE.sub("", value)))
    return value
