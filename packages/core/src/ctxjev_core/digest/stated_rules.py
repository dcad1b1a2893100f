"""The sentences in which the user stated rules, apart from the requests around them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ctxjev_core._support.masking import redact_secrets
from ctxjev_core._understand.speech import RULE

_FENCED = re.compile(r"^\s*```.*?^\s*```", re.DOTALL | re.MULTILINE)
# A sentence that ends in a colon takes the list below it.
_SENTENCE = re.compile(
    r"\S.*?(?:[.!?]+(?=\s|$)|[。！？]|:(?:\n+[ \t]*(?:[-*•]|[0-9]+[.)]) .*)+|$)", re.MULTILINE
)
# The same words, where they report or ask something.
_REPORT = re.compile(
    r"do(?: not|n['’]t) (?:need|know|think|understand|see|seem|have|pass|work|exist|match|worry)\b"
    r"|\b(?:I|it)(?: have|['’]ve)? never|(?:error|exception|warning):|^(?:can|could) we\b|\?$",
    re.IGNORECASE,
)
_PASTE_CHARS = 4000
_LONGEST_RULE_CHARS = 800


def stated_rules(prompts: Sequence[str], earlier: Sequence[str], max_chars: int) -> list[str]:
    """As many as fit, masked and in order: the first prompt's for certain, and then the newest.

    `earlier` are the rules of prompts that an earlier summary replaced. They count as the first's.
    """
    first = list(earlier) or [rule for p in prompts[:1] for rule in _rules_in(p, is_first=True)]
    later = [rule for p in prompts[0 if earlier else 1 :] for rule in _rules_in(p, is_first=False)]
    # Neither the first nor the latest may crowd the others out.
    chosen: set[str] = set()
    room = max_chars
    for rules, spare in ((first, max_chars // 3), (later[::-1], 0), (first, 0)):
        for rule in rules:
            if rule not in chosen and len(rule) <= room - spare:
                chosen.add(rule)
                room -= len(rule)
    return [rule for rule in dict.fromkeys([*first, *later]) if rule in chosen]


def _rules_in(prompt: str, *, is_first: bool) -> Iterator[str]:
    if not RULE.search(prompt):
        return
    lines = redact_secrets(_FENCED.sub("", prompt)).strip().split("\n")
    if len(prompt) > _PASTE_CHARS and not is_first:  # people speak before or after what they paste
        del lines[2:-2]
    for sentence in _SENTENCE.findall("\n".join(lines)):
        is_short = len(sentence) <= _LONGEST_RULE_CHARS
        if is_short and RULE.search(sentence) and not _REPORT.search(sentence):
            yield sentence
