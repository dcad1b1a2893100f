"""Tables as lines of text. A rich table takes seconds over a long session."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import starmap

import click
from rich.cells import cell_len, set_cell_size

_GAP = "  "
_SIZES = (("GB", 10**9), ("MB", 10**6))


def columns(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> Iterator[list[str]]:
    """The cells of each row, padded to line up. Those in the `right` columns align right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        fill = " " * (widths[place] - cell_len(cell))
        if place == len(widths) - 1:
            return fill + cell if place in right else cell
        return (fill + cell if place in right else cell + fill) + _GAP

    return (list(starmap(padded, enumerate(row))) for row in rows)


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    first, *lines = map("".join, columns([headings, *rows], right))
    return [click.style(first, dim=True), *lines]


def file_size(size: int) -> str:
    unit, length = next((each for each in _SIZES if size >= each[1]), ("kB", 1000))
    return f"{size / length:.1f} {unit}"


def clipped(text: str, cells: int) -> str:
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1) + "…"
