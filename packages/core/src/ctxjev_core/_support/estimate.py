"""Estimate o200k tokens without tiktoken, which cannot be loaded from a zipapp.

Tokens end where the kind of character changes, so each pair of neighbouring bytes has a price that
depends on their two classes. Every step runs in C over the whole text.
"""

from __future__ import annotations

import re
import zlib

# At most sixteen, so that a pair of classes fits in one byte.
_CLASSES = (
    b"\n\r\t",  # Also the start of the text, and any byte not listed below.
    b" ",
    b"0123456789",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    b"aeiou",
    b"lnrst",
    b"bcdfghmp",
    b"jkqvwxyz",
    b"#*-./=_",  # These join the next word, and draw lines.
    b"!\"$%&'()+,:;<>?@[\\]^`{|}~",
    bytes(range(0x80, 0xC0)),  # The later bytes of a character.
    bytes(range(0xC0, 0xE2)),  # Accented Latin, Greek, Cyrillic, Arabic, Indic, Thai.
    b"\xe2\xee\xef",  # Symbols and full-width forms.
    b"\xe3\xea\xeb\xec\xed",  # Kana and Hangul.
    bytes(range(0xE4, 0xEA)),  # Han.
    bytes(range(0xF0, 0x100)),  # Emoji.
)
_CLASS_OF = bytes(
    next((number for number, members in enumerate(_CLASSES) if byte in members), 0)
    for byte in range(256)
)

PRICE_OF_A_TOKEN = 64
# A row for each class of the earlier byte, from `python -m benchmarks.estimator_fit`.
_PRICES = bytes.fromhex(
    """
    04 2b 19 1d 1e 09 2a 18 36 29 40 33 87 29 2f 20
    4a 01 60 02 0e 11 13 15 42 22 40 1e 41 23 73 29
    2a 21 0c 5a 4d 80 56 66 54 3c 40 39 74 2c c1 40
    9b 28 79 0e 1e 22 26 32 3b 4f 40 bd 38 75 00 40
    7f 24 32 15 04 04 03 03 38 3c 40 48 56 87 72 3b
    51 2a 45 1a 00 06 03 0b 2a 1f 40 83 5e 21 70 36
    4d 1b 32 1e 00 0b 10 0a 32 3d 40 9e 06 04 32 40
    54 26 8e 1a 00 09 0a 46 3c 32 40 71 2a 75 37 40
    19 0b 1b 00 24 19 2e 2c 01 2c 40 da c0 8f 3e 39
    1e 2d 2c 12 2a 2f 29 32 1b 11 40 5b 88 59 00 38
    1a 0a 31 00 00 31 28 5d 16 00 00 00 04 0a 29 29
    40 40 40 40 40 40 40 40 40 40 0c 40 40 40 40 40
    40 40 40 40 40 40 40 40 40 40 00 40 40 40 40 40
    40 40 40 40 40 40 40 40 40 40 1d 40 40 40 40 40
    40 40 40 40 40 40 40 40 40 40 0f 40 40 40 40 40
    40 40 40 40 40 40 40 40 40 40 47 40 40 40 40 40
    """
)

# The low half of an Adler-32 is the sum of the bytes, provided that it stays under 65,521.
_SUM_BLOCK = 256

# A letter that repeats, as in padding, costs far less than the same pair does in a word.
_LETTER_RUN = re.compile(rb"([A-Za-z])\1{63,}")
_SAMPLED_LETTER_RUN = re.compile(rb"([A-Za-z])\1\1\1")
_REPEATS_PER_TOKEN = 8


def estimate(text: str) -> int:
    """Return about how many o200k tokens `text` holds."""
    data = text.encode("utf-8", "surrogatepass")
    size = len(data)
    if _SAMPLED_LETTER_RUN.search(data[::16]):
        data = _LETTER_RUN.sub(rb"\1", data)
    prices = class_pairs(data).translate(_PRICES)
    price = sum(
        zlib.adler32(prices[start : start + _SUM_BLOCK], 0) & 0xFFFF
        for start in range(0, len(prices), _SUM_BLOCK)
    )
    tokens = round(price / PRICE_OF_A_TOKEN) + (size - len(data)) // _REPEATS_PER_TOKEN
    return max(tokens, 1) if text else 0


def class_pairs(data: bytes) -> bytes:
    """For each byte: sixteen times the class of the byte before it, plus its own class."""
    classes = int.from_bytes(data.translate(_CLASS_OF), "big")
    return (classes | classes >> 4).to_bytes(len(data), "big")
