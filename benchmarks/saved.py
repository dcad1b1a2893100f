"""Where a benchmark's results go, and what they say of the machine."""

import json
import os
import platform
from dataclasses import asdict
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).parent / "results"


def save(name: str, results: object) -> str:
    """Writes `results/NAME.json`, and gives its text."""
    text = json.dumps(results, indent=2)
    (RESULTS / f"{name}.json").write_text(text + "\n", "utf-8")
    return text


def rounded(result: Any) -> Any:
    """A dataclass as JSON's values, with no more digits than mean anything."""
    return json.loads(json.dumps(asdict(result)), parse_float=lambda text: round(float(text), 4))


def load(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_bytes())


def machine() -> dict[str, Any]:
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "python": platform.python_version(),
    }
