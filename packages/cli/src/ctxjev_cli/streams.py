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
from ctxjev_core.errors import OptionError
from ctxjev_core.files import reading
from ctxjev_core.transcripts import Transcript, json_bytes, load_transcript
from ctxjev_core.transcripts.saving import refuse_session_log, write_output

OUTPUT_PATH = click.Path(dir_okay=False, path_type=Path)

_KINDS = {"JSON": (".json", (b"{", b"[")), "HTML": (".htm", (b"<",))}


def load(file: Path) -> Transcript:
    return load_transcript(sys.stdin.buffer if str(file) == "-" else file)


def refuse_overwriting(file: Path, *, out: Path | None = None, html: Path | None = None) -> None:
    """No output may be the input under any name, the other output, a session, or an unlike file."""
    # Resolved as `emit` will, for which `missing/../input` is a name of the input.
    named = {"JSON": out, "HTML": html}.items()
    outputs = {kind: Path(os.path.realpath(p)) for kind, p in named if p and str(p) != "-"}
    given = list(outputs.values())
    if len(set(given)) < len(given):
        raise OptionError("two outputs are the same file")
    source = file_identity(sys.stdin if str(file) == "-" else file)
    for output in (*given, sys.stdout):
        if source and file_identity(output) == source:
            name = output if isinstance(output, Path) else "stdout"
            raise OptionError(f"{name} is the input, which is never overwritten")
    for kind, path in outputs.items():
        refuse_session_log(path)
        is_replaced = file_identity(path) not in (None, file_identity(sys.stdout))
        if is_replaced and not _is_like(kind, path):
            raise OptionError(f"{path} exists and is not {kind}, so it is not overwritten")


def _is_like(kind: str, path: Path) -> bool:
    """Whether a file is empty, or could be an earlier output of this kind."""
    suffix, openings = _KINDS[kind]
    with reading(path), path.open("rb") as file:
        return suffix in path.name.lower() or file.read(64).lstrip()[:1] in (b"", *openings)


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
    else:
        write_output(out, data)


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
