"""The words that the `local` scorer compares: stemmed, and in pairs of characters for CJK."""

from __future__ import annotations

import re

from ctxjev_core._support.text import unescaped

_HAN = (
    "\u2e80-\u2fd5\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufad9"
    "\U00020000-\U000323af"
)
_KATAKANA = "\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u32d0-\u32fe\u3300-\u3357\uff66-\uff9d"
_HANGUL = "\u1100-\u11ff\u3131-\u318e\ua960-\ua97c\uac00-\ud7fb\uffa0-\uffdc"
_HIRAGANA = "\u3041-\u3096\u309d-\u309f"

# Compiled on first use, through re's cache: these classes would add milliseconds to every import.
_UNSPACED_RUN = f"[{_HAN}{_KATAKANA}{_HANGUL}]+"
_UNSPACED_OR_HIRAGANA = f"[{_HAN}{_KATAKANA}{_HANGUL}{_HIRAGANA}]+"
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]{3,}")

_STOP_WORDS = frozenset(
    """
    all also and any are but can could fix for from get had has have how into its just let make
    not onto our please should some sure than that the then there this use using was were what
    when where which why will with would you your
    """.split()  # noqa: SIM905
)


def terms(text: str) -> set[str]:
    """Return the distinct terms of `text`."""
    found: set[str] = set()
    text = unescaped(text)
    if not text.isascii():
        for run in re.findall(_UNSPACED_RUN, text):
            found.update(run[i : i + 2] for i in range(len(run) - 1))
        # Hiragana is mostly particles and endings, which any two Japanese texts share.
        text = re.sub(_UNSPACED_OR_HIRAGANA, " ", text)
    words = set(_WORD.findall(_CAMEL_HUMP.sub(" ", text).lower()))
    found.update(map(_stem, words - _STOP_WORDS))
    return found


def overlap(goal_terms: set[str], content: str) -> float:
    """Return the share of `goal_terms` that occur in `content`, or 0 if there are none."""
    return len(goal_terms & terms(content)) / len(goal_terms) if goal_terms else 0.0


def local_relevance(goal: str, content: str) -> float:
    """Return the share of the goal's distinct terms that occur in `content`, from 0 to 1."""
    return overlap(terms(goal), content)


def _stem(word: str) -> str:
    if len(word) > 5 and word.endswith("ing"):
        word = word[:-3]
    elif len(word) > 4 and word.endswith(("ed", "sses", "shes", "ches", "xes", "zes")):
        word = word[:-2]
    elif len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    return word[:-1] if len(word) > 4 and word.endswith("e") else word
