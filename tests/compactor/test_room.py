"""Rules 2 and 7 in a loop: new results are seen, and no request is over the trigger needlessly."""

import json

import pytest

from ctxjev_core import Compactor, compact_messages, estimate_tokens
from ctxjev_core.adapters._shared import grant_for, recalled
from ctxjev_core.archive import cut_ids_in
from tests.compact.excerpts import quick_count, seeds
from tests.compactor.loops import (
    TRIGGER,
    InMemory,
    continuing,
    requests_of,
    resending,
    restarts,
    talk,
)
from tests.histories import Reply, Tool, anthropic, calls_in, every_format, filler, lines, read
from tests.request_rules import assert_valid


def compactor_of(**options):
    defaults = {"trigger_tokens": TRIGGER, "archive": InMemory(), "count_tokens": quick_count}
    return Compactor(**defaults | options)


def size_of(request, count=quick_count):
    return compact_messages(request, keep=1, count_tokens=count).tokens_before


def text_of(topic, tokens):
    return lines(topic, tokens)[: 4 * tokens].rpartition("\n")[0]


def tools_of(tokens):
    return [{"name": "big", "description": "x" * 4 * tokens}, Compactor.recall_tool("anthropic")]


@every_format
@pytest.mark.parametrize("tokens", [3000, 10_000])
def test_a_new_result_is_whole_if_it_fits_under_the_trigger(render, tokens):
    new = read("new.py", text_of("new", tokens), id="new")

    sent = compactor_of().apply(render(["Go.", *filler(14), Reply(new)]))

    assert calls_in(sent)["new"].output == new.output
    assert size_of(sent) <= TRIGGER


@every_format
def test_parallel_results_that_pass_the_trigger_together_share_all_the_room(render):
    pages = [Tool("fetch", {"n": n}, text_of(f"p{n}", 3000), id=f"p{n}") for n in range(8)]
    small = Tool("fetch", {"n": 9}, text_of("small", 400), id="small")

    sent = compactor_of().apply(render(["Go.", *filler(5), Reply(*pages, small)]))

    left = calls_in(sent)
    sizes = [len(left[page.id].output) for page in pages]
    assert TRIGGER * 0.9 < size_of(sent) <= TRIGGER
    assert min(sizes) > max(sizes) * 0.7
    assert left["small"].output == small.output
    assert_valid(sent)


@pytest.mark.parametrize(
    ("trigger", "fixed", "through_an_adapter"),
    [(3000, 0, False), (6000, 5000, False), (3000, 0, True), (6000, 5000, True)],
)
def test_the_answer_to_a_recall_is_never_cut_unseen(trigger, fixed, through_an_adapter):
    compactor = Compactor(trigger_tokens=trigger, archive=InMemory())
    script = ["Go.", Reply(read("big.py", lines("big", 1200)))]

    def sent():
        body = {"system": " word" * fixed, "tools": tools_of(0), "messages": anthropic(script)}
        return compactor.apply(body)

    (cut_id,) = cut_ids_in(calls_in(sent())["call_0"].output)
    for page in (1, 2, 3):
        arguments = {"id": cut_id, "page": page}
        call = {"type": "tool_use", "id": "r", "name": "ctxjev_recall", "input": arguments}
        answer = compactor.recall(sent(), call)["content"]
        if through_an_adapter:
            answer = recalled(compactor, grant_for(compactor, sent()), arguments)
        script.append(Reply(Tool("ctxjev_recall", arguments, answer)))

        assert "big_item_" in answer
        assert calls_in(sent())[f"call_{page}"].output == answer
        assert size_of(sent(), estimate_tokens) <= trigger


@pytest.mark.parametrize("fixed", [2000, 4000, 7000])
def test_tool_definitions_do_not_crowd_out_the_history(fixed):
    reports = []
    body = {"tools": tools_of(fixed), "messages": anthropic(["Go.", *filler(60, size=30)])}

    compactor_of(on_compaction=reports.append).apply(body)

    free = TRIGGER - fixed
    assert all(0.22 * free < report.tokens_after - fixed < 0.45 * free for report in reports)


