"""`prune_messages`, with a word for a token so that the figures can be checked by eye."""

import asyncio
import copy
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxjev_core import PruningPolicy, analyze_history, aprune_messages, prune_messages
from ctxjev_core.errors import OptionError, ScorerError
from tests.histories import (
    FORMATS,
    Reply,
    System,
    Tool,
    anthropic,
    anthropic_split,
    bash,
    calls_in,
    openai_chat,
    openai_responses,
    png,
    words_in,
)
from tests.request_rules import assert_valid
from tests.strategies import scripts

NOTE_WORDS = 14
CALL_WORDS = 3  # Bash {"command": "ls"}
every_format = pytest.mark.parametrize("render", FORMATS)


def words(text):
    return len(text.split())


def run(name, size=100, **options):
    """A call of `size` words in all."""
    return bash("ls", "word " * (size - CALL_WORDS), id=name, **options)


# As Anthropic messages: 0 request, 1-2 a, 3-4 b, 5-6 c, 7 answer, 8 request, 9-10 d.
SCRIPT = [
    "Fix it.",
    Reply(run("a")),
    Reply(run("b", 200)),
    Reply(run("c", 300)),
    Reply("All done."),
    "Now test.",
    Reply(run("d")),
]
TOTAL = 706


def prune(messages, scores=None, default=1, **options):
    """Scores by entry id, with no part for time."""

    def scorer(goal, entries, context):
        return [(scores or {}).get(entry.id.removeprefix("tool:"), default) for entry in entries]

    policy = PruningPolicy(recency_weight=0)
    return prune_messages(messages, scorer=scorer, policy=policy, count_tokens=words, **options)


def kept(result):
    return {reason: ids for reason, ids in asdict(result.kept_drops).items() if ids}


def note(entries, tokens):
    return f"[ctxjev: removed {entries} (~{tokens} tokens). Re-read or re-run what you still need.]"


def test_a_drop_goes_with_both_halves_and_a_note_ends_the_next_user_message():
    messages = anthropic(SCRIPT)

    result = prune(messages, {"a": 0})

    text = {"type": "text", "text": note("1 earlier entry", 100)}
    noted = {"role": "user", "content": [*messages[4]["content"], text]}
    assert result.messages == [messages[0], messages[3], noted, *messages[5:]]
    assert (result.removed, result.saved_tokens) == (("tool:a",), 100 - NOTE_WORDS)
    # The rest from message 1 on, the note, and 3 for each of the 8 messages.
    assert asdict(result.cache) == {
        "first_changed_message": 1,
        "invalidated_tokens": 604 + NOTE_WORDS + 24,
    }


@pytest.mark.parametrize("render", [openai_chat, openai_responses])
def test_with_openai_the_note_ends_the_next_result(render):
    result = prune(render(SCRIPT), {"a": 0})

    assert calls_in(result.messages)["b"].output.endswith("\n\n" + note("1 earlier entry", 100))


def test_the_note_groups_its_digits():
    script = ["Go.", Reply(run("a", 1200), run("b", 34)), *SCRIPT[3:]]

    result = prune(anthropic(script), {"a": 0, "b": 0})

    assert ("user", note("2 earlier entries", "1,234")) in words_in(result.messages)


def test_the_note_is_left_out_when_only_protected_messages_follow():
    result = prune(anthropic(SCRIPT), {"c": 0})

    assert (result.note_omitted, result.saved_tokens) == (True, 300)


def test_the_note_can_be_turned_off():
    result = prune(anthropic(SCRIPT), {"a": 0}, marker=False)

    assert (result.note_omitted, result.saved_tokens) == (False, 100)
    assert "ctxjev" not in str(result.messages)


def test_each_kept_drop_is_listed_under_its_first_reason():
    answer = Tool("AskUserQuestion", {}, "Use Postgres.", id="ask")
    script = ["Fix it.", Reply(answer), "Go on.", *SCRIPT[1:]]

    assert kept(prune(anthropic(script), default=0)) == {
        "first_message": ("msg:0",),
        "latest_turn": ("msg:11", "tool:d"),
        "user_text": ("tool:ask", "msg:3"),
    }
    lifted = prune(anthropic(script), default=0, protect_last_turn=False, keep_user_text=False)
    assert kept(lifted) == {"first_message": ("msg:0",), "last_messages": ("tool:d",)}


