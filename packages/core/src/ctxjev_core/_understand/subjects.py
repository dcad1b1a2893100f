"""The few words that tell one action from another: of a command, and of a call's arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ctxjev_core._support.text import clip

_REHEARSAL = re.compile(r"(?i) (?:--dry-?run\S*|--check|--noop|--preview|--?what-?if)\b")
_LONG_PATH = re.compile(r"(?<![\w:/.~-])[\w.~-]*(?:/[\w.@~-]+)+(?=(?:/[\w.@~-]+){2})")
_NAMING_KEY = re.compile(r"(?i:(?:^|[_-])(?:ids?|name|number|key|to|amount))$|[a-z]Ids?$")
_DIGIT = re.compile(r"[0-9]")
_STEP_CHARS = 60
_SCANNED_CHARS = 400
_VALUE_CHARS = 48
_VALUES = 7
_SCANNED_VALUES = 40
_DEPTH = 4


def short_step(step: str) -> str:
    """Its two ends, since options can come before the verb and its object. A message is clipped."""
    text = " ".join(step[:_SCANNED_CHARS].split())
    if len(text) > _STEP_CHARS:
        text = _LONG_PATH.sub("…", text)
    if len(text) > _STEP_CHARS and len(step) <= _SCANNED_CHARS and text[-1] not in "'\"":
        head = _STEP_CHARS // (3 if text.partition(" ")[2].startswith("-") else 2)
        text = f"{text[:head]}…{text[head + 1 - _STEP_CHARS :]}"
    text, rehearsal = clip(text, _STEP_CHARS), _REHEARSAL.search(step)
    return text + rehearsal[0] if rehearsal and rehearsal[0] not in text else text


def telling_values(arguments: dict[str, Any], *, nested: bool = True) -> list[str]:
    """In their own order, and with an ellipsis if there are too many.

    Switches are the last to go, since `dry_run` changes all the rest. Names and numbers are next.
    """
    scalars = islice(_scalars(arguments, "", _DEPTH if nested else 0), _SCANNED_VALUES)
    ranks: dict[str, int] = {}
    long = []
    for key, value in scalars:
        if isinstance(value, bool):
            ranks[f"{clip(key, _VALUE_CHARS)}={str(value).lower()}"] = 0
        elif len(text := " ".join(str(value)[:_SCANNED_CHARS].split())) > _VALUE_CHARS:
            long.append(clip(text, _VALUE_CHARS))
        elif text:
            ranks.setdefault(text, 1 if _NAMING_KEY.search(key) else 2 + (not _DIGIT.search(text)))
    if long and sum(map(bool, ranks.values())) < 2:
        ranks[long[0]] = 1
    switches = [text for text, rank in ranks.items() if not rank][:_VALUES]
    chosen = {*switches, *sorted(filter(ranks.get, ranks), key=ranks.__getitem__)[:_VALUES]}
    return [text for text in ranks if text in chosen] + ["…"] * (len(ranks) > len(chosen))


def _scalars(holder: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Each with its key, those of the outer level first. A list's items have the list's key."""
    pairs = holder.items() if isinstance(holder, dict) else [(key, item) for item in holder]
    yield from ((str(own), value) for own, value in pairs if isinstance(value, (str, int, float)))
    for own, value in pairs if depth else ():
        if isinstance(value, (dict, list)):
            yield from _scalars(value, str(own), depth - 1)
