"""Showing untrusted text to a person."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Iterable

import click

# Controls drive a terminal, direction marks reorder a line, and half a pair cannot be encoded.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u206f\ud800-\udfff]"
)
_PIPE_COLUMNS = 100
ACTION_COLOURS = {"keep": "green", "summarize": "yellow", "drop": "red"}


def harmless(text: str) -> str:
    """`text` with its lines and tabs, and nothing else that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    """`text` as one harmless line."""
    return harmless(" ".join(text.split()))


def show(lines: Iterable[str], *, stderr: bool = False) -> None:
    """Prints lines that are already harmless. Their `click.style` is for terminals only."""
    forced = True if os.environ.get("FORCE_COLOR") else None
    colour = False if os.environ.get("NO_COLOR") else forced
    click.echo("\n".join(lines), err=stderr, color=colour)


def width() -> int:
    """How many cells a line of stdout has room for."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_COLUMNS
