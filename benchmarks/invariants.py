"""Check what `ctxjev compact` promises on every history in a folder.

    python -m benchmarks.invariants CORPUS

Each file is compacted by the command's own code, at several shares, and what was written is read
back: it breaks no request rule that the input kept, its words are intact, all that went can be
recalled, and a second pass to the same target changes nothing. A tighter pass is then checked
against the original.
"""

import hashlib
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from click.testing import CliRunner

from benchmarks.saved import save
from ctxjev_cli.main import cli
from ctxjev_core.archive import Archive
from ctxjev_core.errors import FormatError
from ctxjev_core.evaluation import logs_under
from ctxjev_core.transcripts import load_transcript
from tests.invariants import changed_though_kept, violations

SHARES = (0.5, 0.2, 0.0)


def compact(source: Path, out: Path, *options: object) -> dict[str, Any]:
    arguments = ["compact", source, "--out", out, "--archive", out.parent / "cuts", "--json"]
    run = CliRunner().invoke(cli, list(map(str, [*arguments, *options])), catch_exceptions=False)
    return json.loads(run.stdout)


def check(source: Path, keep: float, totals: Counter[str]) -> Iterator[str]:
    digest = hashlib.sha256(source.read_bytes()).digest()
    original = load_transcript(source).messages
    with tempfile.TemporaryDirectory() as scratch:
        first, second, tighter = (Path(scratch, name) for name in ("first", "second", "tighter"))
        recall = Archive(Path(scratch, "cuts")).recall
        report = compact(source, first, "--keep", keep)
        compacted = load_transcript(first).messages
        actions = [row["action"] for row in report["decisions"] if row["role"] == "tool"]
        totals.update(["compactions", *actions])
        totals[f"overBudgetAt{keep}"] += report["overBudget"]
        yield from violations(original, compacted, recall)
        yield from changed_though_kept(original, compacted, actions)
        again = compact(first, second, "--target-tokens", report["targetTokens"])
        if again["tokensBefore"] != report["tokensAfter"]:
            yield "size: the written file is not the size that was reported"
        if report["overBudget"]:  # a share spares a few long calls, which a size in tokens does not
            compacted, third = load_transcript(second).messages, Path(scratch, "third")
            compact(second, third, "--target-tokens", report["targetTokens"])
            second = third
        if load_transcript(second).messages != compacted:
            yield "second pass: it changed the history"
        if keep:
            compact(first, tighter, "--keep", keep)
            found = violations(original, load_transcript(tighter).messages, recall)
            yield from (f"after a tighter pass, {fault}" for fault in found)
    if hashlib.sha256(source.read_bytes()).digest() != digest:
        yield "input: it was changed"


def main() -> None:
    corpus = Path(sys.argv[1])
    totals: Counter[str] = Counter()
    faults, refused = [], {}
    for source in logs_under([corpus]):
        name = source.relative_to(corpus).as_posix()
        totals["files"] += 1
        try:
            for keep in SHARES:
                for fault in check(source, keep, totals):
                    faults.append(f"{name} at {keep}: {fault}")
                    print(faults[-1], file=sys.stderr)
        except FormatError as error:
            refused[name] = str(error)
    summary = {"shares": SHARES, **totals, "refused": refused, "violations": faults}
    print(save("invariants", summary))
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
