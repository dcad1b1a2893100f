"""How much a compaction leaves, when it folds, and when it gives way to the summary."""

import json
import re

import pytest

from tests.plugin.events import (
    GOAL,
    assistant,
    compaction,
    exchange,
    messages_of,
    reading,
    sent,
    user,
)
from tests.plugin.sources import module, server_log

FIXED = 15_000
ECHO = user("<command-name>/compact</command-name>", "<local-command-stdout>Compacted </local-")


@pytest.fixture
def compact(engine):
    """Gives the answer, and the history that follows it."""

    def run(messages, **fields):
        event = compaction(messages, **fields)
        answer = engine("compact", event)
        return answer, messages_of(sent(event, answer)) if "rows" in answer else messages

    return run


def talking(numbers):
    """Turns of about 4,300 tokens, a fifth of them words."""
    return [
        message
        for n in numbers
        for message in (
            user(f"Please look into part {n} of the billing service for me."),
            *reading([n]),
            assistant(f"Finding {n}. " + "It is as it should be. " * 120),
        )
    ]


def findings(messages):
    return json.dumps(messages).count("Finding ")


@pytest.mark.parametrize("keep", [0.1, 0.2, 0.4])
def test_passages_grow_by_a_share_of_what_is_new_up_to_that_share_of_the_room(compact, keep):
    messages, sizes = [user(GOAL)], []
    options = {"keep": keep, "keep_rounds": 1}
    for start in range(0, 70, 10):
        messages += [*reading(range(start, start + 10)), assistant("Read.")]
        answer, messages = compact(messages, threshold=FIXED + 150_000, options=options)
        sizes.append(answer["tokens_after"] - FIXED)
        messages.append(ECHO)

    assert sizes[0] == pytest.approx(keep * 33_000, rel=0.2)
    assert sizes[2] == pytest.approx(3 * sizes[0], rel=0.15)
    assert sizes[-1] == pytest.approx(keep * 150_000, rel=0.1)


def test_the_room_is_reckoned_in_the_hosts_own_tokens(compact):
    messages = [user(GOAL), *reading(range(30))]

    answer, _ = compact(messages, threshold=FIXED + 100_000, tokens=FIXED + 200_000)

    assert answer["tokens_after"] - FIXED == pytest.approx(0.2 * 100_000 + 3 * 6800, rel=0.1)


def test_the_first_compaction_keeps_every_word_and_the_second_folds(compact):
    window = {"threshold": FIXED + 90_000, "trigger": "auto", "in_terminal": False}

    _, first = compact(talking(range(20)), **window)
    answer, second = compact(first + talking(range(20, 32)), **window)

    assert findings(first) == 20
    assert 3 <= findings(second) < 12
    assert "old texts" in answer["line"]


@pytest.mark.parametrize("fields", [{"options": {"fold": False}}, {"can_recall": False}])
def test_nothing_folds_if_that_is_turned_off_or_nothing_can_be_recalled(compact, fields):
    window = {"threshold": FIXED + 90_000, "trigger": "auto", **fields}

    _, first = compact(talking(range(20)), **window)
    answer, second = compact(first + talking(range(20, 32)), **window)

    assert "rows" in answer
    assert findings(second) == 32


@pytest.mark.parametrize("is_latest", [False, True])
def test_a_pasted_log_brings_no_summary(compact, is_latest):
    paste = [user(f"Explain this:\n{server_log(3000)}"), *reading([50])]
    turns = talking(range(5))
    messages = [*turns, *paste] if is_latest else [*turns[:4], *paste, *turns[4:]]

    answer, after = compact(messages, threshold=90_000 if is_latest else 367_000)

    assert answer["tokens_after"] < 0.75 * answer["tokens_before"]
    assert "ERROR the ledger refused" in json.dumps(after)


@pytest.mark.parametrize("since", [[], [user("Thanks."), assistant("You are welcome.")]])
def test_with_little_new_a_second_command_does_nothing(compact, status, since):
    chat = [user("Well?"), assistant("Yes.")] * 3
    _, first = compact([user(GOAL), *reading(range(20)), assistant("Read."), *chat])

    assert compact([*first, ECHO, *since])[0].keys() == {"skip"}
    assert "This session: 1 compaction," in status()


def test_only_a_context_that_fills_at_once_twice_running_is_left_to_the_summary(compact, status):
    messages, answers = [user(GOAL), *reading(range(20))], []
    for number in range(3):
        messages += exchange(f"large_{number}", module(number, 600))
        answer, messages = compact(messages, trigger="auto", threshold=100_000)
        answers.append("rows" in answer)

    assert answers == [True, True, False]
    assert "filled again" in status()


def test_the_status_gives_each_compaction_the_total_and_what_was_cut(compact, status, engine):
    first, messages = compact([user(GOAL), *reading(range(20))])
    second, _ = compact(messages + reading(range(20, 40)), trigger="auto")
    shown = status()
    saved = sum(each["tokens_before"] - each["tokens_after"] for each in (first, second))
    cut_id, number = re.search(r"Cut .*id (c\d+)\) of Read\(.*_(\d+)\.py\)", shown).groups()

    assert f"This session: 2 compactions, in which ctxjev saved about {saved:,} tokens." in shown
    assert re.search(rf"2\. automatic, .*: {second['tokens_before']:,} to ", shown)
    assert engine("recall", {"id": cut_id})["result"] == module(int(number))
