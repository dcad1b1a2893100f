"""Which of a record's fields name it, whatever the notation."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ctxjev_core._understand.units.region import Span

ABOUT_KEYS = ("metadata", "meta", "Metadata")
"""Some APIs keep a record's name in an object of its own."""

# From the surest name to the least sure, since `team_id` may name another record.
_NAME_KEYS = (
    re.compile(r"(?i)id|name|url|path|title|key"),
    re.compile(r"(?i).*[_-](?:id|name|url|path|title|key)"),
    re.compile(r".*(?:Id|Name|Url)|number|login|email|source|slug|label|sku"),
)
_NAMES = 2


def names_among(fields: Mapping[Span, str]) -> list[Span]:
    """`fields` has the key of each."""
    names = (field for name in _NAME_KEYS for field, key in fields.items() if name.fullmatch(key))
    return list(dict.fromkeys(names))[:_NAMES]
