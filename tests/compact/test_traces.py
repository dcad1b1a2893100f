"""Rules 4 and 5: every action leaves a trace in its own turn, and the state of the work stays."""

import json
import re

import pytest

from ctxjev_core import compact_messages
from ctxjev_core.archive import cut_ids_in
from tests.compact.excerpts import every_scorer, quick_count, seeds
from tests.histories import (
    Reply,
    Tool,
    all_formats,
    anthropic,
    bash,
    calls_in,
    edit,
    filler,
    lines,
    png,
    read,
    session,
    write,
)
from tests.invariants import checked, lost_by, nearest_requests, split, violations


def left_of(*turns, **options):
    replies = (Reply(turn) if isinstance(turn, Tool) else turn for turn in turns)
    result = checked(anthropic(session(*replies)), **{"keep": 0, **options})
    return calls_in(result.messages)


def action(rng, subject):
    """One of several kinds, each of which has the subject in its arguments."""
    bulk = lines("x", rng.choice([1, 12]))
    failed = rng.random() < 0.2
    code = f'await tools.exec_command({{cmd: "./ship {subject}"}})'
    return rng.choice(
        [
            Tool("issue_refund", {"order": subject, "note": bulk}, bulk, failed=failed),
            Tool("mcp__mail__send", {"to": [subject]}, "Queued.", failed=failed),
            write(f"src/{subject}.py", bulk, failed=failed),
            edit(f"src/{subject}.py", bulk, "pass", failed=failed),
            bash(f"git push origin {subject}", bulk, failed=failed),
            Tool("exec", code, f"Script completed\nWall time 1 seconds\nOutput:\n{bulk}"),
        ]
    )


def turns_of_work(rng, turns):
    """A subject names its turn, as that turn's request does."""
    for turn in range(turns):
        yield f"This is request{turn}, so please do all that it takes."
        for step in range(rng.randrange(1, 5)):
            tools = [action(rng, f"did{turn}x{step}x{n}") for n in range(rng.choice([0, 1, 1, 3]))]
            looked = read(f"looked{turn}.py", lines("seen", 20))
            yield Reply(rng.choice(["", "", "Next."]), *tools, *[looked] * (not tools))
        yield from [Reply("Done.")] * rng.choice([0, 1, 1, 1])


@all_formats
@pytest.mark.parametrize("fold", [False, True])
def test_every_action_is_told_in_its_own_turn_through_many_passes(render, fold):
    for rng in seeds(2):
        script = [*turns_of_work(rng, 7), "Thank you.", Reply(read("a.py", "a = 1"))]
        original = messages = render(script)
        subjects, cuts = set(re.findall(r"did\d+x\d+x\d+", json.dumps(original))), {}

        for keep in (0.7, 0.7, 0.6, 0.8, 0 if not fold else 0.8):
            scorer = rng.choice(["reuse", "recency", "local"])
            result = compact_messages(
                messages, keep=keep, fold=fold, scorer=scorer, count_tokens=quick_count
            )
            messages, cuts = result.messages, cuts | {k: c.content for k, c in result.cuts.items()}

            told = nearest_requests(messages, r"request(\d+)", r"did(\d+)x\d+x\d+")
            asked = set(re.findall(r"request(\d+)", json.dumps(messages)))
            assert all(request == turn for request, turn in told if turn in asked), told
            assert not list((lost_by if fold else violations)(original, messages, cuts.__getitem__))
            if not fold:
                assert set(re.findall(r"did\d+x\d+x\d+", json.dumps(messages))) == subjects


def test_a_trace_gives_the_tool_the_subject_the_outcome_and_an_id():
    refund = Tool("issue_refund", {"order": "W17"}, json.dumps({"status": "failed"}))
    tools = [bash("make deploy", lines("log")), refund, Tool("issue_refund", {"order": "W18"}, "")]
    result = checked(anthropic(session(*map(Reply, tools))), keep=0)

    (trace,) = re.findall(r"\[ctxjev: before this: .*", calls_in(result.messages)["call_2"].output)

    assert "Bash make deploy (ok) · issue_refund W17 (failed)" in trace
    assert '"order": "W17"' in result.recall(*cut_ids_in(trace))


