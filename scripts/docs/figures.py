"""The parts that come from the benchmarks' saved results."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.saved import load

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"
MEASURES = ("facts", "edits", "verdicts")
HELD_OUT = "reuse, held out"
SCORERS = {
    HELD_OUT: "**ctxjev `reuse`**, held out",
    "reuse": "ctxjev `reuse`, as shipped",
    "recency": "ctxjev `recency`",
    "local": "ctxjev `local`",
}
LONG_RUNS = "over twice the trigger"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def at_share(keep: float) -> Any:
    return next(row for row in load("retention") if row["keep"] == keep)


def best_baseline(row: Any, measure: str) -> float:
    return max(v[measure]["mean"] for name, v in row["pruners"].items() if name not in SCORERS)


def duration(seconds: float) -> str:
    return (
        f"{seconds:.2f} s" if seconds >= 0.995 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
    )


def headline() -> str:
    row, cost, speed = at_share(0.2), load("loop_cost"), load("speed")
    ours = [f"**{row['pruners'][HELD_OUT][m]['mean']:.0%}**" for m in MEASURES]
    theirs = [f"{best_baseline(row, m):.0%}" for m in MEASURES]
    header = ("Kept at a fifth of the tool traffic", "Facts", "Text to edit", "Test outcomes")
    long = (group for group in cost["groups"] if group["length"] == LONG_RUNS)
    savings = sorted(group["policies"][cost["defaultPolicy"]]["saving"] for group in long)
    seconds = median(row["compact"]["seconds"] for row in speed["passes"][:-1])
    return (
        f"{table(header, [('ctxjev', *ours), ('The best simple pruner for each', *theirs)])}\n\n"
        f"That is what agents went on to use, in {row['cases']} replays from "
        f"{row['repositories']} repositories, each left out of the fit. "
        f"Compacting 150,000 tokens takes about {seconds:.1f} s, and long agent loops cost "
        f"{savings[0]:.0%} to {savings[-1]:.0%} less at cache prices."
    )


def runs() -> str:
    with (BENCHMARKS / "corpus-sources.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        logs = Counter((row["repository"], row["licence"]) for row in rows)
    listed = [(f"[{r}](https://github.com/{r})", n, terms) for (r, terms), n in logs.most_common()]
    return table(("Repository", "Logs", "Licence"), listed)


def retention() -> str:
    def cell(found: Any) -> str:
        return f"{found['mean']:.1%} ({found['low'] * 100:.0f} to {found['high'] * 100:.0f})"

    first = at_share(0.2)
    counts = [first["pruners"][HELD_OUT][measure]["cases"] for measure in MEASURES]
    parts = [
        f"There are {counts[0]} cases from {first['logs']} logs in {first['repositories']} "
        f"repositories; {counts[1]} have edits and {counts[2]} a verdict."
    ]
    for keep in (0.2, 0.4):
        pruners = at_share(keep)["pruners"].items()
        rows = [(SCORERS.get(n, n), *(cell(own[m]) for m in MEASURES)) for n, own in pruners]
        parts.append(table((f"Keeping {keep:.0%}", "Facts", "Edits", "Verdicts"), rows))
    return "\n\n".join(parts)


def cost() -> str:
    saved = load("loop_cost")
    groups = saved["groups"]

    def cell(policy: Any) -> str:
        return f"{1 - policy['saving']:.0%}; {policy['peakTokens'] // 1000}k" if policy else ""

    header = [f"{g['triggerTokens'] // 1000}k, {g['runs']} runs {g['length']}" for g in groups]
    rows = [
        (
            f"**{name}**, the default" if name == saved["defaultPolicy"] else name,
            *(cell(group["policies"].get(name)) for group in groups),
        )
        for name in groups[0]["policies"]
    ]
    return table(("Cost; peak size", *header), rows)


def speed_targets() -> str:
    saved, loop = load("speed"), load("loop_speed")["triggers"]
    *real, huge = (row["compact"]["microsecondsPerToken"] for row in saved["passes"])
    rows = [(r["target"], r["value"], r["limit"], r["unit"]) for r in saved["targets"]]
    rows += [
        (
            "compact_messages per token, 1.5M against the median history",
            huge / median(real),
            1.3,
            "times",
        ),
        (
            "Compactor.apply between compactions, median",
            max(r["applyMedianMs"] for r in loop),
            3,
            "ms",
        ),
        ("A new Compactor catching up", max(r["catchUpSeconds"] for r in loop), 1, "s"),
    ]
    rows += [
        (f"The plugin's process at 150k tokens, Python {r['python']}", r["medianSeconds"], 0.5, "s")
        for r in load("zipapp")["pythons"]
    ]
    about = "{processor}, {cores} cores, {system}, Python {python}, tiktoken {tiktoken}"
    shown = [
        (name, f"{value:.3g} {unit}", f"{goal} {unit}", "met" if value <= goal else "**missed**")
        for name, value, goal, unit in rows
    ]
    return (
        f"Measured on: {about.format(**saved['machine'])}. "
        f"The 150k figures cover {len(real)} real histories.\n\n"
        + table(("", "Measured", "Goal", ""), shown)
    )


def by_size(rows: list[Any], first: str, cell: Any) -> list[tuple[str, ...]]:
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows:
        cells.setdefault((row[first], row["through"]), {})[row["input"]] = cell(row)
    sizes = ("small", "large", "huge", "long")
    return [(*key, *(own.get(size, "") for size in sizes)) for key, own in cells.items()]


def peers() -> str:
    saved = load("speed")
    rows = by_size(
        saved["peers"], "tool", lambda row: f"{duration(row['seconds'])}; {row['shareRemoved']:.0%}"
    )
    header = ("Time; share removed", "Through", "20k tokens", "150k", "1.5M", "50 MB log")
    versions = saved["peerVersions"]
    notes = (
        f"- **{' '.join(filter(None, (tool, versions.get(tool))))}:** {how}"
        for tool, how in saved["method"]["tools"].items()
    )
    return table(header, sorted(rows, key=lambda row: row[1])) + "\n\n" + "\n".join(notes)


def features() -> str:
    rows = by_size(load("speed")["features"], "feature", lambda row: duration(row["seconds"]))
    sized = [(f"`{name}`" if "--" in name else name, *rest[:4]) for name, *rest in rows]
    shown = sorted((row for row in sized if any(row[2:])), key=lambda row: row[1])
    return table(("Feature", "Through", "20k tokens", "150k", "1.5M"), shown)


def search() -> str:
    saved = load("search")
    library, *plugins = (
        [q["cpuSeconds"] for q in each.values()] for each in saved["timings"].values()
    )
    cold = [seconds for plugin in plugins for seconds in plugin]
    return (
        f"Over {saved['cutTokens'] / 1e6:.0f}M tokens of cuts on a local disk, a search takes "
        f"{min(library):.2f} to {max(library):.2f} s of processor time, or "
        f"{min(cold):.2f} to {max(cold):.2f} s as "
        "the plugin's whole process. One query found "
        f"{saved['found']} of {saved['facts']} names and lines (`nox -s bench -- search`)."
    )


def masking() -> str:
    saved = load("masking")
    masked, secret = saved["masked"], saved["secretLines"]
    altered, harmless = saved["altered"], saved["harmlessLines"]
    return (
        f"It masked {masked} of {secret} secret lines ({masked / secret:.1%}) and altered "
        f"{altered} of {harmless} harmless ones ({altered / harmless:.1%})."
    )


def checks() -> str:
    kept, estimator = load("invariants"), load("estimator")
    unseen = estimator["leftOutOfTheFit"]
    accepted = [run for run in load("extremes")["runs"] if "growth" in run]
    refused = [run for run in load("extremes")["runs"] if "error" in run]

    long_log = load("long_log")

    def most(figure: str) -> float:
        return float(max(run["long"][figure] / run["short"][figure] for run in long_log["runs"]))

    def slowest(size: int) -> float:
        return float(max(run["seconds"] for run in accepted if run["size"] == size))

    rows = [
        (
            "`invariants CORPUS`",
            f"{kept['compactions']} compactions of {kept['files']} logs broke "
            f"{len(kept['violations'])} promises: no new breach of a provider's rules, words "
            "intact, every cut recalled, and no change on a second pass.",
        ),
        (
            "`estimator CORPUS`",
            f"The plugins' token estimate is within {abs(unseen['worstError']):.1%} of tiktoken on "
            f"{unseen['histories']} histories left out of its fit, and within "
            f"{max(map(abs, estimator['errorByKind'].values())):.0%} on samples of CJK text, "
            "hashes and JSON.",
        ),
        (
            "`extremes`",
            f"Under a 1 GB cap, 50,000 calls take at most {slowest(50_000):.0f} s and a 10 MB line "
            f"{slowest(10_000_000):.1f} s. Four times the input takes at most "
            f"{max(run['growth'] for run in accepted)} times as long. "
            f"Input past a limit is refused within {max(run['seconds'] for run in refused):.1f} s.",
        ),
        (
            "`long_log`",
            f"A {long_log['logBytes'] // 10**6} MB log takes at most {most('cpuSeconds'):.2f} "
            f"times the time and {most('peakMegabytes'):.2f} times the memory of a short one with "
            "the same live part.",
        ),
    ]
    return table(("Benchmark", "Result"), rows)


PARTS = {
    part.__name__.replace("_", " "): part
    for part in (
        headline,
        runs,
        retention,
        cost,
        speed_targets,
        peers,
        features,
        search,
        masking,
        checks,
    )
}
