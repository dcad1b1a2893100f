"""Rules 5 and 6: the budget is met and used, and rounds compose."""

import asyncio

import pytest

from ctxjev_core import acompact_messages, compact_messages
from ctxjev_core.errors import OptionError
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    calls_in,
    every_format,
    lines,
    png,
    read,
    session,
)
from tests.invariants import checked, note_ids

PASSAGE_TOKENS = 300


@every_format
@pytest.mark.parametrize("scorer", ["reuse", "recency", "local"])
@pytest.mark.parametrize("target", [2000, 6000])
def test_the_budget_is_met_and_used(render, scorer, target):
    result = checked(render(session()), target_tokens=target, scorer=scorer)

    assert target - PASSAGE_TOKENS <= result.tokens_after <= target
    assert not result.over_budget


def test_keep_is_a_share_of_the_older_tool_traffic():
    result = checked(anthropic(session(lines("speech", 300))), keep=0.25)

    traffic = sum(d.tokens_before for d in result.decisions if d.role == "tool")
    assert result.target_tokens == result.tokens_before - traffic + traffic // 4


@pytest.mark.parametrize(
    "options", [{"keep": 1}, {"target_tokens": 10**6}, {"min_reduction": 0.95}]
)
def test_nothing_changes_when_there_is_no_need_or_too_little_to_gain(options):
    messages = anthropic(session())

    result = compact_messages(messages, **options)

    assert result.messages == messages
    assert not result.cuts
    assert result.cache.first_changed_message is None
    assert {decision.action for decision in result.decisions} == {"keep"}


def test_the_budget_is_in_the_units_of_the_callers_counter():
    result = checked(anthropic(session()), target_tokens=9000, count_tokens=len)

    characters = sum(len(call.output) for call in calls_in(result.messages).values())
    assert 7000 < characters < result.tokens_after <= 9000


@every_format
@pytest.mark.parametrize(("size", "tokens"), [((280, 280), 100), ((4000, 4000), 4784)])
def test_an_image_counts_by_its_pixels(render, size, tokens):
    def total(**options):
        return compact_messages(render(["Go.", Reply(read("a", "x", **options))])).tokens_before

    assert total(image=png(*size)) - total() == pytest.approx(tokens, abs=1)


@pytest.mark.parametrize(
    "options",
    [
        {"keep": 0.2, "target_tokens": 100},
        {"keep": 20},
        {"keep": float("nan")},
        {"target_tokens": -1},
        {"target_tokens": "5000"},
        {"keep_rounds": 1.5},
        {"scorer": "best"},
        {"thinking": "drop"},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(OptionError):
        compact_messages(anthropic(session()), **options)


@every_format
def test_a_tighter_pass_shrinks_an_excerpt_under_the_same_id(render):
    original = lines("a", 400)
    first = checked(render(["Go.", Reply(read("a.py", original)), Reply("Done.")]), keep=0.5)

    second = compact_messages(first.messages, keep=0.5)

    loose, tight = (calls_in(result.messages)["call_0"] for result in (first, second))
    assert len(tight.output) < 0.6 * len(loose.output)
    assert tight.output.count("[ctxjev") == 1
    assert [first.recall(cut_id) for cut_id in note_ids(tight)] == [original]


def test_a_patch_at_the_floor_is_not_cut_again():
    body = "\n".join(f"+{row}" for row in ["see b.py", *lines("added").split("\n")])
    patch = f"*** Begin Patch\n*** Add File: a.py\n{body}\n*** Delete File: b.py\n*** End Patch"
    first = checked(anthropic(session(Reply(Tool("apply_patch", patch, "Done")))), target_tokens=0)

    assert not compact_messages(first.messages, target_tokens=0).replacements


def test_the_async_twin_gives_the_same_result():
    messages = anthropic(session())

    assert asyncio.run(acompact_messages(messages)) == checked(messages)
