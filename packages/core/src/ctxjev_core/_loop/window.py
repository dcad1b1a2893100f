"""From a model's window, in its own tokens, to a trigger in ctxjev's."""

from __future__ import annotations

import re

# The rest of the window is for the reply, and for the error of these ratios.
_USABLE_SHARE = 0.8
# How many of a model's tokens one of o200k's can take. An unnamed model may be the worst.
_WORST_RATIO = 2.0
_RATIOS = (
    (re.compile(r"claude-(?:3|[a-z]+-4(?:[-.][0-6]\b|-[0-9]{8}|$)|4[-.][0-6]\b)"), 1.5),
    (re.compile(r"gpt-|codex|(?:^|/)o[134]\b|deepseek"), 1.1),
    (re.compile(r"gemini|gemma|kimi|qwen|glm|llama|mistral|grok"), 1.4),
)


def trigger_for(window: int, model: str, *, counts_exactly: bool) -> int:
    """`counts_exactly` says that the caller's own counter is in use."""
    ratio = next((ratio for name, ratio in _RATIOS if name.search(model.lower())), _WORST_RATIO)
    return max(int(window * _USABLE_SHARE / (1 if counts_exactly else ratio)), 1)
