"""Whatever a planner does within the steps' constraints, the provider accepts the result."""

import copy
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ctxjev_core import _formats, compact_messages
from ctxjev_core._history.steps import Call, Constraint, Rewrite
from tests.histories import all_formats, calls_in, openai_chat, words_in
from tests.request_rules import assert_valid, strict_order_problems
from tests.strategies import scripts, seeded

thinking = st.sampled_from(["strip", "keep"])
choices = st.randoms(use_true_random=False)


def legal_edits(history, random):
    """Removes and rewrites at random, but leaves the last round and what follows it."""
    eagerness = random.choice([0.2, 0.6, 1])
    going_rounds = {n for n in range(history.rounds) if random.random() < eagerness}
    edits = {}
    for step in history.steps:
        if step.round >= history.rounds - 1 or step.constraint is Constraint.FIXED:
            continue
        is_tied = step.constraint is Constraint.WITH_ROUND
        goes = step.round in going_rounds if is_tied else random.random() < eagerness
        if goes and step.constraint < Constraint.STAYS:
            edits[step] = None
        elif isinstance(step, Call) and random.random() < 0.5:
            first = dict(list(step.arguments.items())[:1])
            edits[step] = Rewrite("Shorter.", first if step.arguments_editable else None)
        elif getattr(step, "role", "") == "user" and random.random() < 0.3:
            edits[step] = Rewrite("Fewer words.")
    return edits


def edited(messages, random, **options):
    history = _formats.read(messages, folds=random.random() < 0.5, **options)
    edits = legal_edits(history, random)
    return history, edits, _formats.with_replacements(messages, _formats.write(history, edits))


@all_formats
@seeded(30)
@given(scripts(), thinking, choices)
def test_the_output_is_valid_and_holds_what_the_edits_say(render, script, thinking, random):
    messages = render(script)
    assert_valid(messages)
    snapshot = copy.deepcopy(messages)

    history, edits, sent = edited(messages, random, thinking=thinking, count_tokens=len)

    assert messages == snapshot
    assert_valid(sent, messages, bound_thinking=thinking == "strip")
    left = [(step, edits.get(step)) for step in history.steps if edits.get(step, True)]
    calls = {s.call_id: edit.text if edit else s.output for s, edit in left if isinstance(s, Call)}
    texts = [(step, edit) for step, edit in left if not isinstance(step, Call)]
    words = [(edit or s).text for s, edit in sorted(texts, key=lambda t: t[0].role != "system")]
    assert {name: call.output for name, call in calls_in(sent).items()} == calls
    said = sorted(words_in(sent), key=lambda each: each[0] != "system")  # which may have moved
    assert [text for _, text in said] == [text for text in words if text.strip()]


@seeded(60)
@given(scripts(), choices)
def test_a_model_that_wants_strict_turns_gets_them(script, random):
    messages = openai_chat(script)
    known = set(strict_order_problems(messages))

    *_, sent = edited(messages, random, model="mistral-large-latest", count_tokens=len)

    assert known or not list(strict_order_problems(sent))


@all_formats
@seeded(10)
@given(scripts())
def test_a_stretch_has_the_sizes_and_sides_that_it_has_in_the_whole(render, script):
    messages = render(script)
    whole = _formats.read(messages, count_tokens=len)
    starts = [0, *(whole.message_rounds.index(n + 1) for n in range(whole.rounds)), len(messages)]

    for start, end in pairwise(starts):
        stretch = _formats.read(messages[start:end], count_tokens=len, partial=True)

        assert stretch.message_tokens == whole.message_tokens[start:end]
        assert stretch.message_sides == whole.message_sides[start:end]


@all_formats
@seeded(8)
@given(scripts(), st.sampled_from([0, 0.3]), thinking)
def test_a_compaction_is_valid_and_its_output_is_read_back_alike(render, script, keep, thinking):
    messages = render(script)

    result = compact_messages(messages, keep=keep, thinking=thinking)

    assert_valid(result.messages, messages, bound_thinking=thinking == "strip")
    assert words_in(result.messages) == words_in(messages)
    assert compact_messages(result.messages, keep=1).tokens_before == result.tokens_after
