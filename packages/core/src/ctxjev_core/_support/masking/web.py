"""Secrets in URLs, connection strings, authorisation headers and cookies."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .values import Span, is_generated, is_password_like, is_stand_in, is_wordy

# A password may hold any punctuation, so it runs to the last `@` that a host follows.
_USER_AND_PASSWORD = re.compile(
    r"""://(?:[^\s:/"'`\[]{0,100}):(?!\d{2,4}[/?,;"')]|\d{5}/[\w/.-]{0,99}[?@])"""
    r"""(?P<value>(?:(?!://|["'][,:;)}\]] ?["'\s])\S){1,1000})@(?=[\w\[/$({<%-])"""
)
_SPACED_PASSWORD = re.compile(
    r"://\w{1,40}:(?!\d)(?P<value>[^\s/@]{1,30}(?: [^\s/@:]{1,30}){1,6})@[\w.-]{1,100}[:/]"
)
_USER_ALONE = re.compile(r"://(?P<value>[\w.~%+=-]{16,500})(?::[\w-]{0,64})?@")
_BEFORE_HOST = re.compile(
    r"""(?:^|[\s="'(])[\w.-]{1,40}:(?!//)(?P<value>[^\s"'`]{4,100})\Z""",
)
_HOST = re.compile(r"@(?:(?P<driver>tcp\(|unix\()|localhost|[a-z\d-]{1,60}(?:\.[a-z\d]|:\d))")
_HOST_AND_PORT = re.compile(r"@(?!sha\d)[\w.-]{1,100}:\d{2,5}\b")
_CAPABILITY_URL = re.compile(
    r"""(?x)/(?:
      /hooks\.slack\.com/(?:services|workflows|triggers)/ | api/webhooks/\d{5,25}/
    | incomingwebhook/ | /hooks\.zapier\.com/hooks/catch/ | /hc-ping\.com/ | with/key/
    | bot/v2/hook/ | /[a-z-]{1,30}\.infura\.io/(?:ws/)?v3/ | /[a-z-]{1,30}\.g\.alchemy\.com/v2/
    | (?:web)?hooks?/(?=[a-z\d]{24}|[\da-f-]{36}(?!/))
    | live2/ | /[\w.-]{1,60}\.quiknode\.pro/
    | (?:reset|reset-password|password-reset|magic-link|invite)/
    )(?P<value>[\w/-]{12,300})"""
)
_QUERY = re.compile(
    r"(?:[?&;](?:sig|signature|x-(?:amz|goog)-signature|code|appid|hmac|ticket|otp|k)="
    r'|, ?(?:(?:oauth_)?signature=|response=(?="))"?)(?P<value>[\w%+/=.~-]{16,})'
)
_SCHEME = re.compile(
    r"""(?x)(?:
      authorization(?:\\?["'\]]){0,2}\s{0,3}(?:=>|[:=,])?\s{0,3}(?:\\?["'`\[]){0,2}
      (?:[a-z][a-z\d-]{2,20}\ (?:key=|token="?)?)?
    | bearer,?\ | basic\ (?=[a-z\d+/]{12,}=)
    )(?P<value>[\w+/-][\w.~+/=:|%!@\#*-]{5,})"""
)
_COOKIES = re.compile(
    r"""(?:cookies?(?:\\?["'])?\s{0,3}[:=, ]| -b (?=["']?\w{1,40}=))\s{0,3}(?P<jar>[^\n]{1,4000})"""
)
_COOKIE = re.compile(r"""(?<![\w.-])(?P<name>[\w.-]{1,80})="?(?P<value>[^\s;"'\\`]{6,})""")
_SESSION_NAME = re.compile("sess|sid|auth|token|jwt|login|remember|csrf|xsrf")
_HARMLESS_COOKIE = re.compile("_ga.*|_gid|_fbp|domain|path|expires|samesite|max-age|.*consent.*")


def find(text: str, lowered: str) -> Iterator[Span]:
    if "@" in text:
        yield from _credentials_before_hosts(text)
    for pattern in (_CAPABILITY_URL, _QUERY) if "=" in text or "://" in text else ():
        for match in pattern.finditer(lowered):
            if is_generated(_original(text, match), 12):
                yield match.span("value")
    if "authorization" in lowered or "bearer" in lowered or "basic " in lowered:
        for match in _SCHEME.finditer(lowered):
            value = _original(text, match).rstrip(".:")
            if is_password_like(value) or is_generated(value, 8):
                yield match.start("value"), match.start("value") + len(value)
    for jar in _COOKIES.finditer(lowered):
        for match in _COOKIE.finditer(lowered, *jar.span("jar")):
            if _is_secret_cookie(match["name"], _original(text, match)):
                yield match.span("value")


def _original(text: str, match: re.Match[str]) -> str:
    return text[match.start("value") : match.end("value")]


def _credentials_before_hosts(text: str) -> Iterator[Span]:
    for match in (*_USER_AND_PASSWORD.finditer(text), *_SPACED_PASSWORD.finditer(text)):
        if not is_stand_in(match["value"]) or is_generated(match["value"].strip("(){}[]"), 8):
            yield match.span("value")
    for match in _USER_ALONE.finditer(text):
        if is_generated(match["value"]):
            yield match.span("value")
    for host in _HOST.finditer(text):
        login = _BEFORE_HOST.search(text, max(0, host.start() - 142), host.start())
        if login and not is_stand_in(login["value"]):
            value = login["value"]
            is_address = re.match(r"\W?(?:mailto|sip|npm):", login[0]) or re.search("[:/]", value)
            has_port = len(value) > 7 and _HOST_AND_PORT.match(text, host.start())
            if host["driver"] or (not is_address and (has_port or is_password_like(value))):
                yield login.span("value")


def _is_secret_cookie(name: str, value: str) -> bool:
    if _HARMLESS_COOKIE.fullmatch(name) or is_stand_in(value) or "(" in value:
        return False
    if _SESSION_NAME.search(name):
        return not (value.replace("_", "").replace(".", "").isalpha() and is_wordy(value))
    return is_generated(value)
