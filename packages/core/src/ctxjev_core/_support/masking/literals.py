"""The extent of a value: a quoted string, an element's text, a bare word, a name in code."""

from __future__ import annotations

import re

from .labels import Kind
from .values import Span, is_noise, is_wordy

# A value is judged by this much of it, which bounds the work done for each label.
WINDOW = 300

QUOTED = re.compile(
    r"""(?x)(?:[bru@LN]?(?:"{2}(?=")|'{2}(?='))|(?:[bru@LN]|r\#)(?=["']))?(?:
      \\{1,3}"(?P<escaped>(?:[^\\\n]|\\{1,3}[^"\\\n])*)
    | "(?P<double>(?:[^"\\\n]|\\.)*) | '(?P<single>(?:[^'\\\n]|''(?!')|\\.)*) | `(?P<ticked>[^`\n]*)
    | [“„«「『‘]\ ?(?P<typeset>[^”“»」』’\n]*[^”“»」』’\s])
    )"""
)
ELEMENT = re.compile(r"(?:(?!\]\]>)[^<\n])*[^<\s\]]")
MORE_WORDS = re.compile(r"(?:,? (?![\w-]+[=:]|[#(|<>\\—–-]|&&|//)[^\s\"`;,\\]{1,40}){1,24}")
_CODE = re.compile(
    r"""(?x)[-!&*(\[{<$@]{0,3}(?P<name>[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_$]\w*)*)
    (?:(?P<call>!?[(\[<].*)|[!?]?[,;:)}\]]*)"""
)
_ARGUMENTS = re.compile(r"""!?[(\[<](?:$|["'()\[{]|[A-Za-z_*&][a-z_.]*\b|\d+[)\],])""")
_ATTRIBUTE = re.compile(r"[a-z_\d]{1,14}(?:\.[a-z_]+)*\.[A-Z]*[a-z_]+(?:[A-Z][a-z]+)*")
_DOTTED_PHRASE = re.compile(
    r"(?!.*(?:pass|pw|secret|token|key\b|auth|cred|value|body|text))[a-z]{3,}(?:\.[a-z]{3,}){2,}"
)
_DIGITS_IN_NAMES = re.compile(
    r"(?i:base64|b64|int\d\d|sha\d{1,3}|utf8|oauth2)|[_a-z]V\d|_v\d|(?<=[a-z]{2})\d$"
)


def literal(pattern: re.Pattern[str], text: str, start: int, kind: Kind) -> Span | None:
    """The value that `pattern` finds at `start`, if it is a secret of this kind."""
    seen = pattern.match(text, start, start + WINDOW)
    if not seen or not kind.admits(seen[seen.lastgroup or 0]):
        return None
    whole = pattern.match(text, start) or seen
    return whole.span(whole.lastgroup or 0)


def end_of(seen: re.Match[str], value: str) -> int:
    """Where `value`, the start of a match, ends: beyond the window, if it nearly fills it."""
    if len(value) < WINDOW - 10:
        return seen.start() + len(value)
    return (seen.re.match(seen.string, seen.start()) or seen).end()


def is_expression(word: str) -> bool:
    """Whether `word` is an attribute, a call or a subscript."""
    code = _CODE.fullmatch(word)
    if not code or _DOTTED_PHRASE.fullmatch(word):
        return False
    name = code["name"]
    if code["call"] and _ARGUMENTS.match(code["call"]):
        return is_wordy(name) or not re.search(r"[#^~]|\d[A-Za-z]+\d|[)\]]\w", word[:20])
    if not code["call"] and not re.search(r"\.|::|->", name):
        return False
    is_attribute = is_wordy(name) or bool(_ATTRIBUTE.fullmatch(name))
    return is_attribute and not is_noise(name) and not re.search(r"[a-z.]\d{3,}$", name)


def is_name(word: str) -> bool:
    """Whether `word` could be a variable or a type."""
    code = _CODE.fullmatch(word)
    if not code or re.fullmatch(r"[A-Za-z]?[a-z]+\d", word):
        return False
    name = _DIGITS_IN_NAMES.sub("", code["name"])
    if re.search(r"\d", name):
        return False
    return is_wordy(name) or (len(name) < 8 and len(re.findall("[A-Z]", name[1:])) < 3)
