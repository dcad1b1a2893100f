"""Values that follow a telling label, in configuration, code, markup and command lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .groups import manifest_values, values_under
from .labels import DIGITS, Kind, Label, find_labels
from .literals import ELEMENT, QUOTED, WINDOW, literal
from .prose import passwords_around, value_before, value_further_on, value_in_sentence, word_at
from .unquoted import unquoted_value
from .values import Span

_QUOTE = r"""(?:\\{0,3}["'`]|&quot;|%22)"""
_BLANKS = r"[\ \t\u3000\xa0]{0,40}"
_OF = "for|of|de|del|do|da|du|di|für|van|voor|dla|för|til|для|от|к"
_WRAPPER = (
    r"\[\]byte|Secret\w{0,6}|String::from|Some|Buffer\.from|new\ \w{1,20}"
    r"|useState|Field|\w{1,9}\.(?:String|secret)"
    r"|[\w.:]{0,20}(?:[Hh]ash\w{1,9}|crypt|[Ee]ncode\w{0,9}|fromhex|::make)"
)
# What can stand between a label and its value.
_JOINT = re.compile(
    rf"""(?x)
      # A name field, then a value field: Kubernetes, .NET settings, HTML forms.
      (?P<field>{_QUOTE}?(?:,|,?(?:\s|\\n|\{{){{1,40}})
        {_QUOTE}?(?:\w{{1,9}}:)?(?:[Vv]alue|default|content){_QUOTE}?\ ?[:=]\ ?
        | ,ParameterValue= | {_QUOTE}?\ (?:--type\ \w{{1,20}}\ )?--(?:value|secret-string|body)[ =])
    | (?P<element></[\w-]{{1,20}}>\s{{0,40}}<(?:string|[\w-]{{0,15}}[Vv]alue)>
        | (?:"|\ [\w:]{{1,20}}="[^"\n]{{0,150}}"){{0,3}}>\s{{0,40}}(?:<!\[CDATA\[|<value>)?
          (?=[^<\n]{{1,{WINDOW}}}\s{{0,40}}(?:</|\]\]>)|[^<\s]{{{WINDOW}}}))
    | (?P<argument>{_QUOTE},\ ?(?:default=)?(?={_QUOTE}))
      # A fallback, a setter, or a declaration with its type.
    | (?:{_QUOTE}?[)\]]?\ ?(?:\|\||\?\?|\?:|or|\.unwrap_or\(|\.orElse\()\ ? | (?<!tiktoken)\(
        | (?::\ ?[\w&'\[\]<>|.?\ ]{{2,30}}?|\ string|\ As\ String|\[\d{{0,4}}\])\ ?=\ ?
      )(?=(?:[bru@L]|r\#)?["'])
      # A sign, perhaps after "for staging" or "(old)", and then whatever opens the value.
    | {_QUOTE}?\]?(?:\*\*|\ (?:admin\w{{0,10}}|админ\w{{0,10}}|root|wi-?fi|actuel|temporal)
        |\ ?[(（][^()（）\n]{{1,30}}[)）]
        | \ (?i:{_OF})(?:\ '[^'\s]{{1,80}}'|\ [\w@.'%-]{{1,30}}){{1,4}}
          (?=\ ?(?:[:：]|->|=\ )))?{_BLANKS}
      (?P<sign>:-|[:?!=]?==?>?|:(?!:)|->|<-|[：＝→]|%3[AD]|\\u003d)(?:\*\*(?=\ ))?{_BLANKS}
      (?:[|>][+-]?\r?\n\ {{1,40}}|(?<!=)\r?\n[\ \t]{{0,40}}(?=[^\s:=]{{6,99}}(?:\r?\n|$))
        |\[(?=["'])|&quot;|%22
        |!!\w{{3,6}}\ |\{{"value":\ ?|(?:{_WRAPPER})?\(\s{{0,20}}(?:default=)?(?=b?["']))?
    | (?=[「『])
    | (?P<gap>{_QUOTE}?[\ \t]{{1,40}}(?:\|\ {{1,40}}|[057]\ )?)
    """
)
_NEXT_ITEM = re.compile(
    r"""["']?(?:,|\ ?\+|\ ->|(?<=["'])(?=\s+["']))\s{0,40}(?!["']?\w{1,40}["']?[:=])"""
)
_PLURAL = re.compile(r"(?i)(?:key|code|token|secret|password)s$")
_CODE = re.compile(r"(?=[\w-]{0,20}\d)[\w-]{8,}")
_LOOKUP = re.compile(r"(?i)(?:.*\.)?(?:get|fetch|load|read|find|lookup|delete|resolve)")
_FLAG = re.compile(r"(?<![\w-])-[\w-]*\Z")
_KEYWORDS = ("requirepass", "masterauth", "rootpw", "bindpw", "auth_pass", "wpa-psk")
_SETS_A_VALUE = re.compile(
    r"(?:\b(?:ENV|ARG|setx?|setenv|SetEnv|define|set -\w+) |login \S{1,60} )\Z"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from manifest_values(text)
    masked = (0, 0)
    for label in find_labels(text, lowered):
        is_in_arn = text.startswith(":secret:", label.start - 1)
        if masked[0] <= label.start < masked[1] or is_in_arn or _is_verdict(text, label):
            continue
        joint = _JOINT.match(text, label.end)
        span = _joined_value(text, label, joint) if joint else None
        is_named = label.kind > Kind.HINT or label.name == "key"
        if not span and is_named and (not joint or joint["gap"] or joint[0][-2:] == ": "):
            span = value_in_sentence(text, label)
        span = span or value_before(text, label) or value_further_on(text, label)
        yield from values_under(text, label)
        if not span:
            yield from passwords_around(text, label)
        while span:
            masked = span
            yield span
            span = _next_item(text, span[1], label)


def _next_item(text: str, position: int, label: Label) -> Span | None:
    """More of a list of secrets, or of a call's generated arguments."""
    comma = _NEXT_ITEM.match(text, position)
    if not comma:
        return None
    kind = label.kind if _PLURAL.search(label.name) or "->" in comma[0] else Kind.HINT
    return literal(QUOTED, text, comma.end(), kind) or literal(_CODE, text, comma.end(), kind)


def _is_verdict(text: str, label: Label) -> bool:
    """Whether the label is the "pass" of a test run or of plain English."""
    if label.name.lower() != "pass" or text.endswith("-", 0, label.start):
        return False
    before = text[max(0, label.start - 2) : label.start]
    after = text[label.end : label.end + 5]
    if re.search(
        r"(?i)(?:user|login)\w*: ?\S+,?\s+\Z", text[max(0, label.start - 60) : label.start]
    ):
        return False
    if re.match(r"""=| = \S{16}|["']? ?[:=]>? ?["']|"?>| is """, after):
        return False
    return label.name != "pass" or not after.startswith(":") or bool(re.match("[a-z] ", before))


def _joined_value(text: str, label: Label, joint: re.Match[str]) -> Span | None:
    start, kind = joint.end(), label.kind
    if joint[0] == "(" and _LOOKUP.match(label.name):
        kind = Kind.HINT
    if joint["element"]:
        return literal(ELEMENT, text, start, kind)
    is_command = not joint["sign"] and _is_command(text, label)
    if QUOTED.match(text, start, start + 6):
        is_called = re.search(
            r"""(?:put|set\w*|get\w*|[Aa]dd\w*)\(["']\Z""",
            text[max(0, label.start - 20) : label.start],
        )
        is_list = joint["argument"] and not (label.name.isupper() or is_command or is_called)
        is_mention = joint["gap"] and (joint["gap"].strip() or text[start] == "`")
        is_resource = joint["gap"] and label.name.lower() == "secret"
        if is_list or is_mention or is_resource or joint["sign"] in ("->", "→"):
            kind = min(kind, Kind.TOKEN)
        return literal(QUOTED, text, start, kind)
    if kind is Kind.DIGITS:
        digits = DIGITS.match(text, start)
        is_short_code = label.name.lower().startswith(("cv", "sec", "card"))
        return digits.span() if digits and (len(digits[0]) > 3 or is_short_code) else None
    is_comparison = joint["sign"] in ("!=", "!==", "===")
    if is_comparison or (joint["gap"] and not is_command):
        return None
    if "\n" in joint[0] and not re.search("[|>]", joint[0]) and not joint["field"]:
        return word_at(text, start, kind)
    return unquoted_value(text, label, start, joint[0], is_command=is_command)


def _is_command(text: str, label: Label) -> bool:
    """Whether a value follows without a sign, as in `--password x` and `ENV DB_PASS x`."""
    return (
        bool(_FLAG.search(text, max(0, label.start - 30), label.start))
        or label.name in _KEYWORDS
        or (text.startswith((" 0 ", " 7 "), label.end) and label.name == "password")
        or bool(_SETS_A_VALUE.search(text, max(0, label.start - 70), label.start))
    )
