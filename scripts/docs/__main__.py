"""Rewrites what stands between `<!-- generated: NAME -->` and `<!-- end -->` in the docs.

python -m scripts.docs [--check]
"""

import re
import sys
from pathlib import Path

from scripts.docs import commands, figures, plot, proxy, replays, speed

ROOT = Path(__file__).resolve().parents[2]
GENERATED = re.compile(r"(<!-- generated: ([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)
PARTS = {**commands.PARTS, **figures.PARTS, **proxy.PARTS, **replays.PARTS, **speed.PARTS}


def current(page: Path) -> str:
    return GENERATED.sub(lambda m: f"{m[1]}{PARTS[m[2]]()}\n{m[3]}", page.read_text("utf-8"))


def main(check: bool) -> None:
    wanted = {page: current(page) for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
    wanted |= {ROOT / "docs" / name: draw() for name, draw in plot.PLOTS.items()}
    stale = [p for p, text in wanted.items() if not p.exists() or p.read_text("utf-8") != text]
    if stale and check:
        names = ", ".join(path.name for path in stale)
        sys.exit(f"Out of date: {names}. Run `python3 run.py nox -s docs`.")
    for path in stale:
        path.write_text(wanted[path], "utf-8", newline="\n")


if __name__ == "__main__":
    main("--check" in sys.argv)
