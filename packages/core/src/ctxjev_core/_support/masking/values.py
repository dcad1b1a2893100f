"""Tell a credential from what often stands in its place: a placeholder, a name, a term."""

from __future__ import annotations

import re
from collections.abc import Iterable

Span = tuple[int, int]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def lower(text: str) -> str:
    """The copy that the rules search, of the same length: one letter grows when it is lowered."""
    return text.replace("İ", "i").lower()


def any_of(terms: Iterable[str], space: str = " ") -> str:
    """A pattern for the longest of `terms`, as a trie, which `re` searches much faster."""
    tails: dict[str, list[str]] = {}
    for term in terms:
        tails.setdefault(term[:1], []).append(term[1:])
    branches = [
        (space if first == " " else re.escape(first)) + any_of(rest, space) if first else ""
        for first, rest in sorted(tails.items(), reverse=True)
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\dA-Za-z_]+")
_VOWEL = re.compile("[aeiouy]|[^ -~]")
_UNPRONOUNCEABLE = re.compile(
    r"""(?x)
      ^(?![aeiouy]|.[aeiouy]|[bcfgkp][lr]|[dtw]r|[cgpstw]h|s[cklmnpqtw]|tw|kn|db|[^ -~])
    | q[^ul] | [jz][^aeiouz] | v[^aeiouy] | x[^aeiouytpc] | [^aeioubdn]j | [^aeiou][xz] | [^aeious]q
    | [b-df-hj-np-tv-xz]{5} | [aeiouy]{4} | [fghk][bcdfkpvw]{2} | yy | uu | ii
    """
)
_REFERENCE = re.compile(
    r"""(?x)
      # Shell variables and substitutions.
      \\?\$(?:\{[{\w].*|\(\(.*|\([A-Za-z_<][\w./-]*(?:[\s)].*)?|[{(]+) | .*\$\{\w+\}.*
    | \\?\$(?:env:\w+|[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)(?:[/:.;][\w/.;$-]*)?
    | %[A-Za-z_]+%.*
      # Format strings and templates.
    | %(?:\(\w+\))?[-+\#.\d]*[a-z](?:\\n)? | [\#%]?\{(?:\d?|[A-Za-z_][\w.]*(?:[\[(:!].*)?)\}.{0,2}
    | \{[{%](?:[\s.$-].*|.*[%}]\}|[A-Za-z_.]*) | <[%?](?:=|php)?(?:\s.*)? | __[A-Z_]+__ | @[\w.]+@
      # Words in brackets, SQL parameters, YAML tags and anchors.
    | <[\w .,:'/|-]*>.{0,2} | <[A-Za-z][A-Za-z_ -]* | \[[A-Za-z_ -]*\]?.? | \([A-Za-z ]*\)?
    | [:@!&*][a-z_]+ | ![A-Z][A-Za-z]{2,10}(?:\s.*)?
      # Addresses in a secret store or in settings.
    | (?i:op|vault|env|file|ssm|secrets?|keyring|arn|ref\+\w+|kms|sm|secretref|projects)[:/][\w/].*
    | \[[a-z]\w+\(.* | (?:ENC[\[(]|!op\ |@Microsoft\.KeyVault|!vault|process\.env|os\.environ).*
    | (?:var|local|data|module|secrets|env|self|this|config|settings)\.[A-Za-z_][\w.\[\]]*
    """
)
_LOCATION = re.compile(
    r"""(?x)
      (?:[a-z][a-z\d+]*:)?//[a-z].* | (?:~|\.\.?)/[\w./-]* | (?:/[a-z.][a-z\d._-]*)+/? | [A-Z]:\\.*
    | [\^~]\d+\.\d+\.\d+ | \d{4}-\d\d-\d\d(?:[T ][\d:.Z+-]+)?
    | /(?:etc|run|var|home|Users|tmp|opt|usr|mnt)/.*
    | [\w./-]+\.(?:pem|key|crt|pub|json|ya?ml|txt|env|p12|jks|toml|md|html|png|[jt]sx?|py|go|rs)
      (?::\d+)*
    """
)
_BLANKED = re.compile(
    r"(?i)x{5}|\*{3}|•|●|0{12}|#{4}|redacted|example(?![!#@\d])|placeholder|(?:…|\.\.\.)\w{0,4}\W?$"
    r"|(?<![a-z])(?:your[-_](?!.*[!#@]\w*\d)|x{3,}(?![a-z\d]))|[-_ ]here$"
    r"|(?:change|replace)[-_ ]?(?:me|this)(?!\w)"
    r"|^(?:replace|generate|insert|enter|paste|put|fill|set|get|add)(?:[-_][a-z]+){2,}$|^--[a-z]+-"
)
_FILLER = word_set(
    """a access an and any api app auth bar bearer bool boolean bytes client credential credentials
    current data db default dummy empty enter env fake false foo goes here id in insert int invalid
    key mock my n na name new nil no none not null number of off old on optional or pass passphrase
    passwd password put pw pwd real refresh replace required sample secret session set sk some str
    string tbd test text the to todo token true undefined unknown unset user valid value with wrong
    x yes your"""
)
# Percent-encoding, emphasis, anchors, versions, addresses, products and compiled class names.
NOTATION = re.compile(
    r"%[\dA-Fa-f]{2}|%[a-z]$|\*\*|#L\d|^(?:[A-Z]{2,}[a-z]?|(?i:issue|bug|pull|ticket|build))#\d"
    r"|#\d{1,3}$|[@$]v?\d{1,2}x?$|@[a-z-]{4,}$"
    r"|@[\da-f]{6,8}$"
    r"|^(?![A-Z][a-z].*\d\*$)[^!@#$%&]*\*[^!@#$%&]*$"
    r"|^[A-Za-z]*(?:\$[A-Za-z]*)+\$?\d*$|^\w+[#$][a-z][A-Za-z_]{4,}\d?$"
)
_PUBLIC = re.compile(r"pk[_-]|ssh-|ecdsa-|age1|sha\d{1,3}[-:]|SHA256:|h1:|-----|AAAA[BCE]|MII[B-I]")
_TECHNICAL = re.compile(
    r"""(?xi)
      v?\d[\d.:/TZ+-]*(?:%|[a-z]{0,7})
    | [\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,} | \#[\da-f]{1,8}
    | (?:sha|md|aes|rsa|utf|base|argon|pbkdf|[hre]s(?=\d{3})|oauth|ed(?=25519)|x(?=509|25519)|secp
      |tls|http|ipv|u?int|float|wpa|pkcs|rfc|cve|iso|chacha|bip|fido|k8s|i18n|ec2|s3|e2e|auth0)
      (?:v?[-_]?\d[\w./-]{0,14}|[-_][\w-]{0,14})?
    | (?-i:[A-Z]{2,10}-\d+) | 1password | [\w.$]+@[\da-f]{7,8} | (?:user|node|host|db)[_-]?\d+
    | [a-z\d.-]+\.(?:com|org|net|io|dev|local|internal)(?::\d+)?
    """
)


