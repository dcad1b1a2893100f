import asyncio
import copy
import gc
import json
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctxjev_core import Compactor, compact_messages, estimate_tokens
from ctxjev_core.errors import FormatError, OptionError
from tests.compactor.loops import (
    LIMITS,
    TARGET,
    TRIGGER,
    continuing,
    requests_of,
    resending,
    restarts,
    work,
)
from tests.histories import (
    CACHE,
    FORMATS,
    Reply,
    Tool,
    anthropic,
    anthropic_split,
    calls_in,
    filler,
    lines,
    openai_responses,
    read,
)
from tests.request_rules import assert_valid, blocks


def size(request):
    return compact_messages(request, keep=1).tokens_before


@pytest.mark.parametrize("render", FORMATS)
def test_the_prefix_changes_only_at_a_compaction_however_the_history_is_passed(render):
    requests = requests_of(work(thinking=True), render)
    untouched, reports, continued_reports = copy.deepcopy(requests[-1]), [], []

    sent = resending(Compactor(**LIMITS, on_compaction=reports.append).apply, requests)
    other = Compactor(**LIMITS, on_compaction=continued_reports.append)

    assert continuing(other.apply, requests) == sent
    assert Compactor(**LIMITS).apply(requests[-1]) == sent[-1]
    assert Compactor(**LIMITS).apply(sent[-1]) == sent[-1]
    assert 3 <= restarts(sent) == len(reports) == len(continued_reports) <= 5
    assert all(r.tokens_after <= TARGET < TRIGGER < r.tokens_before for r in reports)
    assert not any(report.replayed or report.over_budget for report in reports)
    assert max(map(size, sent[::3])) <= TRIGGER
    assert requests[-1] == untouched
    for request in sent:
        assert_valid(request)


def test_a_new_process_sends_the_same_bytes():
    requests = requests_of(work(thinking=True), anthropic)
    program = (
        "import json, sys; from ctxjev_core import Compactor\n"
        f"print(json.dumps(Compactor(**{LIMITS}).apply(json.load(sys.stdin))), end='')"
    )

    here = resending(Compactor(**LIMITS).apply, requests)[-1]
    there = subprocess.check_output(
        [sys.executable, "-c", program], input=json.dumps(requests[-1]), text=True
    )

    assert there == json.dumps(here)


def test_catching_up_is_reported_as_a_replay():
    reports = []

    Compactor(**LIMITS, on_compaction=reports.append).apply(anthropic(work(20)))

    assert [report.replayed for report in reports] == [True, True]


def test_a_step_does_not_see_an_instruction_that_came_after_it():
    goals = []

    def scorer(goal, entries, _):
        goals.append(goal)
        return [0.5] * len(entries)

    Compactor(**LIMITS, scorer=scorer).apply(anthropic([*work(), Reply("Done."), "Now deploy."]))

    assert goals[0] == "Fix the bug."
    assert "Go on." in goals[-1]
    assert not any("deploy" in goal for goal in goals)


def test_items_that_all_carry_one_stand_in_id_are_still_separate_responses():
    requests = requests_of(work(20), openai_responses)
    requests = [[{**item, "id": "__fake_id__"} for item in request] for request in requests]

    assert restarts(resending(Compactor(**LIMITS).apply, requests)) == 2


def test_a_result_inside_a_response_is_not_taken_for_a_request():
    pair = Reply(read("a.py", lines("a", 1000)), read("b.py", "pass"))
    *start, call_a, call_b, result_a, result_b = anthropic_split(["Go.", pair])
    reports = []

    Compactor(**LIMITS, on_compaction=reports.append).apply(
        [*start, call_a, result_a, call_b, result_b]
    )

    assert [report.replayed for report in reports] == [False]


def thoughts(request):
    return [b["thinking"] for m in request for b in blocks(m) if b["type"] == "thinking"]


def test_removed_thinking_stays_removed_and_later_thinking_stays():
    requests = requests_of(work(thinking=True), anthropic)
    removed, previous = set(), []

    for request, sent in zip(requests, resending(Compactor(**LIMITS).apply, requests), strict=True):
        if not restarts([previous, sent]):
            assert thoughts(request)[-1:] == thoughts(sent)[-1:] or thoughts(request)[-1] in removed
        assert not removed.intersection(thoughts(sent))
        removed, previous = set(thoughts(request)) - set(thoughts(sent)), sent

    assert len(removed) > 30


@pytest.mark.parametrize("in_body", [True, False])
def test_an_older_model_keeps_the_thinking_that_opens_its_turn(in_body):
    model = {"model": "claude-sonnet-4-5"}
    compactor = Compactor(trigger_tokens=TRIGGER, target_tokens=0, **({} if in_body else model))

    sent = compactor.apply(
        {"messages": anthropic(work(thinking=True)), **(model if in_body else {})}
    )

    turn = sent["messages"].index({"role": "user", "content": "Go on."})
    assert len(calls_in(sent)) < 45
    assert sent["messages"][turn + 1]["content"][0]["type"] == "thinking"


def marked(request, *indexes):
    request = copy.deepcopy(request)
    for index in indexes:
        request[index]["content"] = blocks(request[index])
        request[index]["content"][-1].update(CACHE)
    return request


def test_moving_cache_markers_cause_no_work_and_none_is_lost():
    requests = requests_of(work(), anthropic)[4:]
    scored = []

    def scorer(goal, entries, _):
        scored.append(len(entries))
        return [0.5] * len(entries)

    plain = resending(Compactor(**LIMITS, scorer=scorer).apply, requests)
    expected, scored[:] = scored[:], []
    moving = [marked(request, 4, -1) for request in requests]
    sent = resending(Compactor(**LIMITS, scorer=scorer).apply, moving)

    assert scored == expected
    for one, other in zip(sent, plain, strict=True):
        assert json.dumps(one).count("cache_control") == 2
        assert one[-1]["content"][-1]["cache_control"]
        assert [c.output for c in calls_in(one).values()] == [
            c.output for c in calls_in(other).values()
        ]


