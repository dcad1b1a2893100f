"""The `reuse` scorer for a repository, with weights that were fitted without it.

`nox -s fit` writes them. A corpus holds one folder of logs per repository, at any depth.
"""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from ctxjev_core._score.reuse.scorer import Reuse

HELD_OUT = Path(__file__).resolve().parents[1] / ".cache/reuse-held-out.json"


@cache
def _weights() -> Any:
    if not HELD_OUT.exists():
        sys.exit("There are no held-out weights: run `nox -s fit` on these logs first.")
    return json.loads(HELD_OUT.read_bytes())


def held_out(folder: Path) -> Reuse:
    """A repository with no weights of its own gave the fit no case, so the shipped ones serve."""
    return Reuse(_weights().get(folder.name))
