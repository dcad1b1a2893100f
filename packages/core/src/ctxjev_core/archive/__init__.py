"""Where cuts are kept, and the ways to get them back. `archive.tool` is the agent's way."""

from ctxjev_core._history.cuts import cut_ids_in, first_line_of
from ctxjev_core.archive.archive import Archive, ArchiveChoice, archive_for
from ctxjev_core.archive.lines import select_lines
from ctxjev_core.archive.store import Store, StoredFile

__all__ = [
    "Archive", "ArchiveChoice", "Store", "StoredFile", "archive_for", "cut_ids_in", "first_line_of",
    "select_lines",
]  # fmt: skip