def test_an_argument_named_like_a_marker_is_left_alone():
    script = work(20)
    script[1].tools[0].arguments["cache_control"] = "no-store"

    sent = Compactor(**LIMITS).apply(anthropic(script))

    assert calls_in(sent)["call_0"].arguments["cache_control"] == "no-store"


def test_editing_what_was_returned_does_not_change_later_requests():
    compactor, history = Compactor(**LIMITS), anthropic(work(20))
    first = compactor.apply(history)
    expected = copy.deepcopy(first)

    for message in first:
        if not any(message is original for original in history):
            message["content"].clear()

    assert first != expected
    assert compactor.apply(history) == expected


def test_a_history_edited_in_place_is_not_answered_from_memory():
    compactor, history = Compactor(**LIMITS), anthropic(work(20))
    before = compactor.apply(history)

    for message in history[2:20:2]:
        message["content"][0]["content"] = "redacted"

    assert before != compactor.apply(history) == Compactor(**LIMITS).apply(history)


def test_the_system_prompt_and_tools_count_towards_the_trigger():
    body = {"model": "m", "messages": anthropic(work(10))}
    tool = {"name": "big", "description": lines("manual", 200), "input_schema": {}}
    compactor = Compactor(**LIMITS)

    sent = compactor.apply({**body, "system": lines("rule", 200), "tools": [tool]})

    assert compactor.apply(body) == body
    assert sent["tools"] == [tool]
    assert size(sent) <= TRIGGER < size({**sent, **body})


def test_only_what_is_new_is_counted_between_compactions():
    counted = []
    compactor = Compactor(**LIMITS, count_tokens=lambda t: counted.append(t) or estimate_tokens(t))
    *_, before, latest = requests_of(work(20), anthropic)
    compactor.apply(before)
    counted.clear()

    compactor.apply(json.loads(json.dumps(latest)))

    assert [text[:13] for text in counted if len(text) > 100] == ["filler19_item"]


@pytest.mark.parametrize("memory_bytes", [64_000_000, 20_000])
def test_threads_and_conversations_share_one_instance(memory_bytes):
    loops = [requests_of(work(18, topic), anthropic) for topic in ("a", "b", "c", "a")]
    shared = Compactor(**LIMITS, memory_bytes=memory_bytes)

    with ThreadPoolExecutor(4) as pool:
        sent = list(pool.map(lambda requests: resending(shared.apply, requests), loops))

    assert [loop[-1] for loop in sent] == [Compactor(**LIMITS).apply(r[-1]) for r in loops]
    assert list(map(restarts, sent)) == [1] * 4


def test_memory_stays_bounded():
    def retained(memory_bytes):
        compactor = Compactor(count_tokens=len, memory_bytes=memory_bytes)
        tracemalloc.start()
        for number in range(600):
            compactor.apply([{"role": "user", "content": f"Task {number}"}])
        held = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*_loop*")])
        tracemalloc.stop()
        return sum(trace.size for trace in held.traces)

    assert retained(10_000) < retained(64_000_000) / 2


def test_the_async_twin_awaits_its_callbacks():
    history, reports = anthropic(work(20)), []

    async def record(report):
        await asyncio.sleep(0)
        reports.append(report)

    sent = asyncio.run(Compactor(**LIMITS, on_compaction=record).aapply(history))

    assert sent == Compactor(**LIMITS).apply(history)
    assert len(reports) == 2


def test_replacements_are_given_by_index():
    history, compactor = anthropic(work(20)), Compactor(**LIMITS)

    changes = compactor.replacements(history)

    edited = [changes.get(index, message) for index, message in enumerate(history)]
    assert [message for message in edited if message] == compactor.apply(history) != history


@pytest.mark.parametrize(
    "given", [[], {"input": "Hello"}, [{"role": "assistant", "content": "Hi"}]]
)
def test_what_has_no_history_passes_through(given):
    assert Compactor().apply(given) == given


@pytest.mark.parametrize(
    "options",
    [
        {"trigger_tokens": 100, "target_tokens": 100},
        {"trigger_tokens": 0},
        {"trigger_tokens": "many"},
        {"trigger_tokens": 1000, "window_tokens": 2000},
        {"scorer": "best"},
        {"thinking": "maybe"},
        {"summarize": "yes"},
        {"archive": False, "recallable": True},
    ],
)
def test_bad_options_fail_at_once(options):
    with pytest.raises(OptionError):
        Compactor(**options)


@pytest.mark.parametrize("bad", ["text", {"role": "user", "content": 7}])
def test_a_bad_message_is_named_by_its_index(bad):
    with pytest.raises(FormatError, match="message 7"):
        Compactor().apply([*anthropic(["Go.", *filler(3)]), bad])


@pytest.mark.parametrize("render", [anthropic, openai_responses])
def test_a_compaction_leaves_nothing_for_the_cycle_collector(render):
    job = Tool("exec_command", {"cmd": "make"}, "Process running with session ID 7")
    poll = Tool("write_stdin", {"session_id": 7}, "Process exited with code 0")
    history = render(["Build it.", Reply(job), Reply(poll), *work(thinking=True)])
    compactor = Compactor(**LIMITS, thinking="keep")
    Compactor(**LIMITS, thinking="keep").apply(history)  # imports leave cycles of their own
    gc.collect()
    gc.disable()

    try:
        compactor.apply(history)
        assert gc.collect() == 0
    finally:
        gc.enable()
