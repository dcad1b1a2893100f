"""The parts that come from the benchmarks of speed."""

from collections.abc import Callable, Collection
from statistics import median
from typing import Any

from benchmarks.saved import load
from scripts.docs.figures import table

SIZES = {"small": "20k tokens", "large": "150k", "huge": "1.5M"}
# `compact` and `prune` are in the table of peers, and the saved results hold the other variants.
FEATURES = {
    ("cli", "recall"): "`ctxjev recall`",
    ("mcp", "compact_transcript"): "MCP `compact_transcript`",
    ("zipapp", "compact"): "Plugin's compaction",
    ("zipapp", "digest, both hooks"): "Plugin's digest",
}


def duration(seconds: float) -> str:
    return (
        f"{seconds:.2f} s" if seconds >= 0.995 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
    )


def by_size(
    rows: list[Any], key: str, sizes: Collection[str], cell: Callable[[Any], str]
) -> dict[Any, list[str]]:
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows:
        cells.setdefault((row["through"], row[key]), {})[row["input"]] = cell(row)
    return {name: [own.get(size, "") for size in sizes] for name, own in cells.items()}


def speed() -> str:
    saved, loops = load("speed"), load("loop_speed")
    loop, long_loop = loops["triggers"], loops["longLoop"]
    real = saved["passes"][:-1]
    huge = (row for row in saved["peers"] if (row["through"], row["input"]) == ("library", "huge"))
    megabytes = {row["tool"]: row["peakMegabytes"] for row in huge}
    rows = []
    for name in ("compact", "prune"):
        passes = [row[name]["passes"] for row in real]
        figures = median(passes), max(passes), saved["growth"][name]["times"]
        memory = f"{megabytes[f'ctxjev {name}']} MB"
        rows.append((f"`{name}_messages`", *(f"{figure:.2f}" for figure in figures), memory))
    about = "{processor}, {cores} cores, {system}, Python {python}, tiktoken {tiktoken}"
    header = ("", "Passes at 150k, median", "Worst", "Growth", "Memory at 1.5M")
    return (
        f"{table(header, rows)}\n\n"
        f"Passes cover {len(real)} real histories. Between compactions, `Compactor.apply` takes "
        f"{max(row['applyMedianMs'] for row in loop):.1f} ms, or "
        f"{long_loop['applyMedianMs']:.0f} ms if a loop of {long_loop['turns']:,} turns resends "
        "all of them. A new instance catches up in "
        f"{duration(max(row['catchUpSeconds'] for row in loop))}. "
        f"Measured on: {about.format(**saved['machine'])}."
    )


def peers() -> str:
    saved, sizes = load("speed"), {**SIZES, "long": "50 MB log"}
    cells = by_size(
        saved["peers"],
        "tool",
        sizes,
        lambda row: f"{duration(row['seconds'])}; {row['shareRemoved']:.0%}",
    )
    rows = [(f"{tool}, {through}", *cells[through, tool]) for through, tool in sorted(cells)]
    versions = saved["peerVersions"]
    notes = (
        f"- **{' '.join(filter(None, (tool, versions.get(tool))))}:** {how}"
        for tool, how in saved["method"]["tools"].items()
    )
    return table(("Time; share removed", *sizes.values()), rows) + "\n\n" + "\n".join(notes)


def features() -> str:
    cells = by_size(
        load("speed")["features"], "feature", SIZES, lambda row: duration(row["seconds"])
    )
    return table(("", *SIZES.values()), [(name, *cells[key]) for key, name in FEATURES.items()])


def releases() -> str:
    rows = load("releases")["rows"]
    sizes = {**SIZES, "vast": "15M"}
    times = {(row["through"], row["input"]): f"{row['times']:.2f}" for row in rows}
    names = {"library": "`compact_messages`", "command": "`ctxjev compact`"}
    cells = [(name, *(times.get((key, size), "") for size in sizes)) for key, name in names.items()]
    return table(("Time, over that of 0.1", *sizes.values()), cells)


PARTS = {part.__name__: part for part in (speed, peers, features, releases)}
