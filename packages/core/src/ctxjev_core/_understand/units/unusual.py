"""Which rows of a table, or records of a list, differ from the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

_LEAST_ROWS = 6
_MOST_UNUSUAL = 8
_RARE_SHARE = 0.1
_USUAL_SHARE = 0.7


def unusual_rows(rows: Sequence[Iterable[tuple[Hashable, str]]]) -> list[int]:
    """The rows with a rare value in a column that mostly holds one or two. Each has named cells.

    The rarest come first, and every rare value gets a row before any gets a second.
    """
    if len(rows) < _LEAST_ROWS:
        return []
    columns: dict[Hashable, dict[int, str]] = defaultdict(dict)
    for index, cells in enumerate(rows):
        for name, value in cells:
            columns[name][index] = value
    rare = max(len(rows) * _RARE_SHARE, 1)
    ranks: dict[int, tuple[int, int]] = {}
    for column in columns.values():
        uses = Counter(column.values())
        usual = sum(count for _, count in uses.most_common(2) if count > rare)
        if usual < len(rows) * _USUAL_SHARE:
            continue
        seen: Counter[str] = Counter()
        for index, value in column.items():
            if uses[value] <= rare:
                seen[value] += 1
                ranks[index] = min(ranks.get(index, (len(rows), 0)), (seen[value], len(uses)))
    return sorted(ranks, key=ranks.__getitem__)[:_MOST_UNUSUAL]
