"""Properties of `compact_messages` on generated histories, in every format."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxjev_core import compact_messages
from tests.histories import Reply, calls_in, every_format, lines, read, session
from tests.invariants import changed_though_kept, checked, note_ids, violations
from tests.request_rules import assert_valid
from tests.strategies import scripts

# Set EXAMPLES to search for longer, and at random.
EXAMPLES = os.environ.get("EXAMPLES")
seeded = settings(
    max_examples=int(EXAMPLES or 20),
    derandomize=not EXAMPLES,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
pytestmark = every_format

shares = st.sampled_from([0, 0.1, 0.3, 0.6, 0.9])
settings_of_a_pass = st.fixed_dictionaries(
    {
        "scorer": st.sampled_from(["reuse", "recency", "local"]),
        "thinking": st.sampled_from(["strip", "keep"]),
        "keep_rounds": st.sampled_from([1, 0, 2]),
        "recallable": st.booleans(),
    }
)


@seeded
@given(scripts(), shares, settings_of_a_pass)
def test_one_pass_is_valid_and_loses_nothing(render, script, keep, options):
    messages = render(script)
    assert_valid(messages)
    snapshot = json.dumps(messages)

    result = compact_messages(messages, keep=keep, **options)

    assert json.dumps(messages) == snapshot
    bound = options["thinking"] == "strip"
    assert not list(violations(messages, result.messages, result.recall, bound_thinking=bound))
    actions = [decision.action for decision in result.decisions if decision.role == "tool"]
    assert not list(changed_though_kept(messages, result.messages, actions))
    assert result.over_budget == (result.tokens_after > result.target_tokens)
    assert result.tokens_after <= result.tokens_before


@seeded
@given(scripts(), shares, settings_of_a_pass)
def test_a_second_pass_to_the_same_target_changes_nothing(render, script, keep, options):
    target = compact_messages(render(script), keep=keep, **options).target_tokens
    first = compact_messages(render(script), target_tokens=target, **options)

    second = compact_messages(first.messages, target_tokens=target, **options)

    assert second.messages == first.messages
    assert second.tokens_before == first.tokens_after


@seeded
@given(scripts(), st.lists(shares, min_size=2, max_size=3), settings_of_a_pass)
def test_tighter_passes_keep_the_ids_and_lose_nothing(render, script, keeps, options):
    original = messages = render(script)
    cuts, ids = {}, {}
    for keep in keeps:
        result = compact_messages(messages, keep=keep, **options)
        messages = result.messages
        cuts |= {cut_id: result.recall(cut_id) for cut_id in result.cuts}

        bound = options["thinking"] == "strip"
        assert not list(violations(original, messages, cuts.__getitem__, bound_thinking=bound))
        for name, call in calls_in(messages).items():
            own = {cut_id for cut_id in note_ids(call) if f"list {cut_id}" not in call.output}
            assert own >= ids.get(name, set())
            ids[name] = own & cuts.keys()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Fix the build.", "Fix it.", "words"),
        ("a_item_", "a_thing_", "verbatim"),
        ("a_item_", "[ctxjev: ok] a_item_", "note"),
        ("cut output c", "cut output d", "lost"),
        ("a.py", "a.py…", "arguments"),
    ],
)
def test_the_checks_above_can_fail(render, old, new, fault):
    messages = render(session(Reply(read("a.py", lines("a"))), later=0))
    result = checked(messages, keep=0.5, scorer="recency")

    tampered = json.loads(json.dumps(result.messages).replace(old, new))

    assert any(found.startswith(fault) for found in violations(messages, tampered, result.recall))
