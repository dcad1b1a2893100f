"""Which rows of a table, or records of a list, differ from the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from ctxjev_core._history.notes import GAP

LEAST_ROWS = 6
_MOST_UNUSUAL = 8
_RARE_SHARE = 0.1
_USUAL_SHARE = 0.7


def unusual_rows(
    rows: Sequence[Iterable[tuple[Hashable, str]]], gone: int = 0
) -> dict[int, Hashable]:
    """The rows with a rare value in a column that mostly holds one or two, and that column.

    The rarest come first, and every rare value gets a row before any gets a second. `gone` is how
    many typical rows an earlier pass took out. Where it left too few to tell, all of them count.
    """
    if len(rows) < LEAST_ROWS:
        return dict.fromkeys(range(len(rows) if gone else 0))
    columns: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for index, cells in enumerate(rows):
        for name, value in cells:
            columns[name][index] = value
    rare = max(min((len(rows) + gone) * _RARE_SHARE, len(rows) * (1 - _USUAL_SHARE)), 1)
    ranks: dict[int, tuple[int, int]] = {}
    names: dict[int, Hashable] = {}
    for name, column in columns.items():
        uses = Counter(column.values())
        usual = sum(count for _, count in uses.most_common(2) if count > rare)
        if usual < len(rows) * _USUAL_SHARE:
            continue
        seen: Counter[str] = Counter()
        for index, value in column.items():
            if uses[value] <= rare:
                seen[value] += 1
                if (rank := (seen[value], len(uses))) < ranks.get(index, (len(rows), 0)):
                    ranks[index], names[index] = rank, name
    return {index: names[index] for index in sorted(ranks, key=ranks.__getitem__)[:_MOST_UNUSUAL]}


def rows_gone(text: str) -> int:
    """How many rows or records the gap marks in a text count."""
    return sum(int(mark["rows"] or 0) for mark in GAP.finditer(text)) if "[… " in text else 0
