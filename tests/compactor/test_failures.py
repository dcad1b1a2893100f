"""A failure of the archive or of a callback is reported, and the request still goes out valid."""

import asyncio
import json

import pytest

from ctxjev_core import Compactor
from ctxjev_core.errors import StorageError
from ctxjev_core.types import Scorer
from tests.compact.excerpts import quick_count
from tests.compactor.endless import narrated, requests_through, unreachable
from tests.compactor.loops import TRIGGER, InMemory, requests_of, talk, work
from tests.compactor.test_room import compactor_of, size_of
from tests.histories import Reply, anthropic, filler, words_in
from tests.invariants import lost_by
from tests.request_rules import assert_valid


def fails(*_):
    raise TimeoutError("no answer")


async def fails_later(*_):
    await asyncio.sleep(0)
    fails()


class Broken(Scorer):
    name = "broken"
    score = fails


def applied(compactor, messages, is_async):
    return asyncio.run(compactor.aapply(messages)) if is_async else compactor.apply(messages)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize(
    ("party", "broken"),
    [
        *(
            (party, f)
            for party in ("scorer", "summarize", "on_compaction")
            for f in (fails, fails_later)
        ),
        ("scorer", Broken()),
        ("scorer", lambda *_: "not scores"),
        ("summarize", lambda _: None),
    ],
)
def test_a_callback_that_fails_is_done_without(party, broken, is_async, caplog):
    messages, reports = anthropic(talk(26)), []
    compactor = compactor_of(**{"on_compaction": reports.append, party: broken})

    sent = applied(compactor, messages, is_async)

    assert sent == compactor_of().apply(messages) != messages
    assert f"{party} failed: " in caplog.text
    assert all(party in report.errors[0] for report in reports)


def test_an_archive_that_cannot_be_written_fails_at_construction():
    store = InMemory()
    store.is_down = True

    with pytest.raises(StorageError, match="the store is down"):
        Compactor(archive=store)


@pytest.mark.parametrize("is_async", [False, True])
def test_while_the_archive_is_down_no_word_goes_and_no_recall_is_promised(is_async):
    store, reports = InMemory(), []
    compactor = compactor_of(archive=store, summarize=str.upper, on_compaction=reports.append)
    store.is_down = True

    for request in requests_of(work(), anthropic):
        sent = applied(compactor, request, is_async)

        assert_valid(sent)
        assert size_of(sent) < TRIGGER * 1.2
        assert words_in(sent) == words_in(request)
        assert "recall" not in json.dumps(sent)
    assert all("the archive failed" in report.errors[-1] for report in reports)


def test_once_the_archive_is_back_every_cut_can_be_reached():
    store = InMemory()
    compactor = Compactor(trigger_tokens=4000, archive=store, count_tokens=quick_count)

    for number, last in enumerate(requests_through(compactor, narrated, anthropic, 140)):
        store.is_down, (sent, marks) = 40 < number < 90, last

    assert not unreachable(compactor.archive, sent, marks)


def test_a_recall_while_the_archive_is_down_is_answered_with_an_error():
    store = InMemory()
    compactor = compactor_of(archive=store)
    sent = compactor.apply(anthropic(work()))
    store.is_down = True
    call = {"type": "tool_use", "id": "r", "name": "ctxjev_recall", "input": {"query": "filler1"}}

    assert compactor.recall(sent, call)["content"].startswith("Error")


def test_a_conversation_met_late_keeps_no_thinking_that_was_signed_over_another_history():
    store, script = InMemory(), work(thinking=True)
    late = anthropic(script)
    later = anthropic([*script, Reply(*filler(1, "more")[0].tools, thinking="New.")])

    def replica():
        return compactor_of(archive=store, model="claude-opus-5-5")

    compactor = replica()
    sent = compactor.apply(late)

    assert not list(lost_by(late, sent, compactor.archive.recall, bound_thinking=True))
    assert "Thought 44 " in b"".join(store.held.values()).decode()
    assert compactor.apply(later) == replica().apply(later) == [*sent, *later[len(late) :]]


def test_a_summary_does_not_make_the_requests_after_it_look_undone():
    script = talk(40)
    for at in range(36, 0, -4):
        script[at:at] = [Reply(f"Part {at} is finished. " * 60), f"Now do part {at}."]

    sent = compactor_of(summarize=lambda _: "All went well.").apply(anthropic(script))

    said = words_in(sent)
    assert "All went well." in said[0][1]
    assert "Part 8 is finished" not in str(said)
    assert any("answered up to here" in text for _, text in said[1:])