@every_format
@pytest.mark.parametrize(("count", "left"), [(0, "cd"), (2, "cd"), (3, "bcd"), (5, "abcd")])
def test_the_last_messages_are_the_same_in_every_format(render, count, left):
    script = ["Go.", Reply(run("a")), Reply(run("b")), Reply(run("c"), run("d"))]

    result = prune(render(script), default=0, protect_last_turn=False, protect_last=count)

    assert "".join(calls_in(result.messages)) == left


def test_what_a_host_says_in_the_users_role_neither_opens_a_turn_nor_hides_the_request():
    host = "<system-reminder>Be good.</system-reminder>"
    script = [host, "Fix it.", Reply(run("a")), "Now test.", Reply(run("b")), host, Reply("Ok.")]

    result = prune(anthropic(script), default=0, keep_user_text=False)

    assert result.removed == ("tool:a",)


@every_format
def test_a_loop_with_one_instruction_is_left_alone_and_told_the_way_forward(render):
    messages = render(SCRIPT[:4])

    result = prune_messages(messages)

    assert (result.messages, result.saved_tokens) == (messages, 0)
    assert "protect_last_turn=False" in result.notices[0]
    assert prune_messages(messages, protect_last_turn=False, target_tokens=0).removed


def test_a_saving_no_larger_than_the_note_changes_nothing():
    messages = anthropic(["Go.", Reply(run("a", NOTE_WORDS)), *SCRIPT[2:]])

    result = prune(messages, {"a": 0})

    assert (result.messages, result.removed, result.held_back) == (messages, (), None)
    assert kept(result) == {"no_net_saving": ("tool:a",)}
    assert result.cache.first_changed_message is None


def test_a_saving_under_the_minimum_is_held_back():
    messages = anthropic(SCRIPT)

    result = prune(messages, {"a": 0}, min_saved_tokens=87)

    assert (result.messages, result.saved_tokens, result.held_back) == (messages, 0, 86)
    assert kept(result) == {"below_min_saved": ("tool:a",)}
    assert prune(messages, {"a": 0}, min_saved_tokens=86).saved_tokens == 86


@pytest.mark.parametrize(
    ("target", "removed"),
    [
        (TOTAL, ""),
        (TOTAL - 1, "b"),
        (TOTAL - 200 + NOTE_WORDS, "b"),
        (TOTAL - 200 + NOTE_WORDS - 1, "ab"),
    ],
)
def test_a_target_removes_the_lowest_score_and_then_the_older_until_the_note_fits(target, removed):
    result = prune(anthropic(SCRIPT), {"a": 0.8, "b": 0.7, "c": 0.8}, target_tokens=target)

    assert result.removed == tuple(f"tool:{name}" for name in removed)
    assert not result.over_budget


def test_a_target_under_what_is_protected_is_reported():
    result = prune(anthropic(SCRIPT), target_tokens=50)

    assert (result.over_budget, list(calls_in(result.messages))) == (True, ["d"])


@every_format
def test_an_excerpt_replaces_a_result_once_and_only_where_it_is_shorter(render):
    scores = {"a": 0.5, "c": 0.5}

    result = prune(render(SCRIPT), scores, summarize="excerpt")

    output = calls_in(result.messages)["c"].output
    assert output.startswith("[shortened by ctxjev from ~297 tokens] Bash(ls): word word")
    assert (result.summarized, result.saved_tokens) == (("tool:c",), 297 - words(output))
    assert not prune(result.messages, scores, summarize="excerpt").summarized
    assert not prune(render(SCRIPT), scores).summarized


def test_a_summarize_function_gets_masked_text_and_no_result_with_an_image():
    secret, seen = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", []
    script = ["Go.", Reply(bash("env", f"key is {secret}"), run("b", image=png())), *SCRIPT[4:]]

    async def summarize(text):
        seen.append(text)
        return "short"

    result = prune(anthropic(script), {"call_0": 0.5, "b": 0.5}, summarize=summarize)

    assert seen == ["key is [REDACTED]"]
    assert calls_in(result.messages)["call_0"].output == "short"


def test_an_empty_summary_is_an_error():
    with pytest.raises(ScorerError, match="must give text"):
        prune(anthropic(SCRIPT), {"a": 0.5}, summarize=lambda text: "")


