"""The parts that come from replaying recorded runs."""

import csv
from collections import Counter, defaultdict
from typing import Any

from benchmarks.saved import RESULTS, load
from scripts.docs.figures import table

MEASURES = ("facts", "edits", "verdicts")
LONG_MEASURES = ("facts", "edits", "prompts")
PRUNERS = {
    "reuse": "**ctxjev**",
    "recency": "ctxjev `recency`",
    "local": "ctxjev `local`",
    "newest calls": "Newest calls, whole",
    "truncation": "Truncation",
    "cleared results": "Oldest results blanked",
    "head and tail": "Both ends of each result",
    "random calls": "Random calls, whole",
}
CHECKS = {
    "actions": "A removed write, booking or commit leaves its tool and subject",
    "arguments": "An argument is whole or absent",
    "diffs": "A changed line is under its own file",
    "headings": "A line is under its own heading",
    "tables": "A row is under its own header",
    "records": "A JSON value comes with its record's name",
    "failures": "No note says `ok` over a hidden failure",
}


def with_interval(found: Any) -> str:
    return f"{found['mean']:.0%} ({found['low'] * 100:.0f}–{found['high'] * 100:.0f})"


def headline() -> str:
    saved = load("long_sessions")
    ours, theirs = (pruner["overall"] for pruner in saved["pruners"])
    rows = [
        (
            name,
            *(f"{mark}{own[measure]['mean']:.0%}{mark}" for measure in LONG_MEASURES),
            f"{own['size_after'] * saved['trigger_tokens'] / 1000:.0f}k",
        )
        for name, own, mark in (("ctxjev", ours, "**"), ("Truncation", theirs, ""))
    ]
    header = ("Kept", "Names and lines used next", "Text edited next", "Your prompts", "Tokens")
    return (
        f"{table(header, rows)}\n\n"
        f"These are means after each compaction at {saved['trigger_tokens']:,} tokens, in "
        f"{saved['sessions'] // saved['orders']} long sessions. Each is one repository's real runs "
        "back to back, with that repository left out of the fit. They measure retention, not task "
        "success."
    )


def long_sessions() -> str:
    saved = load("long_sessions")
    overall = {pruner["name"]: pruner["overall"] for pruner in saved["pruners"]}
    rows = [
        (
            PRUNERS.get(name, PRUNERS["reuse"]),
            f"{own['compactions']:,}",
            *(with_interval(own[measure]) for measure in LONG_MEASURES),
            f"{own['size_after']:.0%}",
            f"{own['requests_over_trigger']:,}",
        )
        for name, own in overall.items()
    ]
    header = ("", "Compactions", "Facts", "Edits", "Prompts", "Size", "Over")
    ours = overall["ctxjev"]
    return (
        f"{table(header, rows)}\n\n"
        f"That is {saved['sessions'] // saved['orders']} sessions, each in {saved['orders']} "
        f"orders, and {ours['requests']:,} requests. Of ctxjev's compactions, "
        f"{ours['facts']['cases']:,} gave a case and {ours['edits']['cases']:,} had edits. "
        f"Of {saved['facts_searched']:,} sampled facts that it missed, one [search](recall.md) "
        f"for the exact text found {saved['facts_found']:,}."
    )


def cases_in(saved: Any) -> str:
    return f"{saved['cases']} cases from {saved['repositories']} repositories"


def retention() -> str:
    saved = next(row for row in load("retention") if row["keep"] == 0.2)
    pruners = saved["pruners"]
    rows = [(PRUNERS[n], *(with_interval(own[m]) for m in MEASURES)) for n, own in pruners.items()]
    edits, verdicts = (pruners["reuse"][measure]["cases"] for measure in MEASURES[1:])
    return (
        f"{table(('Keeping 20%', 'Facts', 'Edits', 'Verdicts'), rows)}\n\n"
        f"There are {cases_in(saved)}; {edits} have edits and {verdicts} a verdict."
    )


def non_coding() -> str:
    saved = load("retention_non_coding")
    facts = {name: own["facts"] for name, own in saved["pruners"].items()}
    simple = (name for name, own in saved["pruners"].items() if own["is_baseline"])
    best = max(simple, key=lambda name: facts[name]["mean"])
    return (
        f"They are short, so a cut needs only {saved['minTokens']:,} tokens, which gives "
        f"{cases_in(saved)}. Keeping {saved['keep']:.0%}, ctxjev keeps "
        f"{with_interval(facts['reuse'])} of the facts, and the best simple pruner "
        f"({PRUNERS[best].lower()}) {with_interval(facts[best])}."
    )


def honesty() -> str:
    saved = load("honesty"), load("honesty_non_coding")

    def cell(counts: Any) -> str:
        return f"{counts['failed']}/{counts['applied']:,}" if counts["applied"] else "none"

    rows = [(rule, *(cell(own["checks"][name]) for own in saved)) for name, rule in CHECKS.items()]
    coding, other = (own["runs"] for own in saved)
    return table(("Failed/checked", f"{coding} coding runs", f"{other} others"), rows)


def cost() -> str:
    groups = [group for group in load("loop_cost")["groups"] if group["triggerTokens"] == 100_000]

    def cell(policy: Any) -> str:
        return f"{1 - policy['saving']:.0%}; {policy['peakTokens'] // 1000}k"

    header = [f"{group['runs']} runs {group['length']}" for group in groups]
    rows = [
        (name, *(cell(group["policies"][name]) for group in groups))
        for name in groups[0]["policies"]
    ]
    return table(("Cost; largest request", *header), rows)


def runs() -> str:
    with (RESULTS.parent / "corpus-sources.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        logs = Counter((row["work"] == "coding", row["licence"], row["repository"]) for row in rows)
    links = defaultdict(list)
    for is_coding, licence, name in sorted(logs, key=lambda key: key[2].lower()):
        kind = "Coding" if is_coding else "Non-coding"
        links[f"{kind}, {licence}"].append(f"[{name}](https://github.com/{name})")
    return "\n".join(f"- **{group}:** {', '.join(links[group])}" for group in sorted(links))


PARTS = {
    part.__name__.replace("_", " "): part
    for part in (headline, long_sessions, retention, non_coding, honesty, cost, runs)
}
