"""A secret later in the sentence that names it: "the password for staging is ..."."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .labels import DICEWARE, DIGITS, Kind, Label
from .literals import MORE_WORDS, QUOTED, WINDOW, end_of, is_expression, is_name, literal
from .messages import has_grammar, is_message
from .values import NOTATION, Span, is_generated, is_password_like, words_of

_REACH = 100
_SENTENCE_END = re.compile(
    r"\n|\\n|\. (?!(?:The n|N)ew |It(?: i|')s )|。|[;{}]|^[(.\[,)\"/\]]|^'(?!s )"
)
_LINK = re.compile(
    r"""(?x)
      (?:\ (?:is|was|to|as|be|now|remains|ist|lautet|auf|es|est|era|é|è|jest|är|er|on|je|adalah|là
        |это|هي|هو|היא|है|είναι|คือ|are
        |[—–-])(?=[\ :])
        |'(?:s|est)(?=\ )|\ /(?=\ )|:(?=\ )|：|は|を|为|為|是|成|[는은])[\ \u3000]{0,3}
      (?:(?:now|still|just|currently|actually|ahora|jetzt)\ |:\ )?\*{0,2}(?=\S)
    """
)
_GAP = re.compile(r"[ \t]{1,40}(?:\| {1,40}|[057] )?")
_WORD = re.compile(r"(?:(?!\\[nr\"])[!-~À-ɏ])+")
_INTRODUCES = re.compile(r"""(?:[:=>→]|\b(?:is|to|was)|'s)\W{1,3}\Z""")
_FIRST_WORD = re.compile(r"\w{1,40}")
_RUN = re.compile(r"(?<![\w+/.~=%@:-])[A-Za-z\d][\w+/.~-]{19,}={0,2}", re.ASCII)
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)(?:\b(?:commit|sha\d*|hash|digest|checksum|fingerprint|request|trace|etag|version|nonce"
    r"|in|at|public key|ssh-\w+|serial|rev|for|by|user|username|from|cid|name|file|branch)|id)"
    r"(?: is| was)?\W{1,4}\Z"
)
# Assignments, asides, links, quoted data, pointer types, resource names, paths and flags.
_NOT_A_WORD = re.compile(
    r"""(?x)[A-Za-z_.]{3,}=.+ | \(.* | .*\]\(.* | .*["\\].* | [*&][A-Z][A-Za-z]+
    | (?:[a-z]{2,}-){2,}(?=[a-z]{0,4}\d[a-z]|[a-z]{1,4}\d)[\da-z]{1,5}
    | [\w.-]*[a-z]{3}/[a-z][\w./-]* | --?[a-z].* | [A-Z][A-Z\d]*(?:_[A-Z\d]+)+
    | [#.]?(?=[a-z_.-]*\d)[a-z]+\d?(?:[_.-][a-z]+\d?)+(?:[_-]v?\d\d?)?"""
)
_OWNER = re.compile(r"(?i)\b(?:my|our|wi-?fi|root|admin|sudo|new|temporary|db|and) \Z")
_FOR_SOMETHING = re.compile(r" for(?: [\w-]{1,20}){1,3}")
# Not an adjective or a participle.
_LAST_WORD = re.compile(
    r"[A-Za-z]{7,40}(?<!ed)(?<!ing)(?<!ble)(?<!ure)(?<!ect)(?<!ive)(?<!ent)"
    r"(?<!ong)(?<!ate)(?<!ary)(?<!ory)(?<!ous)(?<!al)(?<!ere)(?=[.,]|$)",
    re.M,
)
_PLAIN_WORDS = re.compile(r"[\w'-]+(?: [\w'-]+){2,}[!.]?")
_DESCRIPTION = re.compile(
    r"(?:\w+(?:ed|ly|ing)|case|too|not|never|always|only|also|kept|sent|read|shown|set|in|on|at"
    r"|an?) "
)
_NAMED_AFTERWARDS = re.compile(
    r"""(?<![^\s"'`])([^\s"'`]{6,99})[`"']?(?: is| as|, that's) (?:the|my|your|our|an?)"""
    r"(?: \w{1,15}){0,2} \Z"
)
_NUMBERED_NAME = re.compile(
    r"\d+|[a-z]+(?:[A-Z][a-z]+)*\d\d?|[a-z\d]+(?:[._-](?:[a-z]{1,12}\d?|\d{1,4}))+|[A-Z][a-z]+\d[a-z]?"
)
_ACCOUNT = re.compile(r"(?i)login|creds|credentials")
_CHOSEN = re.compile(
    r"""(?:(?<![^\s"'`(=:,>])|(?<=\\u003d))(?=[^\s\d"']{0,30}\d)[A-Za-z][\w!#$%^&*@+-]{6,39}"""
    r"""(?=[\s"'`),;<\\]|\.(?!\w)|\Z)""",
    re.ASCII,
)
_DATED = re.compile(
    r"(?!(?i:error|status|code|win|server|user|port|line|chrome|pr|issue))[A-Za-z][a-z]{2,}(?:[_-]?[A-Z][a-z]+)?\d{3,4}"
)
_ANSWER = re.compile(r"""[^\n]{0,80}\n\s{0,9}(?:send ")?(?P<word>\S{6,99})\r?$""", re.M)
_ASKS = re.compile(r"""^\$ (?!ls|find|grep|git)|:["']?$|<<-?['"]?\w+['"]?$|name="\w+"$""")
# The first argument of a call, a default, or the next cell or attribute.
_LATER_LITERAL = re.compile(
    r"""(?:(?:(?!get|fetch|load|find|read|query|select|lookup)[^\n;,]){0,60}?"""
    r"""(?:\(\s{0,20}b?|(?:default|value)["']?\ ?[:=]\ ?|[{=]\ |\)\ )["']"""
    r"""|\ =\ q\{|</t[dh]>\s{0,20}<td>|"\]=>\s{1,20}string\(\d+\)\ ")"""
    r"""(?P<word>[^\s"'<}]{6,200})["'<}](?!\ ?:)"""
)


def value_in_sentence(text: str, label: Label) -> Span | None:
    sentence = _SENTENCE_END.split(text[label.end : label.end + _REACH], maxsplit=1)[0]
    end = label.end + len(sentence)
    gap = _GAP.match(text, label.end)
    if gap and (span := word_at(text, gap.end(), label.kind)):
        return span
    for link in _LINK.finditer(text, label.end, min(end + 1, label.end + 70)):
        if not _is_of_something_else(text, label, link.end()) and (
            span := _linked_value(text, link, label)
        ):
            return span
    for run in _RUN.finditer(text, label.end, end) if label.kind is not Kind.DIGITS else ():
        # A key that has one case only is more often a fingerprint or a cache's key.
        is_stated = text[label.end : run.start()] == " is "
        is_doubtful = label.kind is Kind.HINT or (
            len(run[0]) in (40, 64) and not _INTRODUCES.search(text, label.end, run.start())
        )
        if is_doubtful and (run[0].islower() or run[0].isupper()) and not is_stated:
            continue
        if not _is_of_something_else(text, label, run.start()) and (
            span := literal(_RUN, text, run.start(), Kind.HINT)
        ):
            return span
    return None


def value_before(text: str, label: Label) -> Span | None:
    """A secret that the sentence names afterwards: "use ... as the API key"."""
    before = text[max(0, label.start - 45) : label.start]
    if label.kind < Kind.TOKEN or not re.search(" (?:is|as|that's) ", before):
        return None
    named = _NAMED_AFTERWARDS.search(text, max(0, label.start - 150), label.start)
    if not named or (label.kind is Kind.TOKEN and not Kind.HINT.admits(named[1])):
        return None
    return word_at(text, named.start(), label.kind)


def value_further_on(text: str, label: Label) -> Span | None:
    """A literal later in the label's statement, or the answer on the next line."""
    if label.kind is Kind.DIGITS:
        return None
    if label.kind >= Kind.PASSWORD and (answer := _ANSWER.match(text, label.end)):
        line = text[max(0, label.start - 80) : answer.start("word")].rstrip().rpartition("\n")[2]
        if _ASKS.search(line) and (span := word_at(text, answer.start("word"), label.kind)):
            return span
    if label.kind > Kind.HINT and (later := _LATER_LITERAL.match(text, label.end)):
        return unmistakable(text, *later.span("word"), label.kind)
    return None


def _is_of_something_else(text: str, label: Label, start: int) -> bool:
    return bool(_OF_SOMETHING_ELSE.search(text, max(label.end, start - 20), start))


def _linked_value(text: str, link: re.Match[str], label: Label) -> Span | None:
    start, kind = link.end(), label.kind
    if kind is Kind.DIGITS:
        digits = DIGITS.match(text, start)
        return digits.span() if digits and len(digits[0]) > 3 else None
    if quoted := QUOTED.match(text, start, start + WINDOW):
        value = quoted[quoted.lastgroup or 0]
        is_term = is_expression(value) or (quoted["ticked"] and not is_password_like(value))
        is_confided = value.isalpha() and value.islower() and _is_confided(text, label, link)
        return None if is_term and not is_confided else literal(QUOTED, text, start, kind)
    word = _FIRST_WORD.match(text, start)
    if (
        word
        and kind >= Kind.PASSWORD
        and (link.start() == label.end or kind is Kind.PHRASE or ":" in link[0])
    ):
        more = MORE_WORDS.match(text, word.end(), start + WINDOW)
        words = re.split(r"\. |, | and ", text[start : (more or word).end()])[0]
        if _is_passphrase(words, kind):
            return start, start + len(words)
    confided = literal(_LAST_WORD, text, start, kind) if _is_confided(text, label, link) else None
    return confided or word_at(text, start, kind)


def _is_confided(text: str, label: Label, link: re.Match[str]) -> bool:
    """Whether this is "my password is ...", after which even a plain word is likely the secret."""
    if label.kind < Kind.PASSWORD or not link[0].startswith((" is", "'s", " lautet")):
        return False
    if link.start() > label.end:
        return bool(_FOR_SOMETHING.fullmatch(text, label.end, link.start()))
    return link[0][:3] != " is" or bool(_OWNER.search(text, max(0, label.start - 12), label.start))


def _is_passphrase(words: str, kind: Kind) -> bool:
    if is_message(words) or not _PLAIN_WORDS.fullmatch(words):
        return False
    if kind is Kind.PHRASE:
        return (
            not words[0].isdigit()
            and not has_grammar(" ".join(words.split()[:2]))
            and not _DESCRIPTION.match(words)
        )
    has_number = bool(re.search(r"\d{2}\W?$", words))
    is_long = words.count(" ") > 2 and words.isascii() and not has_grammar(words)
    return (has_number or is_long) and not _DESCRIPTION.match(words)


def passwords_around(text: str, label: Label) -> Iterator[Span]:
    """Words on a line about a password that look like nothing else, wherever they stand."""
    if label.kind < Kind.PASSWORD and not _ACCOUNT.fullmatch(label.name):
        return
    first = max(0, label.start - _REACH)
    first = max(first, text.rfind("\n", first, label.start))
    last = label.end + len(text[label.end : label.end + _REACH].partition("\n")[0])
    for word in _CHOSEN.finditer(text, first, last + 1):
        value = word[0]
        if word.start() < label.end and word.end() > label.start:
            continue
        is_signed = re.search(r"[!#$%^&*@]", value) and not NOTATION.search(value.rstrip("*"))
        is_near = word.start() > label.end or text.startswith(" (", word.end())
        is_dated = is_near and label.kind >= Kind.PASSWORD and _DATED.fullmatch(value)
        is_other = _OF_SOMETHING_ELSE.search(text, max(0, word.start() - 20), word.start())
        if (is_signed or (is_dated and not is_other)) and is_password_like(value):
            yield word.span()


def unmistakable(text: str, start: int, end: int, kind: Kind = Kind.PASSWORD) -> Span | None:
    """The word, if it is a secret that could not pass for a name such as `appdb01`."""
    return None if _NUMBERED_NAME.fullmatch(text, start, end) else word_at(text, start, kind, end)


def word_at(text: str, start: int, kind: Kind, end: int | None = None) -> Span | None:
    """The word at `start`, if it looks like a secret even without a label right before it."""
    seen = _WORD.match(text, start, end or start + WINDOW)
    value = seen[0].rstrip(".,;:)\"'`*?") if seen else ""
    if not value or value[0] in "\"'`" or _NOT_A_WORD.fullmatch(value):
        return None
    if is_expression(value) or is_name(value):
        return None
    if kind >= Kind.PASSWORD:
        is_number = value.isdigit() and len(value) > 5
        is_secret = (
            is_password_like(value)
            or is_number
            or bool(DICEWARE.fullmatch(value) and len(words_of(value)) > 3)
        )
    else:
        is_secret = (
            kind is Kind.TOKEN and is_generated(value) and bool(re.fullmatch(r"[\w+/.~=-]+", value))
        )
    if not seen or not is_secret:
        return None
    return start, end_of(seen, value)
