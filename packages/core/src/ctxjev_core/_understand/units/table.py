"""The splitters. All of them look at every text, since one output can hold several kinds."""

from __future__ import annotations

from ctxjev_core._understand.units import code, diffs, documents, fences, logs, pages, records, rows
from ctxjev_core._understand.units.region import Region, Source

SPLITTERS = (
    code.split, diffs.split, documents.split, fences.split, logs.split, pages.split, records.split,
    rows.split,
)  # fmt: skip


def regions_of(source: Source) -> list[Region]:
    return [region for split in SPLITTERS for region in split(source)]
