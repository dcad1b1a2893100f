"""One label over many values: a table's column, an SQL column, a nested block."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .labels import Kind, Label
from .literals import WINDOW, is_expression
from .prose import unmistakable
from .values import Span, is_generated

# A cell, for each way of separating them: bars, tabs, commas, aligned columns.
_CELLS = {
    "|": re.compile(r"[^|\s](?:[^|\n]*[^|\s])?"),
    "\t": re.compile(r"[^\t\r\n]+"),
    ",": re.compile(r'"[^"\n]*"|[^,\r\n]+'),
    "  ": re.compile(r"\S+(?: \S+)*"),
}
_HEADING_ENDS = re.compile(r'[*"]{0,2}(?: *\||\t|,(?! )|  |\r?\n)')
_HEADING = re.compile(r'[*"]{0,2}[^\W\d][\w -]{0,30}[*"]{0,2}')
_LONGEST_ROW = 2000
_ROW = re.compile(rf"\n([^\n]{{1,{_LONGEST_ROW}}})")
_SLUG = re.compile(r"[a-z]+(?:[_-][a-z]+)+(?:[_-]v?\d\d?)?")
_RULE = re.compile(r"\n[-+|:= \r]+(?=\n)")
_INSERT = re.compile(r"""(?i)(?P<rest>[\w\s,"`]{0,200})\)\s{0,20}values\s{0,20}(?=\()""")
_TUPLE = re.compile(r"[\s,]{0,40}\(((?:'[^'\n]{0,300}'|\(\)|[^'()]){1,600})\)")
_SQL_VALUE = re.compile(r"'([^']*)'|[^\s,']+")
_BLOCK_OPENS = re.compile(
    r"""["']? ?[:=] ?(?:(?P<braces>\{[^{}]{1,600})|(?:[|>][+-]?)?\r?(?=\n))"""
)
_MEMBER = re.compile(
    r"""(?:^|[{,])[ \t]*(?:(?:-|\d{1,2}[.)]) )?(?:["']?(?P<name>[\w.-]+)["']? ?[:=] ?)?["']?"""
    r"""(?P<value>[^\s"',]{6,})(?=["']|\s*$)"""
)
_ABOUT = re.compile(r"(?i)(?:name|user|id|key|type|host|path|file|region|ref|version|from)$")
_RECOVERY_CODE = re.compile(r"(?=.*\d)[A-Za-z\d]{4,10}(?:-[A-Za-z\d]{4,6})*")
_MANIFEST = re.compile(r"(?m)^( *)(?:data|stringData):\r?$")


def values_under(text: str, label: Label) -> Iterator[Span]:
    if label.kind >= Kind.TOKEN:
        yield from _column(text, label)
        yield from _inserted(text, label)
    if label.kind >= Kind.TOKEN or label.name.lower() in ("secrets", "tokens"):
        yield from _block(text, label)


def manifest_values(text: str) -> Iterator[Span]:
    """The data of a Kubernetes Secret, whatever its keys are called."""
    for document in re.finditer(r"(?ms).+?(?:^---|\Z)", text) if "kind: Secret" in text else ():
        is_secret = re.search(r"kind: Secret\b", document[0])
        for data in _MANIFEST.finditer(text, *document.span()) if is_secret else ():
            for row in _indented(text, data.end(), len(data[1]) + 1):
                for member in _MEMBER.finditer(row[1]):
                    if member["name"] and Kind.PASSWORD.admits(member["value"]):
                        yield _within(row, member)


def _column(text: str, label: Label) -> Iterator[Span]:
    if not _HEADING_ENDS.match(text, label.end, label.end + 40):
        return
    left = text[max(0, label.start - WINDOW) : label.start].rpartition("\n")[2]
    start = label.start - len(left)
    above = text[max(0, start - _LONGEST_ROW) : max(0, start - 1)].rpartition("\n")[2]
    header = left + text[label.start : label.start + WINDOW].partition("\n")[0]
    separator = next((each for each in _CELLS if each in header.strip()), None)
    # Only a table's first row names its columns.
    if not separator or separator in above:
        return
    if separator != "|" and header[0].isspace():
        return
    headings = list(_CELLS[separator].finditer(header))
    if not all(_HEADING.fullmatch(heading[0]) for heading in headings):
        return
    index = sum(heading.end() <= len(left) for heading in headings)
    position = start + len(header)
    if rule := _RULE.match(text, position):
        position = rule.end()
    while row := _ROW.match(text, position):
        position = row.end()
        cells = list(_CELLS[separator].finditer(text, *row.span(1)))
        if len(cells) != len(headings) or separator not in row[1]:
            return
        value = cells[index][0].strip('"`')
        if len(value) > 5 and " " not in value and _is_secret(value, label.kind):
            yield cells[index].span()


def _is_secret(value: str, kind: Kind) -> bool:
    return kind.admits(value) and not (is_expression(value) or _SLUG.fullmatch(value))


def _inserted(text: str, label: Label) -> Iterator[Span]:
    columns = _INSERT.match(text, label.end)
    if not columns:
        return
    from_end, position = columns["rest"].count(",") + 1, columns.end()
    while row := _TUPLE.match(text, position):
        position = row.end()
        values = list(_SQL_VALUE.finditer(text, *row.span(1)))
        if len(values) >= from_end and label.kind.admits(values[-from_end][1] or ""):
            yield values[-from_end].span(1)


def _block(text: str, label: Label) -> Iterator[Span]:
    opening = _BLOCK_OPENS.match(text, label.end)
    if not opening:
        return
    if opening["braces"]:
        for field in _MEMBER.finditer(text, *opening.span("braces")):
            if field["name"] and _is_secret_member(text, field, field.start("value")):
                yield field.span("value")
        return
    left = text[max(0, label.start - 80) : label.start].rpartition("\n")[2]
    are_codes = label.name.lower().endswith("codes")
    for row in _indented(text, opening.end(), 0 if are_codes else _indent(left) + 1):
        member = _MEMBER.match(row[1])
        if member and (
            (are_codes and _RECOVERY_CODE.fullmatch(member["value"]))
            or _is_secret_member(text, member, _within(row, member)[0])
        ):
            yield _within(row, member)


def _is_secret_member(text: str, member: re.Match[str], start: int) -> bool:
    if _ABOUT.search(member["name"] or ""):
        return False
    is_data = member["name"] or is_generated(member["value"])
    return bool(is_data and unmistakable(text, start, start + len(member["value"])))


def _indented(text: str, position: int, depth: int) -> Iterator[re.Match[str]]:
    """The next lines, while they are indented by `depth`. The cap keeps nested blocks linear."""
    for _ in range(40):
        row = _ROW.match(text, position)
        if not row or _indent(row[1]) < depth or row[1].endswith(":"):
            return
        yield row
        position = row.end()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _within(row: re.Match[str], member: re.Match[str]) -> Span:
    return row.start(1) + member.start("value"), row.start(1) + member.end("value")