def test_thinking_after_the_first_edit_goes_where_the_model_binds_it():
    script = [
        "Go.",
        Reply(run("a"), thinking="one two"),
        Reply(run("b")),
        Reply(run("c"), thinking="three four five"),
        *SCRIPT[4:],
    ]

    bound = prune(anthropic(script), {"b": 0}, model="claude-opus-5-5")
    free = prune(anthropic(script), {"b": 0}, model="claude-sonnet-4-5")

    assert (bound.thinking_tokens_removed, free.thinking_tokens_removed) == (3, 0)
    assert "one two" in str(bound.messages)
    assert "three" not in str(bound.messages)


def test_calls_that_share_a_reasoning_item_go_together_or_not_at_all():
    items = openai_responses(["Go.", Reply(run("a"), run("b"), thinking="hmm"), *SCRIPT[3:]])

    assert kept(prune(items, {"a": 0}, thinking="keep")) == {"provider_rule": ("tool:a",)}
    assert prune(items, {"a": 0, "b": 0}, thinking="keep").removed == ("tool:a", "tool:b")


@pytest.mark.parametrize("render", [anthropic, anthropic_split])
def test_the_texts_around_a_system_message_stay(render):
    script = ["Go.", Reply("One."), "Two.", System("Be brief."), Reply("Three.", thinking="hmm")]

    result = prune(render([*script, *SCRIPT[5:]]), default=0, keep_user_text=False, marker=False)

    assert [text for _, text in words_in(result.messages)][1:4] == ["Two.", "Be brief.", "Three."]
    assert len(result.kept_drops.provider_rule) == 2


def test_a_codex_message_that_describes_its_parts_keeps_them_in_step_and_gains_none():
    items = openai_responses(["Go.", Reply(run("a")), "Two.", Reply(run("b")), *SCRIPT[4:]])
    items[3]["content"] *= 2
    items[3]["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": ["x", "y"]}

    result = prune(items, {"a": 0, "msg:3:1": 0}, keep_user_text=False)

    assert result.messages[1]["content"] == items[3]["content"][:1]
    assert result.messages[1]["internal_chat_message_metadata_passthrough"] == {
        "content_item_kinds": ["x"]
    }
    assert "[ctxjev: removed 2" in calls_in(result.messages)["b"].output


def test_a_body_keeps_its_other_fields_and_the_async_twin_agrees():
    body = {"model": "claude-sonnet-4-5", "messages": anthropic(SCRIPT), "max_tokens": 9}

    result = asyncio.run(aprune_messages(body))

    assert result == prune_messages(body)
    assert result.removed == ("tool:a",)
    assert {**result.messages, "messages": body["messages"]} == body


@pytest.mark.parametrize(
    "options", [{"summarize": True}, {"target_tokens": -1}, {"protect_last": 1.5}, {"scorer": "x"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        prune_messages(anthropic(SCRIPT), **options)


options_of_a_pass = st.fixed_dictionaries(
    {
        "thinking": st.sampled_from(["strip", "keep"]),
        "protect_last_turn": st.sampled_from([False, False, True]),
        "protect_last": st.integers(0, 3),
        "keep_user_text": st.booleans(),
        "summarize": st.sampled_from([None, "excerpt"]),
        "target_tokens": st.sampled_from([None, 0, 500]),
    }
)


@every_format
@settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(scripts(), options_of_a_pass, st.randoms(use_true_random=False))
def test_any_prune_is_a_valid_request_and_saves_what_it_says(render, script, options, chance):
    messages = render(script)
    original = copy.deepcopy(messages)

    def scorer(goal, entries, context):
        return [chance.choice([0, 0, 0.5, 1]) for _ in entries]

    result = prune_messages(messages, "goal", scorer=scorer, count_tokens=len, **options)

    assert messages == original
    assert_valid(result.messages, messages, bound_thinking=options["thinking"] == "strip")
    gone = {f"tool:{name}" for name in calls_in(messages).keys() - calls_in(result.messages).keys()}
    assert gone == {name for name in result.removed if name.startswith("tool:")}
    left = analyze_history(result.messages, count_tokens=len).savings.total_tokens
    # With OpenAI, a blank line comes before the note.
    assert left + result.saved_tokens - result.analysis.savings.total_tokens in (0, 2)
