"""Finding out how a host is set up: by asking it where it can tell, or else from its files."""

import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from ctxjev_core.errors import OptionError
from ctxjev_core.files import reading

DEADLINE_SECONDS = 60
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[}}\]])")


def output_of(program: str, *arguments: str, folder: Path | None = None) -> str:
    # A file, since a host can exit before a pipe has taken everything.
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.run(
                [program, *arguments],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=DEADLINE_SECONDS,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            command = " ".join([Path(program).name, *arguments])
            raise OptionError(f"`{command}` failed; run it to see why") from None
        output.seek(0)
        return output.read().decode(errors="replace")


def text_at(path: Path) -> str:
    with reading(path):
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def settings_at(path: Path) -> dict[str, Any]:
    return settings_in(text_at(path), path)


def without_comments(text: str) -> str:
    return _COMMENT.sub(r"\1", text)


def settings_in(text: str, source: object) -> dict[str, Any]:
    """Reads JSON that may have comments and trailing commas."""
    try:
        settings = json.loads(_LAST_COMMA.sub(r"\1", without_comments(text)).strip() or "{}")
    except ValueError:
        settings = None
    if not isinstance(settings, dict):
        raise OptionError(f"{source} is not a JSON object")
    return settings
