"""`ctxjev eval`, on runs whose needs are known."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ctxjev_core import compact_messages, prune_messages
from ctxjev_core.evaluation import evaluate
from ctxjev_core.evaluation.runs import distinct_runs
from tests.histories import (
    Reply,
    anthropic,
    bash,
    calls_in,
    claude_code_log,
    edit,
    every_format,
    filler,
    lines,
    read,
)

CTXJEV = Path(sys.executable).with_name("ctxjev")
STORED = Path(__file__).parent / "stored/0.1"


def run(topic, *, read_first):
    """Twenty rounds, of which the eleventh is the last before the cut at half."""
    source = lines(topic, 6)
    reading = Reply(read("app.py", source))
    check = Reply(bash("pytest", f"{lines('noise', 5)}\n3 passed"))
    others = filler(8, f"other{topic}", 200)
    before = [reading, check, *others] if read_first else [*others, check, reading]
    after = [Reply(edit("app.py", source, "pass")), *filler(8, "later", 5)]
    return ["Fix app.py.", *before, Reply(bash("true", "")), *after]


def saved(folder, name, script):
    path = folder / f"{name}.json"
    path.write_text(json.dumps(anthropic(script)))
    return path


def by_name(evaluation):
    return {pruner.name: pruner for pruner in evaluation.pruners}


def ctxjev(*arguments, **variables):
    command, environment = [CTXJEV, "eval", *arguments], {**os.environ, **variables}
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(("read_first", "share"), [(True, 0), (False, 1)])
def test_truncation_keeps_what_was_needed_only_if_it_was_recent(tmp_path, read_first, share):
    result = evaluate([saved(tmp_path, "run", run("app", read_first=read_first))])

    truncation = by_name(result)["truncation"]
    assert result.cases == 1
    assert (truncation.facts.mean, truncation.edits.mean, truncation.verdicts.mean) == (share,) * 3


def test_everything_is_kept_when_nothing_has_to_go(tmp_path):
    result = evaluate([saved(tmp_path, "run", run("app", read_first=True))], keep=1)

    assert {pruner.facts.mean for pruner in result.pruners} == {1}


def test_a_fact_that_a_later_result_gave_again_was_not_needed(tmp_path):
    script = run("app", read_first=True)
    script.insert(12, Reply(read("app.py", lines("app", 6))))

    assert evaluate([saved(tmp_path, "run", script)]).cases == 0


def test_a_copied_run_counts_once_and_the_interval_spans_unlike_runs(tmp_path):
    old, recent = run("old", read_first=True), run("recent", read_first=False)
    logs = [saved(tmp_path, *pair) for pair in (("a", old), ("b", recent), ("copy", old))]

    facts = by_name(evaluate(logs))["truncation"].facts

    assert (facts.cases, facts.low, facts.mean, facts.high) == (2, 0, 0.5, 1)


def test_the_command_reads_the_hosts_folders_and_names_what_it_skipped(tmp_path):
    project = tmp_path / "claude/projects/app"
    project.mkdir(parents=True)
    records = claude_code_log(run("app", read_first=False))
    (project / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (project / "broken.jsonl").write_text("{oops")
    homes = {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude"), "CODEX_HOME": str(tmp_path / "none")}

    table, data = ctxjev(**homes), json.loads(ctxjev("--json", **homes).stdout)

    assert "ctxjev reuse" in table.stdout
    assert "broken.jsonl: line 1" in table.stderr
    assert (data["cases"], list(data["skipped"])) == (1, [str(project / "broken.jsonl")])
    assert data["pruners"][0]["verdicts"]["mean"] == 1


def test_runs_too_short_to_measure_get_one_line(tmp_path):
    done = ctxjev(saved(tmp_path, "short", ["Hi.", *filler(3)]))

    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "nothing to measure" in done.stderr


def test_logs_too_short_for_a_long_session_say_so(tmp_path):
    log = saved(tmp_path, "run", run("app", read_first=True))

    table, data = ctxjev(log), json.loads(ctxjev(log, "--json").stdout)

    assert "Long sessions: 0. No folder's runs add up to 100,000 tokens" in table.stdout
    assert (data["longSessions"]["sessions"], data["longSessions"]["pruners"]) == (0, [])


@pytest.mark.parametrize("folder", ["", "claude-code", "codex", "plugin"])
def test_what_release_0_1_compacted_is_left_out(folder):
    compacted, original = sorted((STORED / folder).glob("*.json*"))

    assert [log for log, _ in distinct_runs([compacted, original])] == [original]


@every_format
def test_a_pruned_history_is_left_out(tmp_path, render):
    pruned = prune_messages(render(run("app", read_first=True)), protect_last_turn=False)
    (log := tmp_path / "pruned.json").write_text(json.dumps(pruned.messages))

    assert not list(distinct_runs([log]))


def test_a_run_that_only_quotes_a_note_is_no_copy(tmp_path):
    compacted = compact_messages(anthropic(run("app", read_first=True))).messages
    quoted = next(c.output for c in calls_in(compacted).values() if c.output.startswith("[ctxjev"))
    log = saved(tmp_path, "run", ["What is this?", Reply(bash("cat note", quoted, id="own"))])

    assert len(list(distinct_runs([log]))) == 1
