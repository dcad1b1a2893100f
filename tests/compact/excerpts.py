"""What is left of one result after each of several compactions, for the tests of rule 6."""

import os
import random
import re

import pytest

from ctxjev_core import compact_messages
from tests.histories import Reply, anthropic, calls_in
from tests.invariants import split

SCORERS = ("reuse", "recency", "local")
GAP = re.compile(r"\[(?:…|(?:… )?line \d+|… (\d+) (?:row|record)s?)\]")

every_scorer = pytest.mark.parametrize("scorer", SCORERS)


def seeds(count):
    """The same each time. Set EXAMPLES to search for longer."""
    return [random.Random(seed) for seed in range(int(os.environ.get("EXAMPLES") or count))]


def quick_count(text):
    return len(text) // 4


def passes(tool, *later, request="Look into it.", scorer="reuse", keeps=(0.6, 0.6, 0.5)):
    """The call's whole result after each pass, with that pass's own result."""
    messages = anthropic([request, Reply("Looking.", tool), *map(Reply, later), Reply("Done.")])
    for keep in keeps:
        result = compact_messages(messages, keep=keep, scorer=scorer, count_tokens=quick_count)
        messages = result.messages
        yield calls_in(messages)["call_0"].output, result


def excerpts(tool, *later, **options):
    """Each different excerpt that the passes leave. There is at least one."""
    parts = (split(output) for output, _ in passes(tool, *later, **options))
    found = list(dict.fromkeys(body for note, body in parts if note and body))
    assert found, "nothing was excerpted"
    return found


def nearest_above(pattern, text, offset):
    """What the last match before `offset` captures."""
    return ([None, *re.findall(pattern, text[:offset])])[-1]


def assert_gaps_count_rightly(excerpt, name, total, inner="(?!)"):
    """Returns how many marks gave a count.

    `name` captures the number of a row, from 0. `inner` follows the marks that are within a row.
    """
    counted = [mark for mark in GAP.finditer(excerpt) if mark[1]]
    counted = [mark for mark in counted if not re.match(inner, excerpt[mark.end() :])]
    for mark in counted:
        before = nearest_above(name, excerpt, mark.start())
        after = re.search(name, excerpt[mark.end() :])
        between = (int(after[1]) if after else total) - (int(before) if before else -1) - 1
        assert int(mark[1]) == between, excerpt
    return len(counted)