def words_of(name: str) -> list[str]:
    """The lower-case words of a name in snake, kebab or camel case."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def is_stand_in(value: str) -> bool:
    """Whether `value` only points at a secret, or shows where one would go."""
    if _REFERENCE.fullmatch(value) or _LOCATION.fullmatch(value) or _BLANKED.search(value):
        return True
    if len(set(value)) < 2:
        return True
    return not re.search(r"\w[!@#$%^&+]", value) and _FILLER.issuperset(words_of(value))


def is_wordy(value: str) -> bool:
    """Whether `value` is mostly made of words, as names are and generated strings are not."""
    pieces = words_of(value)
    size = sum(map(len, pieces))
    in_words = sum(
        len(word)
        for word in pieces
        if len(word) > 2 and _VOWEL.search(word) and not _UNPRONOUNCEABLE.search(word)
    )
    return size >= 3 * len(pieces) and in_words >= 0.5 * size


def is_generated(value: str, shortest: int = 16) -> bool:
    """Whether `value` could be the output of a random generator."""
    if len(value) < shortest or " " in value or not value.isascii():
        return False
    if is_public(value) or is_stand_in(value):
        return False
    if is_noise(value):
        return True
    return any(map(str.isalpha, value)) and not is_wordy(value) and not _TECHNICAL.fullmatch(value)


def is_noise(value: str, unbroken: int = 16) -> bool:
    """Whether `value` has a long stretch that no person would type, unlike a slug or a date."""
    value = value[:200]
    stretches = [part for part in re.split(r"[^A-Za-z\d]", value) if len(part) >= unbroken]
    if any(not (part.isdigit() or _is_name(part)) for part in stretches):
        return True
    # Base64 breaks stretches up with its two extra signs, but changes case as nothing else does.
    return len(re.findall("[a-z][A-Z]", value)) >= max(3, len(value) / 12) and not is_wordy(value)


def _is_name(stretch: str) -> bool:
    return is_wordy(stretch) and len(re.findall(r"\d+", stretch)) < 3


def is_public(value: str) -> bool:
    """Whether `value` starts as a public key, a certificate or a checksum does."""
    return bool(_PUBLIC.match(value))


def is_password_like(value: str) -> bool:
    """Whether one word, met in prose, is more likely a password than a term."""
    if len(value) < 6 or is_stand_in(value) or is_public(value) or _TECHNICAL.fullmatch(value):
        return False
    if not any(map(str.isalpha, value)):
        return False
    return bool(re.search(r"\d|\w[!@#$%^&*+~]+\w", value)) or is_generated(value, 12)
