"""Records in which one field says what another holds: a header, a listed key, a form's input."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from . import web
from .labels import Kind, find_labels
from .literals import WINDOW, is_expression
from .values import Span, lower

_NAMER = re.compile(
    r"(?P<owner>key|secret|token|password|credential)_?name"
    r"|(?:header|field|parameter)_?(?:name|key)?|name|key|element|selector|locator|label"
    r"|placeholder|type|id"
)
_HOLDER = re.compile(r"(?:[a-z]{1,10}_?)?value|text")
_HEADERS = ("authorization", "cookie")
_MOST_FIELDS = 10

_QUOTE = r"""\\{0,3}["']"""
_STRING = r"""(?:\\{1,3}"(?P<escaped>(?:[^\\\n]|\\{1,3}[^"\\\n])*)\\{1,3}"
    | "(?P<double>(?:[^"\\\n]|\\.)*)" | '(?P<single>(?:[^'\\\n]|\\.)*)')"""
_START = re.compile(rf"(?<!\w)(?:{_NAMER.pattern}|{_HOLDER.pattern})(?={_QUOTE}\ ?[:=]|\ ?[:=])")
# In JSON, code or markup a value is a string or a token to pass over; in YAML it ends its line.
_FIELD = re.compile(
    rf"""(?x)(?P<key>\w{{1,40}})(?:{_QUOTE})?\ ?(?::|=>?)\ ?
    (?:{_STRING} | [\w.+-]{{1,60}}(?=,) | (?:\[\]|\{{\}})(?=,)
      | (?<=\w:\ )(?P<bare>[^\n]{{0,{WINDOW}}}[^\s,{{\[])(?=\r?\n|\Z))"""
)
_BETWEEN = re.compile(rf",?(?:\s|\\n){{0,40}}(?:{_QUOTE})?")
# An input as a browser tool reports it: the line of code that filled it, or a row of a snapshot.
_FILLED = re.compile(
    r"""(?x)(?<=['"])[\ })]{1,4}\.(?:fill|type|pressSequentially|press_sequentially)\(""" + _STRING
)
_LOCATOR = re.compile(r"""(['"])(?P<name>(?:(?!\1).){1,100})\1\Z""")
_SNAPSHOT_ROW = re.compile(
    r"""textbox \\?"(?P<name>[^"\\\n]{1,100})\\?"(?: \[[\w=]{1,20}\]){0,4}: """
    r"""(?P<value>(?:(?!\\n)[^\r\n])+)"""
)
_WHEREABOUTS = re.compile(r"(?i) (?:on|in|at|under|below|above) (?!pass).*| \(.*")
_WIDGET = re.compile(r"(?i)(?:[\W_]|text|input|field|box|entry|feld|入力|欄|输入|框){1,20}\Z")


def find(text: str, lowered: str) -> Iterator[Span]:
    for start in _START.finditer(lowered):
        places = _fields_from(text, start.start())
        for key, (first, last) in secrets_in({k: text[a:b] for k, (a, b) in places.items()}):
            yield places[key][0] + first, places[key][0] + last
    for call in _FILLED.finditer(text):
        locator = _LOCATOR.search(text, max(0, call.start() - 102), call.start())
        if locator and _holds_a_secret(locator["name"], call[call.lastgroup or 0]):
            yield call.span(call.lastgroup or 0)
    for row in _SNAPSHOT_ROW.finditer(text):
        if _holds_a_secret(row["name"], row["value"].strip('"')):
            yield row.span("value")


def secrets_in(record: Mapping[str, str]) -> Iterator[tuple[str, Span]]:
    """The key of each field that another gives away as a secret, and the part of it that is."""
    holders = {key: value for key, value in record.items() if _HOLDER.fullmatch(key.lower())}
    for key, name in record.items():
        if not (holders and (namer := _NAMER.fullmatch(key.lower()))):
            continue
        for holder, value in holders.items():
            if name.lower().endswith(_HEADERS):
                yield from ((holder, span) for span in _in_header(name, value))
            if _holds_a_secret(name, value) or _holds_a_secret(namer["owner"], value):
                yield holder, (0, len(value))


def _fields_from(text: str, position: int) -> dict[str, Span]:
    """Where the values lie, from the field at `position` to the end of its record."""
    places: dict[str, Span] = {}
    has_commas = False
    for _ in range(_MOST_FIELDS):
        field = _FIELD.match(text, position)
        if not field or field["key"] in places:
            break
        # Among commas, a word without quotes is code.
        is_code = field["bare"] and (has_commas or is_expression(field["bare"]))
        if field.lastgroup != "key" and not is_code:
            places[field["key"]] = field.span(field.lastgroup or 0)
        between = _BETWEEN.match(text, field.end()) or field
        has_commas, position = has_commas or "," in between[0], between.end()
    return places


def _in_header(name: str, value: str) -> Iterator[Span]:
    line = f"{name}: {value}"
    shift = len(line) - len(value)
    for start, end in web.find(line, lower(line)):
        if start >= shift:
            yield start - shift, end - shift


def _holds_a_secret(name: str | None, value: str) -> bool:
    kind = _kind_named_by(name) if name and len(name) <= 100 else None
    return bool(kind and kind.admits(value[:WINDOW].strip()))


@lru_cache(maxsize=4096)
def _kind_named_by(name: str) -> Kind | None:
    """The label that a name ends in: "Password field" has one, and "Password hint" has none."""
    kinds = []
    for clause in _WHEREABOUTS.sub("", name).split(" for "):
        words = _WIDGET.sub("", clause)
        labels = find_labels(words, lower(words))
        kinds += [label.kind for label in labels if label.end == len(words)]
    return max(kinds, default=None)
