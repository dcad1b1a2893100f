"""INI and TOML: a setting comes with its section, and with the name of one that is repeated."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._history.notes import GAP
from ctxjev_core._understand.units.names import names_among
from ctxjev_core._understand.units.region import Region, Source, Span, head_of, trimmed

_SECTION = re.compile(r"\n\[(\[?)([\w\"'*/.~@][^\[\]\n]{0,120})\]\]?(?:[ \t]+[#;].*| ?\r)?(?=\n)")
_SETTING = re.compile(r"\n[ \t]*([\w.\"-]{1,80}(?: \w{1,20}){0,3}) *=.*")
_BODY = re.compile(rf"(?:\n(?:[#;].*| ?\r)?(?=\n)){{0,20}}(?:{_SETTING.pattern}|\n\[…)")
_SUFFIXES = (".ini", ".toml", ".cfg", ".conf", ".cnf", ".lock", ".service", ".txt", "config")


def split(source: Source) -> Iterator[Region]:
    padded = source.padded
    if source.origin == "search" or source.is_file_other_than(_SUFFIXES):
        return
    if "[" not in padded:
        return
    found = [each for each in _SECTION.finditer(padded) if not GAP.fullmatch(each[0][1:])]
    if not any(_BODY.match(padded, each.end()) for each in found):
        return
    names = [each[2] for each in found]
    has_repeats = len(set(names)) < len(names)
    item_name, item = "", list[Span]()
    for section, end in zip(found, [*(each.start() for each in found[1:]), len(source.text)]):
        needs = [(section.start(), section.end() - 1)]
        if section[1] or has_repeats:
            settings = _SETTING.finditer(padded, section.end(), end + 1)
            keys = {head_of((each.start(), each.end() - 1)): each[1] for each in settings}
            needs += names_among(keys) or list(keys)[:1]
        if section[2].startswith(f"{item_name}."):  # a table within the last item of an array
            needs += item
        elif section[1]:
            item_name, item = section[2], needs
        yield Region(*trimmed(source.text, section.start(), end), tuple(needs))
