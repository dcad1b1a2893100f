"""Generated strings with no label of their own: keys, unless their surroundings say otherwise."""

from __future__ import annotations

import re

from .values import Span, is_noise, is_public, is_stand_in, word_set, words_of

_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_CANDIDATE = re.compile(
    rf"""(?<![^\s"'`(=:,|>\[])(?:(?P<uuid>{_UUID})|[\w+/-]{{20,512}}={{0,2}})"""
    r"""(?=[\s"'`),;&<\]\\]|\.(?!\w)|$)""",
    re.ASCII,
)
# Checksums have one case, encoded data comes in longer lines, and ids follow a label or a prefix.
_KEY_SHAPE = re.compile(r"(?:[a-z][a-z\d]{1,7}_(?=.{36}))?[A-Za-z\d]{32,59}")
_ADDRESS = re.compile(r"Qm|.*1{12}|0x.{40}$|AC[\da-f]{32}|[13][1-9A-HJ-NP-Za-km-z]{31,33}$")
_SLUG = re.compile(r"(?:^|[/_-])[A-Za-z][a-z]{2,}[/_-]")
_ENCODED_LINE = re.compile(r"[A-Za-z\d+/]{40}\s")
_VARIABLE = re.compile(r"""\b[A-Z][A-Z\d_]+=["']?\Z""")
_FIELD = re.compile(r"""[:=][\s"'`]*\Z""")
_ENCODING = re.compile(r"-base64|base64 -d|-Sha256|sha256=")
_ASKS = re.compile(r"^\$ |(?i:key|token|secret|:)$")
_SAYS_SECRET = word_set(
    """aes api apikey auth auths authorization cipher cookie cookies credential credentials creds
    dockerconfigjson encrypt hmac key keyring keys login mask oauth pass passwd password rand secret
    secrets sess signing token urandom"""
)
_HANDS_OVER = re.compile(
    r"""(?x)(?: [a-z]\ (?:login|auth)(?:\ init)?(?:\ -\w)? | add-mask:: | oauth[.:][\w.]*
    | _(?:APP|APPID|API|PK|SIGNING)=["']? | \b(?i:key|token)\.\ (?i:old|new):
    | accounts:\ \[" )\Z"""
)
_NAMED_AFTERWARDS = re.compile(r"""(?i)["'], \w{1,30}: ?@?"[\w-]{0,20}(?:key|token)\"""")
_LAST_ARGUMENT = re.compile(r"""\b[A-Z]\w+\(["'][^()]+, ?["']\Z""")
_TAKES_A_KEY = re.compile(
    r"""(?:(?:[Cc]lient|API|Api|[Ii]nit\w*|[Cc]onfigure)\([^()]*"""
    r"""|(?i:\b(\w+) = (?:new )?\1)\()["']\Z"""
)
_SAYS_PUBLIC = word_set(
    """account address app base blob branch build cache cached challenge checksum cid commit commits
    container content contract correlation cursor dedup digest encoded etag file fingerprint from
    gpg guid h hash head id identifier idempotency ids image in integrity job jti kid kms lock md
    merge message name next nonce object order org page parent partition project pub public ref
    release request rev revision rsa run serial session sha site span state sub subscription sum tag
    tenant thumbprint trace tree tx uid user uuid version websocket"""
)
# These name what a credential belongs to as often as they name an id.
_OWNERS = word_set("account app base build file from in org project session user")


def key_at(text: str, start: int) -> Span | None:
    """The key that starts at `start`, if one does."""
    match = _CANDIDATE.match(text, start)
    if not match:
        return None
    value = match[0]
    is_shaped = bool(_KEY_SHAPE.fullmatch(value))
    if not match["uuid"] and not (is_noise(value) and (is_shaped or not _SLUG.search(value))):
        return None
    if is_public(value) or is_stand_in(value) or _ADDRESS.match(value):
        return None
    behind = text[max(0, start - 100) : start]
    if _ENCODED_LINE.search(behind[-45:]) or behind.endswith(",data:"):
        return None
    # A value on a line of its own answers the line above.
    before = _ENCODING.sub("", behind.rstrip().rpartition("\n")[2])
    words = [word for word in words_of(before) if not word.isdigit()]
    is_mixed = not (value.islower() or value.isupper())
    is_answer = behind.rstrip(" ").endswith("\n") and _ASKS.search(before)
    if not (is_mixed or is_answer):
        # One case is what checksums and ids have, so only the nearest words can tell otherwise.
        is_key = _HANDS_OVER.search(before) or (not match["uuid"] and _TAKES_A_KEY.search(before))
        is_key = is_key or _NAMED_AFTERWARDS.match(text, match.end())
        return match.span() if is_key and not _names_an_id(words[-3:]) else None
    for distance, word in enumerate(reversed(words)):
        if word in _SAYS_PUBLIC and not (word in _OWNERS and distance):
            break
        if word in _SAYS_SECRET:
            return None if _names_an_id(words[-distance - 3 : -distance - 1]) else match.span()
    if not is_mixed or _names_an_id(words[-4:]):
        return None
    is_set = len(value) > 31 and _VARIABLE.search(before)
    is_lone = is_shaped and not _FIELD.search(before)
    is_argument = _LAST_ARGUMENT.search(before) or _TAKES_A_KEY.search(before)
    return match.span() if is_set or is_lone or is_argument else None


def _names_an_id(words: list[str]) -> bool:
    return any(word in _SAYS_PUBLIC and word not in _OWNERS for word in words)