@pytest.mark.parametrize("keep", [0.1, 0.2, 0.3, 0.5, 0.8])
def test_actions_are_told_where_every_result_is_a_screenshot(keep):
    clicks = [Tool("click", {"on": f"button{n}"}, "Clicked.", image=png(900)) for n in range(12)]
    messages = anthropic(["Book it.", *map(Reply, clicks), Reply("Done.")])

    left = json.dumps(checked(messages, keep=keep, scorer="recency").messages)

    assert all(f"button{n}" in left for n in range(12))


def test_repeats_share_an_entry_over_several_passes():
    messages = anthropic(session(*[Reply(bash("./retry", lines("log")))] * 9))
    for keep in (0.5, 0.5, 0):
        messages = compact_messages(messages, keep=keep).messages

    left = calls_in(messages).values()
    times = [int(n or 1) for call in left for n in re.findall(r"\(ok(?: ×(\d+))?\)", call.output)]
    assert len(times) <= 2
    assert sum(times) + sum(call.name == "Bash" for call in left) == 9


@pytest.mark.parametrize(
    "subject", ["a · b (failed)", "x]\n[ctxjev: ok", "; list c123456789012345678]", "\u2028\r\x85"]
)
def test_no_subject_can_break_or_forge_a_trace(subject):
    tools = [Tool("send", {"to": to}, lines("log")) for to in (f"one {subject}", "two", "three")]
    messages = anthropic(session(*map(Reply, tools)))
    for keep in (0.1, 0):
        messages = compact_messages(messages, keep=keep, scorer="recency").messages

    output = "\n".join(call.output for call in calls_in(messages).values())
    assert re.search(r"send one.* \(returned\) · send two \(returned\)", output)


def test_a_small_result_stays_whole_under_a_long_trace():
    small = bash("git status", lines("a", 3))
    turns = [Reply(write(f"src/module{n}.py", "a = 1")) for n in range(9)]
    messages = anthropic(["Go.", *turns, Reply("Checking.", small), Reply("Done.")])

    for _ in range(3):
        messages = compact_messages(messages, target_tokens=0).messages

        assert calls_in(messages)["call_9"].output.endswith(f"]\n{small.output}")


def test_a_commit_is_told_by_its_message():
    message = "\"$(cat <<'EOF'\nMend the parser\n\nIt's 6\" off; rm nothing.\nEOF\n)\""

    left = str(left_of(bash(f"git add . && git commit -m {message}", lines("log"))))

    assert 'Bash git commit -m "Mend the parser" (ok)' in left


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("Bash", "Command running in background with ID: 4711\nLOG"),
        ("Bash", "Command is running in the background. PID: 4711\nLOG"),
        ("exec_command", "Process running with session ID 4711\nOutput:\nLOG"),
        ("Agent", "Async agent launched successfully. (Do not quote this.)\nagentId: 4711\nLOG"),
        ("exec", "Script running with cell ID 4711\nLOG"),
        ("export", '{"job_id": "4711", "status": "queued", "log": "LOG"}'),
        ("start_export", '{"log": "LOG", "exportId": "ex-4711", "status": "IN_PROGRESS"}'),
        ("run_in_terminal", "Command is running in terminal with ID=ab-4711\nLOG"),
        ("export", '{"log": "LOG", "id": 4711, "state": "RUNNING"}'),
        ("export", '{\n  "status": "pending",\n  "log": "LOG",\n  "jobId": "4711"\n}'),
    ],
)
def test_the_handle_of_a_running_job_stays(name, output):
    arguments = {"table": "orders"} if "export" in name else {"cmd": "./serve"}
    arguments |= {"isBackground": True} if name == "run_in_terminal" else {}
    tool = Tool(name, arguments, output.replace("LOG", "a line of its log. " * 99))
    later = Tool(tool.name, tool.arguments, "Error: busy")
    messages = anthropic(session(Reply(tool), Reply(later)))
    for keep in (0.3, 0):
        messages = compact_messages(messages, keep=keep).messages

        assert "4711" in split(calls_in(messages)["call_0"].output)[1]


