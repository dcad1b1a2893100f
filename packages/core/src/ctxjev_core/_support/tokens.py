"""Token counts: tiktoken's o200k where it is installed, an estimate where it is not."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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
# In characters. A new thread takes about as long to warm up as it does to count the first.
_WORTH_A_THREAD, _WORTH_HANDING_OVER = 100_000, 1500


def estimate_tokens(text: str) -> int:
    """The size of `text` in o200k tokens, which only approximates other vendors' counts."""
    return _counter()(text)


@contextmanager
def counting_ahead(cached_count: CountTokens, texts: Iterable[str]) -> Iterator[None]:
    """Meanwhile, a second thread counts the longest texts, since tiktoken releases the GIL."""
    # A text with no space near its start is an image or a signature, which is not counted.
    long = (text for text in texts if len(text) > _WORTH_HANDING_OVER and " " in text[:200])
    waiting = sorted(long, key=len)
    if sum(map(len, waiting)) < _WORTH_A_THREAD or _counter() is estimate:
        yield
        return
    is_done = threading.Event()

    def count_longest() -> None:
        while waiting and not is_done.is_set():
            cached_count(waiting.pop())

    helper = threading.Thread(target=count_longest, name="ctxjev-count")
    helper.start()
    try:
        yield
    finally:
        is_done.set()
        helper.join()


def _counter() -> CountTokens:
    with _BUILDING:  # or threads that arrive together would each build the vocabulary
        return _default_counter()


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
