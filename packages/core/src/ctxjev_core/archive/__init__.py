"""Where cuts are kept, and the ways to get them back."""

from ctxjev_core._history.cuts import cut_ids_in
from ctxjev_core.archive.archive import Archive, select_lines

__all__ = ["Archive", "cut_ids_in", "select_lines"]
