"""Secrets that announce themselves: provider tokens, private keys, password hashes, cards."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .messages import has_grammar, is_message
from .unlabelled import key_at
from .values import NOTATION, Span, is_noise, is_wordy

# Each is followed by a generated body. Grouped loosely: models, code hosts, clouds, the rest.
_PREFIXES = r"""
    sk- sk_ rk_ gsk_ xai- pplx- hf_ api_org_ r8_ nvapi- fw_ csk- pcsk_ tvly- lsv2_ ls__ tgp_v1_
    esecret_ jina_ fc- pa- ABSK
    gh[pousr]_ github_pat_ gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent|ffct|sa|c)[-_] GR1348941
    ATATT ATCTT ATBB BBDC- npm_ pypi- rubygems_ oy2 cio CLOJARS_ dckr_(?:pat|oat)_ AKCp cmVmdGtu
    sq[uap]_ sgp_ bkua_ CCIPAT_ pul- hv[sbr]\. dp\.(?:st|pt|sa|ct|scim|audit)\. ops_ tskey-
    AIza ya29\. 1//0 GOCSPX- LTAI AKID do[opr]_v1_ HRKU- nf[pcoub]_ fo1_ fm[12][ar]?_ rnd_ sbp_
    sb_secret_ pscale_(?:tkn|pw|oauth)_ dapi napi_ npg_ AVNS_ vc[pkia]_ vercel_blob_rw_ cfut_ xau_
    xox[a-z][-.] xapp- whsec_ sq0(?:atp|csp)- EAA[A-Z] shp(?:at|ca|pa|ss)_ SG\. key- xkeysib-
    xsmtpsib- re_ mlsn\. lin_(?:api|oauth)_ ntn_ secret_ figd_ PMAK- NR(?:AK|II|AA|IQ)- sntry[su]_
    dt0[cs]\d\d\. phx_ pat-(?:na|eu)\d- CFPAT- sl\.[ABu] EZ[AT]K shippo_(?:live|test)_ FLWSECK
    duffel_(?:live|test)_ access_token\$(?:production|sandbox)\$ access-(?:production|sandbox)-
    AGE-SECRET-KEY-1 A3- waka_ rdme_ tfp_ pnu_ [xyz]prv amzn\.mws\. y0_ AQVN
    nsec1 dtn_ e2b_ signkey- oauth: [ps]k\.eyJ eyJhIjoi