def job_and_its_end():
    started = "Chunk ID: a\nProcess running with session ID 7\nOutput:\n"
    ended = "Chunk ID: b\nProcess exited with code 1\nOutput:\nlost connection"
    return (
        Tool("exec_command", {"cmd": "kubectl port-forward api 80"}, started),
        Tool("write_stdin", {"session_id": 7, "chars": ""}, ended),
    )


def test_the_start_of_a_job_that_has_ended_says_so_through_later_passes():
    start, end = job_and_its_end()
    messages = anthropic(session(Reply("Forwarding.", start), Reply(end)))

    for keep in (0.1, 0):
        messages = compact_messages(messages, keep=keep).messages

        assert calls_in(messages)["call_0"].output.startswith("[ctxjev: failed, ended later")


def test_the_trace_of_a_job_gives_how_it_ended():
    assert "kubectl port-forward api 80 (failed)" in str(left_of(*job_and_its_end()))


def test_a_command_s_steps_are_told_in_the_order_in_which_they_ran():
    command = bash("rm a.lock && git branch -D old && git checkout -b old", lines("log"))

    assert "Bash rm a.lock, git branch -D old, git checkout -b old (ok)" in str(left_of(command))


def test_a_job_that_has_ended_can_go():
    started = bash("npm run dev", "Command running in background with ID: bq7x2k9")

    assert "call_0" not in left_of(started, Tool("KillShell", {"shell_id": "bq7x2k9"}, "Killed."))


@pytest.mark.parametrize(
    "name",
    ["todo", "TodoWrite", "write_todos", "update_plan", "manage_todo_list", "mcp__x__todo_update",
     "update_todo", "set_plan", "planning", "update_task_list"],
)  # fmt: skip
def test_the_current_to_do_list_stays_under_any_common_name(name):
    old, new = (Tool(name, {"items": lines(n, 9).split("\n")}, "Saved.") for n in ("old", "new"))
    looked = Tool(name, {}, "Nine items.")

    left = left_of(old, new, looked)

    assert "call_0" not in left
    assert left["call_1"][1:3] == (new.arguments, new.output)


@pytest.mark.parametrize(
    "skill",
    [
        Tool("Skill", {"skill": "release"}, lines("step", 12)),
        Tool("load_skill", {"name": "release"}, lines("step", 12)),
        bash("cat .agents/skills/release/SKILL.md", lines("step", 12)),
    ],
)
def test_a_skill_stays_whole_until_the_next_request(skill):
    request = "That is done, so now for something quite different from it."

    assert left_of(skill, Reply("Ready?"), "Go on.", keep=0.15)["call_0"].output == skill.output
    assert skill.output not in str(left_of(skill, *filler(1), Reply("Done."), request).values())


@every_scorer
def test_the_newest_call_that_stays_of_each_tool_is_as_it_was_sent(scorer):
    for rng in seeds(4):
        script = list(turns_of_work(rng, 6))
        original = messages = anthropic([*script, "Thank you."])
        sent = calls_in(original)
        for keep in (0.6, 0.6, 0.4):
            messages = compact_messages(messages, keep=keep, scorer=scorer).messages

            newest = {call.name: key for key, call in calls_in(messages).items()}
            left = calls_in(messages)
            assert all(left[key].arguments == sent[key].arguments for key in newest.values())


