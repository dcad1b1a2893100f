"""Rules 5 and 6: the budget is met and used, and rounds compose."""

import asyncio
import hashlib

import pytest

from ctxjev_core import acompact_messages, compact_messages, estimate_tokens
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    calls_in,
    every_format,
    lines,
    openai_responses,
    png,
    read,
    session,
    words_in,
)
from tests.invariants import checked, note_ids, violations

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


def grown(messages, render, step):
    """The history after another request and its work, with call ids of their own."""
    tools = [
        read(f"s{step}_{n}.py", lines(f"s{step}_{n}", 25), id=f"c{step}_{n}") for n in range(4)
    ]
    return messages + render([f"Step {step}.", *map(Reply, tools), Reply("Done.")])


@every_format
def test_a_standing_rule_survives_three_compactions(render):
    messages = render([*session(later=2), "Never touch migrations/.", Reply("Understood.")])

    for step in range(3):
        before = grown(messages, render, step)
        messages = compact_messages(before, keep=0).messages
        assert messages != before

    assert ("user", "Never touch migrations/.") in words_in(messages)


@every_format
def test_a_target_that_cannot_be_met_is_reported_and_not_chased(render):
    first = checked(render(session(lines("specification", 200))), target_tokens=1000)

    second = compact_messages(first.messages, target_tokens=1000)

    assert first.over_budget
    assert second.over_budget
    assert not second.replacements


@pytest.mark.parametrize("render", [anthropic, openai_responses])
def test_the_floor_does_not_swallow_the_budget_in_forty_rounds(render, tmp_path):
    original, messages = [], []
    for step in range(40):
        original = grown(original, render, step)
        result = compact_messages(
            grown(messages, render, step), target_tokens=3000, archive=tmp_path
        )
        messages = result.messages
        assert not result.over_budget

    assert not compact_messages(messages, target_tokens=3000).replacements
    assert not list(violations(original, messages, Archive(tmp_path).recall))


@pytest.mark.parametrize(
    ("text", "least"),
    [
        ("".join(chr(0x4E00 + n * 7) for n in range(1000)), 1000),
        ("\n".join(hashlib.sha1(bytes([n])).hexdigest() for n in range(100)), 2000),
        ("\n".join(f"-rw-r--r-- 1 root root {n * 977} Jan {n} 09:41 f{n}" for n in range(30)), 600),
    ],
    ids=["han", "hashes", "listing"],
)
def test_dense_text_is_not_counted_as_four_characters_a_token(text, least):
    assert estimate_tokens(text) >= least > 1.5 * len(text) / 4
