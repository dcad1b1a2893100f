"""Settings: an environment variable, else the plugin option of that name, else the default."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ctxjev_core import SCORER_NAMES
from ctxjev_core.files import plugin_state_dir

DEFAULT_SCORER = "reuse"
DIGEST_MODE = "the mode is digest"


class Settings(NamedTuple):
    digest_only: bool
    scorer: str
    keep: float
    keep_rounds: int
    fold: bool
    pin: list[str]
    min_reduction: float
    preserve_limit: int
    """0 for as many excerpts as fit."""
    state_dir: Path
    api_key: str


def load_settings(options: Mapping[str, object]) -> Settings:
    """A value that makes no sense is the default: a typo must not stop a compaction."""

    def text(name: str, prefix: str = "CTXJEV_") -> str:
        # The mod is handed the options; command hooks find them in the environment.
        option = options.get(name, os.environ.get(f"CLAUDE_PLUGIN_OPTION_{name.upper()}", ""))
        return os.environ.get(prefix + name.upper(), "").strip() or str(option).strip()

    def number(name: str, default: float, lowest: float, highest: float) -> float:
        try:
            value = float(text(name))
        except ValueError:
            return default
        return value if lowest <= value <= highest else default

    scorer, state_dir = text("scorer").lower(), text("state_dir")
    return Settings(
        digest_only=text("mode").lower() == "digest",
        scorer=scorer if scorer in SCORER_NAMES else DEFAULT_SCORER,
        keep=number("keep", 0.2, 0, 1),
        keep_rounds=int(number("keep_rounds", 3, 1, 1000)),
        fold=text("fold").lower() not in ("false", "0", "no", "off"),
        pin=text("pin").replace(",", " ").split(),
        min_reduction=number("min_reduction", 0.25, 0, 1),
        preserve_limit=int(number("preserve_limit", 0, 1, 50)),
        state_dir=plugin_state_dir(state_dir),
        api_key=text("typesafe_api_key", prefix=""),
    )
