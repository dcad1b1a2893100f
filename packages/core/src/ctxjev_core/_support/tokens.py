"""Token counts: tiktoken's o200k where it is installed, an estimate where it is not."""

from __future__ import annotations

import binascii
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


def estimate_tokens(text: str) -> int:
    """The size of `text` in o200k tokens, which only approximates other vendors' counts."""
    return _default_counter()(text)


@cache
def _default_counter() -> CountTokens:
    try:
        import tiktoken
    except ImportError:  # the plugins' zipapp cannot carry a native extension
        return estimate
    # Built from the bundled file, because `tiktoken.get_encoding` downloads it.
    pieces = (Path(__file__).parents[1] / "data/o200k_base.tiktoken").read_bytes().split()[::2]
    ranks = dict(zip(map(binascii.a2b_base64, pieces), range(len(pieces))))
    encode = tiktoken.Encoding(
        "o200k_base", pat_str=_O200K_PATTERN, mergeable_ranks=ranks, special_tokens={}
    ).encode_ordinary

    def count(text: str) -> int:
        if len(text) <= _SLICE_CHARS:
            return len(encode(text))
        starts = range(0, len(text), _SLICE_CHARS)
        return sum(len(encode(text[start : start + _SLICE_CHARS])) for start in starts)

    return count
