"""A table, and the parts that come from the smaller benchmarks."""

from collections.abc import Iterable, Sequence

from benchmarks.saved import load


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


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


PARTS = {part.__name__: part for part in (search, masking, checks)}
