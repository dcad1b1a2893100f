"""Long sessions replayed beside truncation, on runs whose needs are known."""

import json

import pytest

from ctxjev_core import Compactor
from ctxjev_core.evaluation import evaluate_long_sessions, logs_under
from ctxjev_core.evaluation.memory_store import MemoryStore
from ctxjev_core.evaluation.runs import distinct_runs, messages_of
from tests.histories import (
    Reply,
    System,
    all_formats,
    anthropic,
    edit,
    filler,
    lines,
    openai_chat,
    read,
)
from tests.request_rules import problems
from tests.test_evaluation import by_name, ctxjev, saved

TRIGGER = 30_000


def task(topic, *, read_first=True):
    """One round passes the trigger, and the next edits what an earlier one read."""
    source = lines(topic, 6)
    reading, others = Reply(read("app.py", source)), filler(8, f"other{topic}", 170)
    before = [reading, *others] if read_first else [*others, reading]
    passing = filler(1, f"last{topic}", 400)
    return [f"Fix {topic}.", *before, *passing, Reply(edit("app.py", source, "pass")), Reply("Ok.")]


def replayed(logs, **options):
    return evaluate_long_sessions(logs, trigger_tokens=TRIGGER, **options)


def tasks(folder, count):
    folder.mkdir(exist_ok=True)
    return [saved(folder, f"run{number}", task(f"topic{number}")) for number in range(count)]


@pytest.mark.parametrize(("read_first", "share"), [(True, 0), (False, 1)])
def test_truncation_keeps_what_was_needed_only_if_it_was_recent(tmp_path, read_first, share):
    result = replayed([saved(tmp_path, "run", task("app", read_first=read_first))])

    kept = by_name(result)["truncation"].overall
    assert (kept.compactions, kept.facts.mean, kept.edits.mean) == (1, share, share)


def test_a_fact_that_ctxjev_missed_is_searched_for(tmp_path):
    source = lines("larger_than_the_target", 900)
    script = [
        "Go.",
        Reply(read("a.py", source)),
        *filler(4, size=170),
        Reply(edit("a.py", source, "")),
    ]

    result = replayed([saved(tmp_path, "run", script)], searches=4)

    assert by_name(result)["ctxjev"].overall.facts.mean < 1
    assert (result.facts_searched, result.facts_found) == (4, 4)


def test_a_folders_runs_make_one_session_in_which_truncation_loses_the_prompts(tmp_path):
    result = replayed(tasks(tmp_path, 4))

    ours, theirs = result.pruners
    assert result.sessions == 1
    assert ours.overall.prompts.mean == 1
    assert theirs.periods[1].prompts.mean < theirs.periods[0].prompts.mean < 1
    for pruner in result.pruners:
        assert [(each.first, each.last) for each in pruner.periods][:2] == [(1, 2), (3, 5)]
        assert sum(each.compactions for each in pruner.periods) == pruner.overall.compactions
        assert pruner.overall.size_after < 0.5
        assert pruner.overall.requests_over_trigger == 0


def test_each_folder_starts_anew_even_if_a_subfolder_sorts_among_its_logs(tmp_path):
    tasks(tmp_path, 2)
    tasks(tmp_path / "run0.subagents", 1)

    assert replayed(logs_under([tmp_path])).sessions == 2


def test_the_compactions_are_those_of_a_compactor_that_sees_every_request(tmp_path):
    script = ["Survey the code.", *filler(40, size=170)]
    reports, sent = [], []
    compactor = Compactor(
        trigger_tokens=TRIGGER, archive=MemoryStore(), on_compaction=reports.append
    )
    log = saved(tmp_path, "run", script)
    for _, message in messages_of(next(distinct_runs([log]))[1], "1-"):
        sent = compactor.apply([*sent, message]) if message["role"] == "user" else [*sent, message]

    ours = by_name(replayed([log]))["ctxjev"].overall

    assert ours.compactions == len(reports) > 2
    assert ours.size_after * TRIGGER * len(reports) == pytest.approx(
        sum(report.tokens_after for report in reports)
    )


def test_a_request_that_nothing_can_shrink_counts_as_over_the_trigger(tmp_path):
    log = saved(tmp_path, "run", ["word " * 2 * TRIGGER, *filler(2, size=1)])

    first = by_name(replayed([log]))["truncation"].periods[0]

    assert first.requests_over_trigger == first.requests == 3


@all_formats
def test_a_run_of_any_format_becomes_a_valid_request(tmp_path, render):
    script = ["Go.", Reply("Looking.", read("a", "A"), read("b", "B")), Reply("So?"), "Yes."]
    (log := tmp_path / "run.json").write_text(json.dumps(render(script)))

    ((_, run),) = distinct_runs([log])
    messages = [message for _, message in messages_of(run)]

    assert not problems(messages)
    assert [len(message["content"]) for message in messages] == [1, 3, 2, 1, 1]


def test_a_system_prompt_is_not_taken_for_the_users(tmp_path):
    (log := tmp_path / "run.json").write_text(
        json.dumps(openai_chat([System("Be brief."), "Go.", *filler(1)]))
    )

    assert "Be brief." not in json.dumps(messages_of(next(distinct_runs([log]))[1]))


def test_the_command_reports_long_sessions_and_writes_nothing(tmp_path):
    tasks(tmp_path / "logs", 2)
    arguments = tmp_path / "logs", "--trigger-tokens", str(TRIGGER)
    before = set(tmp_path.rglob("*"))

    table = ctxjev(*arguments, CTXJEV_STATE_DIR=str(tmp_path / "state"))
    long = json.loads(ctxjev(*arguments, "--json").stdout)["longSessions"]

    assert ("Long sessions: 1." in table.stdout, table.stderr) == (True, "")
    assert set(tmp_path.rglob("*")) == before
    assert (long["sessions"], long["triggerTokens"]) == (1, TRIGGER)
    assert [pruner["name"] for pruner in long["pruners"]] == ["ctxjev", "truncation"]
    assert long["pruners"][0]["periods"][0]["prompts"]["mean"] == 1


def test_runs_too_short_alone_are_still_replayed_together(tmp_path):
    for name in "abcd":
        messages = anthropic([f"Read {name}.", *filler(4, name, 170)])
        (tmp_path / f"{name}.json").write_text(json.dumps(messages))

    done = ctxjev(tmp_path, "--trigger-tokens", str(TRIGGER))

    assert done.stdout.startswith("Cases: 0.")
    assert "Long sessions: 1." in done.stdout
