"""Token counts: tiktoken's o200k where it is installed, an estimate where it is not."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ctxjev_core._support.estimate import estimate

CountTokens = Callable[[str], int]

# tiktoken overflows its stack on long runs of white space, and is slow on any very long word.
_SLICE_CHARS = 20_000
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_O200K_PIECES = (
    f"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}",
    f"{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}",
    r"\p{N}{1,3}",
    r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
    r"\s*[\r\n]+",
)
# Grouped apart from the look-ahead, these take one search and not five, for the same tokens.
_O200K_PATTERN = rf"(?:{'|'.join(_O200K_PIECES)})|\s+(?!\S)|\s+"
# Tokens are stored as they are, which loads a fifth faster than tiktoken's base64 lines.
_BETWEEN_TOKENS = b"\xfe\xff"
_ENCODER_BYTES = 48 << 20
_BUILDING = threading.Lock()


def estimate_tokens(text: str) -> int:
    """The size of `text` in o200k tokens, which only approximates other vendors' counts."""
    with _BUILDING:  # or threads that arrive together would each build the vocabulary
        count = _default_counter()
    return count(text)


@cache
def _default_counter() -> CountTokens:
    try:
        import tiktoken
    except ImportError:  # the plugins' zipapp cannot carry a native extension
        return estimate
    # Built from the bundled file, because `tiktoken.get_encoding` downloads it.
    tokens = (Path(__file__).parents[1] / "data/o200k_base.bin").read_bytes().split(_BETWEEN_TOKENS)
    ranks = dict(zip(tokens, range(len(tokens))))
    bytes(_ENCODER_BYTES)  # raises MemoryError, where tiktoken would abort the process
    encode = tiktoken.Encoding(
        "o200k_base", pat_str=_O200K_PATTERN, mergeable_ranks=ranks, special_tokens={}
    ).encode_ordinary

    def count(text: str) -> int:
        if len(text) <= _SLICE_CHARS:
            return len(encode(text))
        starts = range(0, len(text), _SLICE_CHARS)
        return sum(len(encode(text[start : start + _SLICE_CHARS])) for start in starts)

    return count
