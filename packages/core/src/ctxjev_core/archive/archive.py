"""A private folder of cuts, one file per id, and reading part of a cut."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterable
from pathlib import Path

from ctxjev_core._history.cuts import CUT_ID, IMAGE_SUFFIXES, TEXT_SUFFIX, Cut, names_content
from ctxjev_core._history.steps import Image
from ctxjev_core.errors import OptionError, RecallError
from ctxjev_core.files import expanded, reading, state_dir, write_private

_LINE_RANGE = re.compile(r"([0-9]{0,12})(:?)([0-9]{0,12})")
_MEDIA_TYPES = {suffix: media_type for media_type, suffix in IMAGE_SUFFIXES.items()}
PAGE_CHARS = 20_000


class Archive:
    """Cuts as plain files, so that anything can read or search them.

    With no folder given, it is `archive` in the state folder.
    """

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = state_dir() / "archive" if folder is None else expanded(folder)

    def store(self, cuts: Iterable[Cut]) -> None:
        for cut in cuts:
            path, data = self.folder / f"{cut.id}{cut.suffix}", cut.data
            if not os.path.isfile(path) or _read(path) != data:  # noqa: PTH113 (never raises)
                write_private(path, data)

    def path(self, cut_id: str) -> Path:
        if not CUT_ID.fullmatch(cut_id):
            raise RecallError(f"{cut_id[:60]!r} is not a cut id, which is c and 18 digits")
        for suffix in (TEXT_SUFFIX, *IMAGE_SUFFIXES.values()):
            if os.path.isfile(path := self.folder / f"{cut_id}{suffix}"):  # noqa: PTH113
                return path
        raise RecallError(f"there is no cut {cut_id} in {self.folder}")

    def recall(self, cut_id: str) -> str | bytes:
        """The original, exactly: text, or the bytes of an image."""
        path = self.path(cut_id)
        data = _read(path)
        if not names_content(cut_id, data):
            raise RecallError(f"{path} no longer holds what was cut: it was edited or damaged")
        return data.decode("utf-8", "surrogatepass") if path.suffix == TEXT_SUFFIX else data

    def image(self, cut_id: str) -> Image | None:
        """A cut as a provider takes an image, or `None` if it is text."""
        media_type = _MEDIA_TYPES.get(self.path(cut_id).suffix)
        if media_type and isinstance(data := self.recall(cut_id), bytes):
            return Image(media_type, base64.b64encode(data).decode())
        return None

    def page(
        self, cut_id: str, *, grep: str | None = None, lines: str | None = None, page: int = 1
    ) -> str:
        """A piece of a cut that is small enough to answer an agent's recall tool."""
        content = self.recall(cut_id)
        if isinstance(content, bytes):
            return f"This cut is an image. Open the file {self.path(cut_id)}"
        text = select_lines(content, grep=grep, lines=lines)
        if not text:
            return "No line matches."
        pages = -(-len(text) // PAGE_CHARS)
        if not 1 <= page <= pages:
            raise OptionError(f"page must be from 1 to {pages}")
        piece = text[(page - 1) * PAGE_CHARS : page * PAGE_CHARS]
        # A provider rejects a request that holds half a surrogate pair.
        piece = piece.encode("utf-8", "backslashreplace").decode()
        return piece if pages == 1 else f"{piece}\n[page {page} of {pages}]"


def select_lines(text: str, *, grep: str | None = None, lines: str | None = None) -> str:
    """The lines in the range `A:B` (from 1, inclusive) that hold `grep`, in any case.

    Lines found by `grep` are numbered, so that their surroundings can be asked for.
    """
    if not grep and not lines:
        return text
    found = _LINE_RANGE.fullmatch((lines or ":").strip())
    if not found or not found[0]:
        raise OptionError(f"lines must be a range such as 10:40, not {lines!r}")
    rows = text.split("\n")
    first = int(found[1] or 1)
    last = int(found[3] or max(len(rows), first)) if found[2] else first
    if not 1 <= first <= last:
        raise OptionError(f"lines count from 1 and run upwards, which {lines!r} does not")
    chosen = rows[first - 1 : last]
    if grep:
        wanted = grep.casefold()
        chosen = [f"{n}:{row}" for n, row in enumerate(chosen, first) if wanted in row.casefold()]
    return "\n".join(chosen)


def _read(path: Path) -> bytes:
    with reading(path):
        return path.read_bytes()
