"""A loop is as good at its fiftieth compaction as at its second. benchmarks/endless.py goes on."""

import json

import pytest

from ctxjev_core import Compactor
from tests.compact.excerpts import quick_count
from tests.compactor.endless import (
    FIRST,
    RULE,
    chatting,
    narrated,
    prompted,
    requests_through,
    silent,
    thoughtful,
    unreachable,
)
from tests.compactor.loops import InMemory
from tests.histories import anthropic, gemini, openai_chat, openai_responses
from tests.request_rules import assert_valid

TRIGGER = 4000


@pytest.mark.parametrize(
    ("kind", "render"),
    [
        (silent, openai_chat),
        (narrated, anthropic),
        (thoughtful, anthropic),
        (prompted, openai_responses),
        (prompted, gemini),
        (chatting, openai_chat),
    ],
)
def test_requests_stay_small_and_all_that_went_can_be_reached(kind, render):
    reports = []
    compactor = Compactor(
        trigger_tokens=TRIGGER,
        archive=InMemory(),
        count_tokens=quick_count,
        on_compaction=reports.append,
    )

    *_, (sent, marks) = requests_through(compactor, kind, render, 500)

    assert 10 < len(reports) < 60
    assert all(report.applied and report.tokens_after < TRIGGER * 0.4 for report in reports)
    assert_valid(sent)
    assert FIRST in json.dumps(sent)
    assert RULE in json.dumps(sent)
    assert not unreachable(compactor.archive, sent, marks)
