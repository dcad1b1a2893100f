"""The outcome of one check."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    status: Literal["ok", "absent", "problem"]
    """What is `absent` is optional, and only a `problem` makes the command fail."""
    detail: str
    remedy: str | None = None