"""
_SHAPES = r"""
      A[KSB]IA[A-Z\d]{16}\b (?:[\s,:;|"']{1,6}[A-Za-z\d+/]{40}(?![\w+/]))?
    | eyJ[\w-]{8,}\.[\w-]*(?:\.[\w-]*){1,3}
    | (?:bot)?\d{8,10}:A[\w-]{33,}
    | [MNO][A-Za-z\d]{22,27}\.[\w-]{6}\.[\w-]{27,}
    | AC[\da-f]{32}(?:["',:\s]{1,6}[\da-f]{32}\b)
    | SK[\da-f]{32}\b | [\da-f]{32}-us\d\d?\b | pat[A-Za-z\d]{14}\.[\da-f]{64}
    | [A-Za-z\d]{14}\.atlasv1\.[\w=-]{40,} | s\.(?=[A-Za-z]{0,20}\d)[A-Za-z\d]{24}\b(?!\()
    | [\w~.-]{3}\dQ~[\w~.-]{30,} | [A-Za-z\d]{52}JQQJ99[A-Za-z\d]{20,}
    | [A-Za-z\d+/]{76}\+(?:ASt|ACR|ABa|AMC)[A-Za-z\d+/]{5,}=* | AAAA[\w-]{7}:APA91[\w-]{100,}
    | [\da-f]{32}\.[A-Za-z\d]{16}\b | 1000\.[\da-f]{32}\.[\da-f]{32}
    | v1\.0-[\da-f]{24}-[\da-f]{99,}
    | (?<=00D\w{12}!)[\w.-]{60,} | IwEB[\w-]{60,} | AT[AC]TT[\w-]{50,}=[\dA-F]{8}
    | AAAAAAAAAAAAAAAAAAAAA[A-Za-z\d]{3,40}%[\w%]{30,}
    | (?:b3BlbnNzaC1rZXktdjE|MC4CAQAwBQYDK2V|MHcCAQEEI|MIGHAgEAMBMG|MII[\w+/]{2}[AQgw]IBA[AD]
      |LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBS))
      [\w+/=]*(?:(?:\r?\n|\\n)[\w+/=]{40,})*
"""
_MAKER = (
    r"[A-Za-z]{2,12}[_-](?:live|test|prod|sk|pat|key|secret|token|tok|api|sec)[_-]"
    r"|(?<!_)(?:live|pat|tok|token|apikey|api)_"
)
# No format is this short, so most of a text is passed over without trying any of them.
_RUN = re.compile(r"[\w.+/~:$%-]{16,}", re.ASCII)
_WORD_START = re.compile(r"(?<![\w.+/~$%-])[\w+/-]{20}", re.ASCII)
_EDGE = r"(?:(?<![A-Za-z\d])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))"
_TOKEN = re.compile(
    rf"{_EDGE}(?:(?P<shape>{_SHAPES})"
    rf"|(?!pk_|pub_)(?:(?P<maker>{_MAKER})|{'|'.join(_PREFIXES.split())})"
    r"(?P<body>[\w-]{12,}(?:[.+/][\w+/-]{12,})*={0,2}|[\w-]{1,11}\.[\w.-]{20,}))",
    re.ASCII | re.VERBOSE,
)
_LOOKAHEAD = 200

# Between a key's lines: real or escaped line breaks, string syntax, a listing's line numbers.
_BREAK = r"""(?:(?:\s|\\{1,2}[nr]|["',>#]|\+(?=\s)){1,40}(?:\d{1,6}[\t→:]\ {0,40})?[+-]??)"""
_PRIVATE_KEY = re.compile(
    rf"""(?x)BEGIN\ (?:[A-Z\d]{{2,12}}\ ){{0,3}}(?:PRIVATE\ KEY(?:\ BLOCK)?|Static\ key\ V1)
    \ ?-{{4,5}}(?:{_BREAK})?
    (?P<value>
      (?:[A-Z][A-Za-z-]{{3,12}}:[^\n\\]{{1,80}}{_BREAK}){{0,4}}
      [A-Za-z\d+/=]{{16,}}
      (?:{_BREAK}[A-Za-z\d+/=]{{16,}})*
      (?:(?:{_BREAK}[A-Za-z\d+/=]{{1,15}}){{1,2}}
        (?={_BREAK}-{{4}}))?
    )"""
)
_KEY_END = re.compile(r"-{4,5} ?END (?:[A-Z\d]{2,12} ){0,3}PRIVATE KEY")
_KEY_TAIL = re.compile(rf"(?:{_BREAK}[A-Za-z\d+/=]{{1,80}})?(?:{_BREAK}[A-Za-z\d+/=]{{40,}})+")
_PUTTY_KEY = re.compile(r"Private-Lines: \d+\s+(?P<value>(?:[A-Za-z\d+/=]{16,}\s*)+)")
_PASSWORD_HASH = re.compile(
    r"(?:\$(?:2[abxy]?|[156y]|apr1|argon2(?:id?|d)|scrypt|pbkdf2[\w-]{0,8}|P|H)\$"
    r"|pbkdf2_sha\d{1,3}\$|\{S?SHA\d{0,3}\})(?P<value>[\w./+=$,]{20,})"
)
_JSON_WEB_KEY = re.compile(r'"(?:k|d|p|q|dp|dq|qi)\\?": ?\\?"(?P<value>[\w-]{22,})')
_XML_KEY = re.compile(r"<(?:D|P|Q|DP|DQ|InverseQ)>(?P<value>[\w+/=]{40,})")
# A wallet's recovery words.
_MNEMONIC = re.compile(r'"([a-z]{3,8}(?: [a-z]{3,8}){11,23})"')
_PASSWORD_SIGN = re.compile(r"[!@#$%&*](?<=[A-Za-z\d].)")
_DELIMITER = r"""[\s"'`,|<>]|[^ -~]"""
_STRONG_PASSWORD = re.compile(
    r"(?=.*[a-z])(?=.*[A-Z]|.*[a-z]{4}_?\d{3,4}!)(?=.*\d)[A-Za-z][\w!@#$%^&*+?~-]{7,39}", re.ASCII
)
_CARD = re.compile(
    r"[2-6](?<![\w./#-].)(?<!\d[\da-f]{3} .)\d{3}"
    r"(?:\d{9,15}|([ .-])\d{4}\1\d{4}\1\d{4}(?:\1\d{3}\b)?|([ -])\d{6}\2\d{4,5})"
    r"(?!\w|[.-]\d|(?: \d[\da-f]{3}){2})"
)
_ISSUED = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{15,17}"
)
_PAYMENT = re.compile(r"\b(?:card|visa|mastercard|amex|cv[vc])\b|\b[01]\d/[23]\d\b")
_EXPIRY_AND_CODE = re.compile(r"[ ,|]{1,3}\d\d[/|]\d{2,4}[ ,|]{1,3}(\d{3,4})\b")
_COUNTER = re.compile(r"(?:id|order|seed|size|bytes|tracking|imei|ts|ns)\W{1,4}$")


def find(text: str, lowered: str) -> Iterator[Span]:
    yield from _tokens(text)
    yield from _cards(lowered)
    for pattern in (_PRIVATE_KEY, _PUTTY_KEY, _XML_KEY, _PASSWORD_HASH):
        yield from (match.span("value") for match in pattern.finditer(text))
    yield from _key_tails(text)
    for match in _JSON_WEB_KEY.finditer(text) if "kty" in text else ():
        yield match.span("value")
    yield from _strong_passwords(text)
    for match in _MNEMONIC.finditer(text):
        words = match[1].split()
        if len(words) % 3 == 0 and not (has_grammar(match[1]) or is_message(match[1])):
            yield match.span(1)


def _tokens(text: str) -> Iterator[Span]:
    done = 0
    for run in _RUN.finditer(text):
        for start in _WORD_START.finditer(text, run.start(), run.end()):
            if key := key_at(text, start.start()):
                yield key
        position = max(run.start(), done)
        # The search is windowed, so that a long run full of prefixes is not read once for each.
        while position < run.end():
            limit = min(position + _LOOKAHEAD, run.end())
            seen = _TOKEN.search(text, position, min(limit + _LOOKAHEAD, run.end() + 50))
            if not seen or seen.start() >= limit:
                position = limit
            elif _is_token(seen):
                whole = _TOKEN.match(text, seen.start()) or seen
                position = done = whole.end()
                yield whole.span()
            else:
                position = seen.start() + 1


def _is_token(match: re.Match[str]) -> bool:
    if match["shape"]:
        return not re.search("EXAMPLE|XXXXXX|xxxxxx", match[0])
    body = match["body"]
    if len(body) < 16 and len(match[0]) < 20:
        return False
    if re.search(r"(?i)x{6}|example|0{12}|your[_-]", body):
        return False
    if match["maker"]:
        return is_noise(body) and not re.search(r"-[a-z]{3,}-[a-z]{3,}-", body)
    has_long_prefix = len(match[0]) > len(body) + 4
    return is_noise(body, unbroken=12) or (has_long_prefix and not is_wordy(body))


def _key_tails(text: str) -> Iterator[Span]:
    """The lines above a private key's closing line, for output that starts inside the key."""
    start = 0
    for closing in _KEY_END.finditer(text) if "PRIVATE KEY" in text else ():
        above = text[start : closing.start()][::-1].replace("n\\", "  ")
        tail = _KEY_TAIL.match(above)
        if tail:
            gap = len(above) - len(above.lstrip())
            yield closing.start() - tail.end(), closing.start() - gap
        start = closing.end()


def _strong_passwords(text: str) -> Iterator[Span]:
    """Words with capitals, small letters, digits and signs: little but a password has them all."""
    done = 0
    for sign in _PASSWORD_SIGN.finditer(text):
        if sign.start() < done:
            continue
        behind = text[max(0, sign.start() - 40) : sign.start()][::-1]
        start = sign.start() - len(re.split(_DELIMITER, behind, maxsplit=1)[0])
        word = re.split(_DELIMITER, text[start : start + 42], maxsplit=1)[0].rstrip(".")
        done = start + len(word)
        if _STRONG_PASSWORD.fullmatch(word) and not NOTATION.search(word):
            yield start, done


def _cards(lowered: str) -> Iterator[Span]:
    for match in _CARD.finditer(lowered):
        digits = re.sub("[ .-]", "", match[0])
        before = lowered[max(0, match.start() - 30) : match.start()]
        if _COUNTER.search(before) and not re.search("card|cc|pan|visa", before):
            continue
        is_named = _PAYMENT.search(lowered, max(0, match.start() - 30), match.end() + 15)
        if _ISSUED.fullmatch(digits) and (is_named or _passes_luhn(digits)):
            yield match.span()
            if code := _EXPIRY_AND_CODE.match(lowered, match.end()):
                yield code.span(1)


def _passes_luhn(digits: str) -> bool:
    doubled = sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0
