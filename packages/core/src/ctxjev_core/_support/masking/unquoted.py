"""A value without quotes, which may as well be a variable, a type or the rest of a sentence."""

from __future__ import annotations

import re

from .labels import DIGITS, Kind, Label
from .literals import MORE_WORDS, WINDOW, end_of, is_expression, is_name
from .messages import has_grammar
from .values import Span, is_password_like, is_stand_in, is_wordy, word_set, words_of

_WORD = re.compile(r"(?:(?!\\[nr\"]|</|\]\]>)[^\s、。，；（）])+")
# The next field of a query, a connection string or an object, or the end of an enclosing string.
_NEXT_FIELD = re.compile(
    r"""[;&,](?=[A-Za-z][A-Za-z_. -]{1,30}=)|,(?=[a-z]{3,20}:)|,"|&quot;|%26\w|%22"""
    r"""|["'`](?:[,;:)}\]>.]|\s|$)"""
    r"|(?<=[!-~])[ぁ-ん가-힣一-龥]"
)
_IN_CODE = re.compile(r"\w\([^)]*$|\{[^}]*$|\b(?:const|let|var|val|if|return|def|func|self|this)\b")
_PAIR_BEFORE = re.compile(r"\w=[^\s,(]+ \Z")
_PAIR_AFTER = re.compile(r" \w{1,40}(?:=|:\w)")
_RESOURCE = re.compile(
    r"[a-z-]+-(?:tls|certs?|credentials|creds|secrets?|config|auth|token)(?:-v\d)?"
)
_FIELD = re.compile(r"\w+(?: \w+){1,8}(?=;)")
_CHOSEN_TOKEN = re.compile(r"[a-z]{12,}|[a-z]+(?:-[a-z]+){3,}")
_LINE_OF_WORDS = re.compile(r"[a-z]+(?: [a-z\d]+){2,8}$", re.M)
_ADVICE = ("your ", "ask ", "see ", "get ", "set ", "put ", "fill ", "insert ", "replace ", "the ")
_HEADER = re.compile(r"(?i)x-[a-z-]+")
_ITEM_ENDS = re.compile(r"[ \t\r]{0,40}(?:\n|\\n|#|$)|, \w{1,30}: |[、。，；（]")
_DESCRIBES_A_FLAG = word_set(
    """flag flags option options argument parameter switch instead accepts takes reads sets lets
    allows overrides expects needs does only then else which without into file path stdin was"""
)
_ENDS_A_NAME = word_set(
    """password passwd pass pwd pw secret token key hash str string text type field input value
    buffer bytes config options credentials schema var env arg param hex"""
)


def unquoted_value(
    text: str, label: Label, start: int, joint: str, *, is_command: bool
) -> Span | None:
    """The secret that starts at `start`. `joint` is the text between it and its label."""
    seen = _WORD.match(text, start, start + WINDOW)
    if not seen:
        return None
    field = _NEXT_FIELD.search(text, start + 1, seen.end() + 32)
    word = text[start : min(seen.end(), field.start() if field else len(text))]
    value = _without_closers(word)
    if not value or is_expression(word) or (is_command and _is_next_argument(value)):
        return None
    end = start + len(value)
    before = text[max(0, label.start - 60) : label.start].rpartition("\n")[2]
    outside_code = not _IN_CODE.search(before + label.name)
    if label.kind >= Kind.PASSWORD and not is_command:
        # The value runs to the semicolon in a connection string, to the line's end in an env file.
        spaced = joint == "=" and before.endswith(";") and _FIELD.match(text, start)
        if joint == "=" and label.name.isupper() and not before:
            spaced = _LINE_OF_WORDS.match(text, start, start + WINDOW)
        if spaced and not is_stand_in(spaced[0]) and not spaced[0].startswith(_ADVICE):
            return spaced.span()
        more = MORE_WORDS.match(text, end, start + WINDOW)
        if (
            more
            and (outside_code or label.kind is Kind.PHRASE)
            and _is_passphrase(text[start : more.end()], label)
        ):
            return start, more.end()

    kind = label.kind
    is_setting = _HEADER.fullmatch(label.name) or (joint == "=" and label.name.isupper())
    if kind is Kind.TOKEN and is_setting and _CHOSEN_TOKEN.fullmatch(value):
        kind = Kind.PASSWORD
    # In a shell, a URL or a connection string, a bare word cannot be a variable.
    in_list = before.endswith((";", "&", "?", "=", "-", "-D", '"', "'"))
    in_list = in_list or (outside_code and before.endswith(","))
    in_list = in_list or text.startswith(";", end)
    in_list = in_list or bool(_PAIR_BEFORE.search(before) or _PAIR_AFTER.match(text, end))
    if is_command or (joint in ("=", ":") and (label.name.isupper() or in_list)):
        if kind is Kind.HINT and label.name.endswith("_KEY") and not is_wordy(value):
            kind = Kind.TOKEN
    elif outside_code and _ITEM_ENDS.match(text, end):
        if label.name.endswith(("secret", "Secret")) and _RESOURCE.fullmatch(value):
            return None
        if is_name(value) and _is_variable(value, joint):
            return None
    elif is_name(word) or not (
        is_password_like(value) or (DIGITS.fullmatch(value) and len(value) > 5)
    ):
        return None
    return (start, end_of(seen, value)) if kind.admits(value) else None


def _without_closers(word: str) -> str:
    value = word.rstrip(",;.")
    for opener, closer in ("()", "{}", "[]"):
        if opener not in value:
            value = value.rstrip(closer)
    return value


def _is_next_argument(value: str) -> bool:
    """Whether a flag is followed by another, or by prose, as in "the --token flag"."""
    is_prose = value in _DESCRIBES_A_FLAG or has_grammar(value)
    return (
        is_prose
        or value.startswith(("-", "|", "&", "<", ">"))
        or (value.isupper() and is_name(value))
    )


def _is_variable(name: str, joint: str) -> bool:
    """Whether a name alone after `password:` or `password =` is code, and not the password."""
    words = words_of(name) or [""]
    if words[-1] in ("secret", "pass") and name[0].isupper():
        return False
    if ":" in joint and "=" not in joint:
        return words[-1] in _ENDS_A_NAME and len(words) < 3
    return words[-1] in _ENDS_A_NAME or (joint != "=" and len(words) in (2, 3)) or len(name) < 7


def _is_passphrase(passage: str, label: Label) -> bool:
    words = _without_closers(passage)
    first, *others = words.split()
    if not label.kind.admits(words) or (is_stand_in(first) and len(others) < 3):
        return False
    if re.search(r"[(){}\[\]=|<>_→]| \+ |\w\.\w|^\$|^(?:await|new|lambda|not) ", words):
        return False
    if label.kind is Kind.PHRASE:
        return True
    if has_grammar(words):
        is_sentence = passage.endswith((".", "?")) or label.name.lower() == "secret"
        if is_sentence or is_password_like(first):
            return False
    return len(others) < 10 and (len(others) > 1 or not is_password_like(first))