def uneven(rng):
    """Most results are small, and now and then a result, a paste or an answer is huge."""
    yield "Go."
    for n in range(60):
        sizes = [
            rng.choice([50, 300, 900, 900, 5000, 30_000]) for _ in range(rng.choice([1, 1, 3]))
        ]
        yield Reply(*(read(f"f{n}.py", text_of(f"f{n}x{size}", size)) for size in sizes))
        if rng.random() < 0.2:
            yield Reply(text_of(f"answer{n}", rng.choice([30, 1500])))
            yield text_of(f"paste{n}", rng.choice([30, 30, 4000, 20_000]))


def test_no_request_is_over_the_trigger_however_uneven_the_traffic():
    for rng in seeds(1):
        requests = requests_of(list(uneven(rng)), anthropic)

        sent = resending(compactor_of(scorer="recency").apply, requests)

        assert max(map(size_of, sent)) <= TRIGGER


@every_format
def test_with_folding_replicas_and_both_ways_of_calling_send_the_same(render):
    script = talk(40)
    for at in range(36, 0, -6):
        script[at:at] = [
            Reply(lines(f"answer{at}", 30)),
            f"Now part {at}. {lines('paste', at * 3)}",
        ]
    requests, reports = requests_of(script, render), []

    sent = resending(compactor_of(on_compaction=reports.append).apply, requests)

    assert restarts(sent) == len(reports) >= 3
    assert "answered up to here" in json.dumps(sent)
    assert continuing(compactor_of().apply, requests) == sent
    assert compactor_of().apply(requests[-1]) == sent[-1]
    assert compactor_of(memory_bytes=0).apply(requests[-9]) == sent[-9]


@pytest.mark.parametrize("continued", [False, True])
def test_shrink_sends_much_less_and_apply_goes_on_from_it(continued):
    compactor, script = compactor_of(), ["Go.", *filler(12)]
    refused = compactor.apply(anthropic(script))

    smaller = compactor.shrink(refused if continued else anthropic(script))
    smallest = compactor.shrink(smaller if continued else anthropic(script))

    assert size_of(smallest) < size_of(smaller) < size_of(refused) * 0.5
    more = anthropic([Reply(read("a.py", "a = 1", id="more"))])
    assert compactor.apply([*(smallest if continued else anthropic(script)), *more]) == [
        *smallest,
        *more,
    ]


def test_shrink_cuts_even_a_result_that_is_unseen():
    messages = anthropic(["Go.", Reply(read("a.py", text_of("a", 9000)))])

    assert 3000 < size_of(compactor_of().shrink(messages)) < 9000 * 0.71


@pytest.mark.parametrize(
    ("options", "trigger"),
    [
        ({}, 80_000),
        ({"model": "claude-sonnet-4-5"}, 106_666),
        ({"model": "us.anthropic.claude-opus-5-5-v1:0"}, 80_000),
        ({"model": "gpt-5.5"}, 145_454),
        ({"count_tokens": len}, 160_000),
    ],
)
def test_a_window_sets_a_trigger_that_is_safe_in_the_models_own_tokens(options, trigger):
    compactor = Compactor(window_tokens=200_000, **options)

    assert (compactor.trigger_tokens, compactor.target_tokens) == (trigger, int(trigger * 0.3))


def test_with_a_window_each_request_has_the_trigger_of_its_own_model():
    compactor = Compactor(window_tokens=20_000, archive=InMemory())
    messages = anthropic(["Go.", *filler(11)])

    def sent(model):
        return compactor.apply({"model": model, "messages": messages})["messages"]

    assert sent("gpt-5.5") == messages
    assert sent("claude-opus-5-5") != messages
    assert sent("gpt-5.5") == messages
