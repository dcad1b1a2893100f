"""Everything that ctxjev raises on purpose, and the one provider error that it can mend."""

from __future__ import annotations

import re

_TOO_LONG = (
    r"(?:prompt|input|request|conversation|messages?) (?:is |are )?too (?:long|large)"
    r"|too large for model|request_too_large|too many total text bytes|input tokens exceeded"
    r"|(?:exceed|longer than|larger than)[^\n]{0,60}?(?:context|token limit|model maximum)"
    r"|exceeds the (?:max_model_len|maximum number of tokens)|maximum (?:context|prompt) length"
    r"|context[ _]?(?:length|window|size)[ _]?(?:exceeded|overflow)"
)


class CtxjevError(Exception):
    """The base of ctxjev's errors. The message is one line that names the cause."""


class FormatError(CtxjevError, ValueError):
    """The input is not a history that ctxjev can read."""


class OptionError(CtxjevError, ValueError):
    """An option is out of range, or does not fit the others."""


class ScorerError(CtxjevError):
    """A scorer failed, or gave something other than one score from 0 to 1 per entry."""


class RecallError(CtxjevError, LookupError):
    """There is no cut with that id."""


class StorageError(CtxjevError):
    """A file could not be read or written."""


def describe(error: Exception) -> str:
    """Any error in one line. Another library's is given with its type."""
    is_ours = isinstance(error, CtxjevError)
    return " ".join((str(error) if is_ours else f"{type(error).__name__}: {error}").split())


def is_too_long(status: int | None, text: str) -> bool:
    """Whether a provider's error says that the request does not fit the model's window.

    `status` is the HTTP status, or `None` where there is none, as for an error inside a stream.
    A rate limit can be worded much like this error, so the status counts.
    """
    if status == 413:
        return True
    return status in (None, 400, 422) and bool(re.search(_TOO_LONG, text, re.IGNORECASE))
