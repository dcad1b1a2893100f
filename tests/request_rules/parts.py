"""What the rules of several providers share."""

from collections import Counter
from itertools import groupby

THINKING = ("thinking", "redacted_thinking")
MAX_CACHE_MARKERS = 4


def listed(request):
    keys = ("messages", "input", "history", "contents")
    return next(request[k] for k in keys if k in request) if isinstance(request, dict) else request


def blocks(holder, key="content"):
    content = holder.get(key) or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def of_type(content, *kinds):
    return [block for block in content if block["type"] in kinds]


def turns_of(messages):
    """The API merges neighbouring messages of one role."""
    by_role = groupby(messages, lambda message: message["role"])
    return [(role, [b for message in run for b in blocks(message)]) for role, run in by_role]


def repeated(ids):
    return (f"the id {name} is used twice" for name, uses in Counter(ids).items() if uses > 1)
