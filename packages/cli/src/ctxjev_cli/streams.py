"""Where a command's input comes from and where its output goes."""

from __future__ import annotations

import os
import stat
import sys
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TextIO

import click

from ctxjev_cli.terminal import harmless
from ctxjev_core import estimate_tokens
from ctxjev_core.errors import OptionError
from ctxjev_core.files import write_private
from ctxjev_core.transcripts import Transcript, json_bytes, load_transcript

file_argument = click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
OUTPUT_PATH = click.Path(dir_okay=False, path_type=Path)


def load(file: Path) -> Transcript:
    # The vocabulary loads first: short of memory, tiktoken would abort where Python can explain.
    estimate_tokens("")
    return load_transcript(sys.stdin.buffer if str(file) == "-" else file)


def refuse_overwriting(file: Path, *outputs: Path | None) -> None:
    """No output may be the input, under any name, or another output."""
    # Resolved as `emit` will, for which `missing/../input` is a name of the input.
    given = [Path(os.path.realpath(path)) for path in outputs if path and str(path) != "-"]
    if len(set(given)) < len(given):
        raise OptionError("two outputs are the same file")
    source = file_identity(sys.stdin if str(file) == "-" else file)
    for output in (*given, sys.stdout):
        if source and file_identity(output) == source:
            name = output if isinstance(output, Path) else "stdout"
            raise OptionError(f"{name} is the input, which is never overwritten")


def file_identity(file: Path | TextIO) -> tuple[int, int] | None:
    """What all the names of one regular file share."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def emit(data: bytes, out: Path | None = None) -> None:
    """Writes to `out`, whole or not at all, or else to stdout."""
    if out is None or str(out) == "-":
        if sys.stdout.isatty():
            data = harmless(data.decode("utf-8", "replace")).encode()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    elif out.exists() and not out.is_file():  # a pipe or a device must not be replaced
        out.write_bytes(data)
    else:
        write_private(Path(os.path.realpath(out)), data)


def emit_json(value: Any) -> None:
    emit(json_bytes(value, indent=2))


def camel_case(value: object, *skipped: str) -> dict[str, Any]:
    """A result's fields, and those of the results within it, under their JSON keys."""
    return {
        name[0] + name.title().replace("_", "")[1:]: camel_case(item)
        if is_dataclass(item)
        else item
        for name, item in vars(value).items()
        if name not in skipped and not name.startswith("_")
    }
