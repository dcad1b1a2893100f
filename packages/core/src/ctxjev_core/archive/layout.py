"""The names and contents of an archive's files: a stored format.

ID.txt, ID.png              a cut, exactly
KIND/KEY.ctxjev             a record: the SHA-256 of its text, a newline, and the text
summaries/ID.txt            a summary of release 0.1, which has no check
namespaces/NAME/...         all of these again
"""

from __future__ import annotations

import hashlib
import re

from ctxjev_core._history.cuts import CUT_ID, IMAGE_SUFFIXES, TEXT_SUFFIX, encoded
from ctxjev_core.errors import OptionError

SUFFIXES = (TEXT_SUFFIX, *IMAGE_SUFFIXES.values())

_CUT = rf"{CUT_ID.pattern}(?:{'|'.join(map(re.escape, SUFFIXES))})"
_SEGMENT = "[a-z0-9_=-]+"
_RECORD = rf"{_SEGMENT}/{_SEGMENT}\.ctxjev"
_DRAFT = r"\.ctxjev-[0-9a-f]{16}\.tmp"  # what a killed process left
CUT_FILE = re.compile(f"{_CUT}|{_DRAFT}")
OWN_FILE = re.compile(
    f"(?:namespaces/{_SEGMENT}/)*(?:(?:summaries/)?(?:{_CUT}|{_DRAFT})|{_RECORD})"
)
"""Only these are ever counted or deleted, since a folder can hold other programs' files too."""
_PLAIN = re.compile("[a-z0-9_-]{1,100}")


def namespace_prefix(namespace: str) -> str:
    return f"namespaces/{_segment('namespace', namespace)}/"


def record_name(kind: str, key: str) -> str:
    return f"{_segment('kind', kind)}/{_segment('key', key)}.ctxjev"


def unchecked_record_name(kind: str, key: str) -> str:
    """Where release 0.1 kept the record, or "" if it had none of that kind."""
    return f"{kind}/{key}.txt" if kind == "summaries" and CUT_ID.fullmatch(key) else ""


def _segment(role: str, name: str) -> str:
    """Any other name is hashed: it could leave the folder, or be another's in a different case."""
    if not isinstance(name, str) or not name:
        raise OptionError(f"a {role} must be some text, not {name!r:.60}")
    return name if _PLAIN.fullmatch(name) else f"={hashlib.sha256(encoded(name)).hexdigest()[:32]}"


def sealed(text: str) -> bytes:
    data = encoded(text)
    return hashlib.sha256(data).hexdigest().encode() + b"\n" + data


def unsealed(data: bytes) -> str | None:
    text = decoded(data.partition(b"\n")[2])
    return text if text and sealed(text) == data else None


def unchecked(data: bytes) -> str | None:
    """A power cut leaves a file empty, or full of zeros."""
    text = decoded(data)
    return text if text and text.strip() and "\0" not in text else None


def decoded(data: bytes) -> str | None:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return None
