"""Code: a short definition is whole, and the lines of a long one come with its first."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ctxjev_core._understand.units.region import Region, Source

DECLARATION = re.compile(
    r"(?P<indent> {0,4}|\t?)(?:(?:export|pub(?:\(\w+\))?|public|private|async|default|static) )*"
    r"(?:def|func|function|fn|class|interface|type|struct|enum|trait|impl)\b[ <]|(?:export )?const "
)
_DECLARED = re.compile(rf"\n(?:{DECLARATION.pattern}).*")
# In these languages no keyword opens a function.
_C_SUFFIXES = (".c", ".cc", ".cpp", ".h", ".hpp", ".java", ".cs", ".kt", ".php", ".dart", ".swift")
_C_DECLARED = re.compile(
    rf"\n(?=(?P<indent> {{0,4}}|\t?)\S)(?:{DECLARATION.pattern.replace('?P<indent>', '?:')}"
    r"|[ \t]*(?!(?:if|for|foreach|while|switch|catch|return|else|new|throw|using|await|try)\b)"
    r"(?=[A-Za-z_])(?:[\w<>\[\],*&:?]{1,60} ){1,6}[*&]?[\w:~]{1,80}\((?!.*;\s*$)).*",
    re.MULTILINE,
)
_TOP_LEVEL = re.compile(r"\n[A-Za-z_@/#]")
_WHOLE_CHARS = 500


def split(source: Source) -> Iterator[Region]:
    if source.origin != "file":
        return
    pattern = _C_DECLARED if source.path.endswith(_C_SUFFIXES) else _DECLARED
    found = list(pattern.finditer(source.padded))
    ends = [*(declared.start() for declared in found[1:]), len(source.text)]
    top_end = 0
    for declared, end in zip(found, ends):
        first = declared.start(), declared.end() - 1
        if first[0] >= top_end:
            following = _TOP_LEVEL.search(source.padded, declared.end())
            top_end = following.start() if following else len(source.text)
        end = min(end, top_end)
        if not declared["indent"] and top_end > end:  # a class, whose methods follow
            yield Region(end, top_end, (first,))
        yield Region(first[0], first[1], declares=True)
        yield Region(first[1] + 1, end, (first,), whole=end - first[0] <= _WHOLE_CHARS)
