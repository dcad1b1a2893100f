"""Which of the calls on one file are known to have had a later one, by what their rows say."""

from __future__ import annotations

from ctxjev_core._history.lists import READ_AGAIN, Row
from ctxjev_core._history.notes import CHANGED
from ctxjev_core.archive.scope import IN_HISTORY


class Timeline:
    """`rows` are newest first, which is only sure among the calls that no pass removed."""

    def __init__(self, rows: list[Row]) -> None:
        stayed = [row for row in rows if row.order.call and not row.order.history]
        newest = stayed[0].order.call if stayed else ""
        self._followed = {tag for row in rows for tag in row.order.after}
        self._followed.update(row.order.call for row in stayed if row.order.call != newest)
        is_last = stayed and stayed[0].tool == IN_HISTORY and newest not in self._followed
        self.last_in_history = newest if is_last else ""
        """The tag of the last call of all, if it is still in the history."""
        self._last_passes: dict[str, tuple[int, int]] = {}
        for order in (row.order for row in rows if not self._is_followed(row)):
            known = self._last_passes.get(order.history, order.clock)
            self._last_passes[order.history] = max(known, order.clock)

    def _is_followed(self, row: Row) -> bool:
        return CHANGED in row.note or READ_AGAIN in row.note or row.order.call in self._followed

    def is_older(self, row: Row) -> bool:
        """Of the calls that nothing followed while they were there, the last to go is latest."""
        order = row.order
        if self.last_in_history:
            return order.call != self.last_in_history
        return self._is_followed(row) or order.clock < self._last_passes[order.history]