@pytest.mark.parametrize("glob", ["issue_*", "issue_refund", "call_[01]", "*refund"])
def test_pin_takes_globs(glob):
    refunds = [Tool("issue_refund", {"order": n}, lines(f"r{n}")) for n in range(2)]

    left = left_of(*refunds, pin=[glob])

    assert [left[f"call_{n}"].output for n in range(2)] == [tool.output for tool in refunds]


@pytest.mark.parametrize(
    ("name", "key", "step"),
    [
        ("update_tasks", "tasks", {"title": "Ship it", "status": "pending"}),
        ("todo_manager", "items", {"text": "Ship it", "done": False}),
        ("create_plan", "steps", "Ship it"),
    ],
)
def test_the_latest_list_of_steps_stays_whatever_its_tool_is_called(name, key, step):
    arguments = {key: [step] * 40}

    assert left_of(Tool(name, arguments, "Saved."))["call_0"][1] == arguments


def test_a_job_that_the_host_reported_as_over_does_not_pass_for_running():
    start = bash("./serve", f"Command running in background with ID: b7\n{lines('log')}")
    notice = "<task-notification>b7 completed</task-notification>"

    assert "ended later" in left_of(Reply("Starting.", start), notice)["call_0"].output
    assert "./serve (returned)" in str(left_of(start, notice))


def test_an_action_is_not_told_after_a_later_call_that_stays():
    question = Tool("AskUserQuestion", {"question": "Ship it?"}, "Yes.")
    first = Reply("Looking.", read("a.py", lines("a")))

    left = left_of(first, write("plan.md", lines("plan")), question)

    assert "after this: Write plan.md (ok)" in left["call_0"].output


def test_the_words_of_a_shell_loop_are_no_actions():
    loop = bash("ls | while read f\ndo\nif true\nthen\nrm $f\nfi\ndone", lines("log"))

    assert "Bash rm $f (ok)" in str(left_of(loop))


def all_output(calls):
    return "\n".join(call.output for call in calls.values())


@pytest.mark.parametrize(
    ("tool", "told"),
    [
        (bash("go test -v ./internal/sync/ 2>&1", "ok"), "go test ./internal/sync/ (ok)"),
        (bash("pytest -q -k refund tests/test_pay.py", "ok"), "pytest …tests/test_pay.py (ok)"),
        (bash("git diff --check", ""), "git diff --check (ok)"),
        (bash("d=$(locate -r 'a b'); cat $d", ""), "locate -r '…'"),
        (bash("./fix.sh", "fix:3: bad math expression"), "→ fix:3: bad math expression (returned)"),
        (bash("./ci", "10:01 ok 1 a\n10:02 not ok 2 b"), "→ not ok 2 b (returned)"),
        (Tool("send", {"to": "a"}, "Sent:\n<error>No route</error>"), "→ <error>No route"),
        (write("/home/skills/GEMINI.md", "x"), "Write …/skills/GEMINI.md (ok)"),
        (write("docs/GEMINI.md", "x"), "Write docs/GEMINI.md (ok)"),
    ],
)
def test_a_trace_claims_no_more_and_no_less_than_was_done(tool, told):
    later = [bash(f"{runner} test", "1 passed") for runner in ("npm", "bun", "cargo")]

    assert told in all_output(left_of(tool, *later, Tool("send", {"to": "b"}, "Sent.")))


def test_a_poll_that_stays_comes_with_the_command_that_started_its_job():
    frame = "Chunk ID: 1\nWall time: 1 seconds\nProcess {}\nOutput:\n{}"
    start = Tool(
        "exec_command", {"cmd": "kubectl get pods"}, frame.format("running with session ID 71", "")
    )
    poll = Tool("write_stdin", {"session_id": 71}, frame.format("exited with code 0", "api Ready"))

    calls = left_of(start, Reply("Waiting for it.", poll))

    assert [call.name for call in calls.values()][:2] == ["exec_command", "write_stdin"]
