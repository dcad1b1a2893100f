"""Histories whose words alone outgrow the target."""

from itertools import count

import pytest

from ctxjev_core import Compactor, compact_messages
from ctxjev_core.archive import Archive, cut_ids_in, tool
from tests.compactor.loops import (
    LIMITS,
    TARGET,
    continuing,
    requests_of,
    resending,
    restarts,
    talk,
    work,
)
from tests.compactor.test_recall import ask
from tests.histories import FORMATS, Reply, System, anthropic, filler, lines, words_in
from tests.request_rules import assert_valid

WORDS_STAY = {**LIMITS, "fold": False}


def summariser(seen=None):
    numbers = count()

    def summarize(transcript):
        if seen is not None:
            seen.append(transcript)
        return f"Summary {next(numbers)}."

    return summarize


@pytest.mark.parametrize("tool_lines", [12, 60])
def test_it_says_so_and_does_not_compact_on_every_turn(tool_lines, caplog):
    script = talk(50)
    for number, reply in enumerate(script[1:]):
        reply.tools[0].output = lines(f"file{number}", tool_lines)
    requests, reports = requests_of(script, anthropic), []

    sent = resending(Compactor(**WORDS_STAY, on_compaction=reports.append).apply, requests)

    assert reports
    assert all(report.over_budget for report in reports)
    assert restarts(sent) == sum(report.applied for report in reports) < len(requests) / 5
    assert len(reports) < len(requests) * 0.6
    assert "cannot be brought under the trigger" in caplog.text
    assert words_in(sent[-1]) == words_in(requests[-1])
    assert continuing(Compactor(**WORDS_STAY).apply, requests) == sent
    assert Compactor(**WORDS_STAY).apply(sent[-1]) == sent[-1]


@pytest.mark.parametrize("render", FORMATS)
def test_a_summariser_brings_it_back_to_the_target(render):
    script = [System("Be brief."), *talk(50)] if render in FORMATS[2:] else talk(50)
    requests, reports, seen = requests_of(script, render), [], []
    compactor = Compactor(**LIMITS, summarize=summariser(seen), on_compaction=reports.append)

    sent = resending(compactor.apply, requests)

    assert restarts(sent) == len(reports) == len(seen) >= 3
    assert all(report.summarized and report.tokens_after <= TARGET for report in reports)
    assert "remark0_item_0" in seen[0]
    assert "Summary 0." in seen[1]
    *system, opening = words_in(sent[-1])[: 1 + isinstance(script[0], System)]
    assert system == words_in(requests[0])[:-1]
    assert opening[1].startswith("Write the report.\n\n[ctxjev: summary")
    assert opening[1].endswith(f"]\nSummary {len(seen) - 1}.")
    assert opening[1].count("[ctxjev") == 1
    for request in sent[1:]:
        assert_valid(request)


def test_another_instance_reuses_the_summaries_instead_of_writing_new_ones():
    history, seen = anthropic(talk()), []
    first = Compactor(**LIMITS, summarize=summariser()).apply(history)

    assert Compactor(**LIMITS, summarize=summariser(seen)).apply(history) == first
    assert seen == []


def test_summarised_words_can_be_recalled_back_to_the_first():
    compactor = Compactor(**LIMITS, summarize=summariser())
    sent = compactor.apply(anthropic(talk()))
    text, hops = sent[0]["content"], 0

    while ids := cut_ids_in(text[:300]):
        text, hops = ask(compactor, sent, id=ids.pop()), hops + 1

    assert hops >= 2
    assert lines("remark0", 40) in text


def test_a_copied_summary_heading_gives_no_access():
    compactor = Compactor(**LIMITS, summarize=summariser())
    opening = compactor.apply(anthropic(talk()))[0]["content"]
    (cut_id,) = cut_ids_in(opening)

    answer = ask(compactor, anthropic([opening.replace("Write", "Read")]), id=cut_id)

    assert Archive().recall(cut_id)
    assert answer.startswith("Error")


def test_the_latest_instruction_outlives_a_summary():
    script = talk()
    script[5:5] = [Reply("Which title?"), "Call it Findings."]

    sent = Compactor(**LIMITS, summarize=summariser()).apply(anthropic(script))

    assert "Summary" in sent[0]["content"]
    assert ("user", "Call it Findings.") in words_in(sent)


@pytest.mark.parametrize("system", ["", lines("rule", 400)])
def test_no_summary_is_written_where_the_words_are_not_the_trouble(system):
    seen = []

    sent = Compactor(**LIMITS, summarize=summariser(seen)).apply(
        {"system": system, "messages": anthropic([*work(20), *filler(3, "last")])}
    )

    assert "[ctxjev" in str(sent)
    assert seen == []


def test_a_prompt_that_folds_still_leads_to_what_its_summary_replaced(tmp_path):
    summarised = Compactor(**LIMITS, summarize=summariser(), archive=tmp_path).apply(
        anthropic(talk())
    )
    [transcript] = cut_ids_in(summarised[0]["content"].partition("[ctxjev: summary")[2])
    later = (turn for n in range(90) for turn in (f"Now {n}: {lines('task', 3)}", Reply("Done.")))
    history = [
        *anthropic(["Hello.", Reply("Hi.")]),
        *summarised,
        *anthropic([Reply("So."), *later]),
    ]

    sent = compact_messages(history, target_tokens=1500, fold=True, archive=tmp_path).messages

    assert transcript not in str(sent)
    assert "remark" in tool.look_up(Archive(tmp_path), tool.scope_of(sent), {"id": transcript})


def test_a_summary_that_would_crowd_the_request_is_done_without():
    history, reports = anthropic(talk()), []
    compactor = Compactor(**LIMITS, summarize=lambda text: text * 3, on_compaction=reports.append)

    assert compactor.apply(history) == Compactor(**LIMITS).apply(history)
    assert "there is room for" in reports[-1].errors[0]
