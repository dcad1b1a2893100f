"""Rules 2 to 4: words stay, nothing teaches a bad habit, and the agent knows where it stands."""

import pytest

from ctxjev_core import compact_messages
from tests.histories import (
    Reply,
    System,
    Tool,
    anthropic,
    bash,
    calls_in,
    edit,
    every_format,
    filler,
    lines,
    read,
    session,
    words_in,
    write,
)
from tests.invariants import checked


def left_of(messages, **options):
    return calls_in(checked(messages, **{"keep": 0, **options}).messages)


@every_format
def test_bulky_words_stay_even_with_no_budget(render):
    messages = render(session(System(lines("rule")), Reply(lines("answer")), lines("question")))

    result = checked(messages, target_tokens=0)

    assert words_in(result.messages) == words_in(messages)
    assert result.over_budget


@every_format
@pytest.mark.parametrize(
    "tool",
    [
        Tool("ExitPlanMode", {"plan": lines("step")}, "User has approved your plan."),
        Tool("request_user_input", {"question": "Which?"}, lines("choice")),
        bash("rm -r x", f"The user doesn't want to proceed. They said:\n{lines('why')}"),
    ],
    ids=["plan", "answer", "refusal"],
)
def test_what_the_user_said_through_a_tool_stays(render, tool):
    assert left_of(render(session(Reply(tool))))["call_0"][1:3] == (tool.arguments, tool.output)


@every_format
@pytest.mark.parametrize("rounds", [1, 3])
def test_a_round_is_a_response_with_all_its_results(render, rounds):
    pairs = [Reply(read("a.py", lines(f"a{n}")), read("b.py", lines(f"b{n}"))) for n in range(6)]

    left = left_of(render(["Go.", *pairs]), keep_rounds=rounds)

    whole = [name for name, call in left.items() if not call.output.startswith("[ctxjev")]
    assert whole == [f"call_{n}" for n in range(12 - 2 * rounds, 12)]


@every_format
def test_a_latest_result_that_alone_exceeds_the_budget_is_shortened(render):
    command = f"python - <<EOF\n{lines('script', 20)}\nEOF"

    result = checked(render(["Go.", Reply(bash(command, lines("dump", 900)))]), target_tokens=2000)

    call = calls_in(result.messages)["call_0"]
    assert not result.over_budget
    assert call.arguments == {"command": command}
    assert "dump_item_" in call.output


@every_format
def test_a_sole_bulky_argument_stays_whole(render):
    command = f"python3 - <<EOF\n{lines('script')}\nEOF"

    left = left_of(render(session(Reply("Running it.", bash(command, "ok")))))["call_0"]

    assert left.arguments == {"command": command}


@every_format
def test_passages_of_an_omitted_argument_go_into_the_result_with_a_label(render):
    messages = render(["Go.", Reply(write("a.py", lines("a", 200))), Reply(write("b.py", "b = 1"))])

    call = left_of(messages, keep=0.5)["call_0"]

    assert call.arguments == {"file_path": "a.py"}
    assert "a_item_" in call.output.partition("\n[ctxjev: from content]\n")[2]


@every_format
def test_a_turn_that_reports_work_keeps_one_of_its_calls(render):
    first_turn = [*filler(3, "first"), Reply("I read all three."), "Now the rest."]

    assert left_of(render(session(*first_turn))).keys() & {"call_0", "call_1", "call_2"}


@every_format
def test_the_last_change_to_each_file_stays_in_view(render):
    changes = [
        write("new.py", lines("new")),
        edit("old.py", lines("before"), lines("after")),
        bash(f"cd src\ncat > made.py <<EOF\n{lines('made')}\nEOF", ""),
    ]

    left = str(left_of(render(session(*map(Reply, changes)))))

    assert all(name in left for name in ("new.py", "old.py", "made.py"))


@every_format
def test_only_the_current_plan_stays_whole(render):
    plans = [Tool("TodoWrite", {"todos": lines(name).split("\n")}, "Saved") for name in "ab"]

    left = left_of(render(session(*map(Reply, plans))))

    assert "call_0" not in left
    assert left["call_1"].arguments == plans[1].arguments


@every_format
def test_a_later_lint_does_not_hide_a_failing_test(render):
    tests = bash("pytest -q", f"{lines('log')}\nFAILED tests/test_a.py::test_b\n1 failed, 9 passed")
    lint = bash("ruff check .", f"{lines('lint')}\nAll checks passed!")

    left = left_of(render(session(Reply(tests), Reply(lint))))

    assert left["call_0"].output.startswith("[ctxjev: failed")
    assert "FAILED tests/test_a.py::test_b\n1 failed, 9 passed" in left["call_0"].output
    assert "All checks passed!" in left["call_1"].output


@every_format
def test_a_shortened_call_says_that_it_failed(render):
    tool = bash("./deploy", f"Error: no such host\n{lines('trace')}", failed=True)

    left = left_of(render(session(Reply("Deploying.", tool))))

    assert left["call_0"].output.startswith("[ctxjev: failed;")


@every_format
@pytest.mark.parametrize("keep", [0.3, 0.6, 0.9])
@pytest.mark.parametrize("scorer", ["reuse", "local"])
def test_replaced_code_is_never_quoted_in_an_excerpt(render, keep, scorer):
    old = "TIMEOUT_SECONDS = 30"
    source = read("config.py", f"{lines('head', 9)}\n{old}\n{lines('tail', 200)}")
    change = edit("config.py", old, "TIMEOUT_SECONDS = 90")
    script = ["Raise TIMEOUT_SECONDS.", Reply("Reading.", source), Reply(change), Reply("Done.")]

    view = left_of(render(script), keep=keep, scorer=scorer)["call_0"].output

    assert "file changed later" in view.partition("\n")[0]
    assert old not in view


def test_an_edit_that_failed_replaces_nothing():
    change = edit("a.py", lines("a", 1), "a = 0", failed=True)
    messages = anthropic(session(Reply("Reading.", read("a.py", lines("a"))), Reply(change)))

    assert "changed later" not in left_of(messages)["call_0"].output


def test_an_excerpt_of_a_numbered_file_gives_true_line_numbers():
    rows = lines("a", 300).split("\n")
    shown = "\n".join(f"{number:6}\t{row}" for number, row in enumerate(rows, 1))
    messages = anthropic(["Go.", Reply(read("a.py", shown)), Reply("Done.")])

    for keep in (0.4, 0.5):  # the second pass works on the excerpt of the first
        messages = compact_messages(messages, keep=keep, scorer="recency").messages
        excerpt = calls_in(messages)["call_0"].output.split("\n")

        starts = [(row, excerpt[i + 1]) for i, row in enumerate(excerpt) if "line " in row]
        assert len(starts) > 1
        assert all(rows[int(mark.split()[-1][:-1]) - 1] == first for mark, first in starts)


def test_no_line_of_a_long_replacement_passes_for_current():
    old = lines("old", 400)
    view = read("a.py", f"{old}\n{lines('rest', 100)}")
    change = edit("a.py", f"import beyond_the_view\n{old}", "pass")
    messages = anthropic(["Go.", Reply("Reading.", view), Reply(change), Reply("Done.")])

    excerpt = left_of(messages, keep=0.6)["call_0"].output

    assert "rest_item_" in excerpt
    assert "old_item_" not in excerpt


def test_the_latest_run_of_each_of_three_runners_stays():
    commands = ("cargo test", "pytest -q", "mypy", "ruff check .")
    runs = [bash(command, f"{lines('log')}\n{command}: 3 passed") for command in commands]

    left = left_of(anthropic(session(*map(Reply, runs))))

    shown = "\n".join(call.output for call in left.values())
    assert [command for command in commands if f"{command}: 3 passed" in shown] == [*commands[1:]]


def test_spare_room_does_not_bring_back_replaced_code_without_its_replacement():
    old = "TIMEOUT_SECONDS = 30"
    view = read("a.py", f"{lines('head', 9)}\n{old}")
    change = edit("a.py", old, lines("replacement", 900))
    messages = anthropic(["Go.", Reply("Reading.", view), Reply(change), *filler(1), Reply("Ok.")])

    assert old not in left_of(messages, keep=0.5, scorer="recency")["call_0"].output


def test_an_edit_leaves_a_file_of_the_same_name_in_another_folder_current():
    view = read("/app/client/config.py", lines("a"))
    change = edit("/app/server/config.py", lines("a", 1), "a = 0")

    left = left_of(anthropic(session(Reply("Reading.", view), Reply(change))))

    assert "changed" not in left["call_0"].output


def test_a_message_typed_in_mid_turn_stays_with_the_result_that_carries_it():
    typed = "The user sent a new message while you were working:\nLeave the migrations alone."
    tool = bash("ls", f"{lines('file')}\n<system-reminder>\n{typed}\n</system-reminder>")

    assert left_of(anthropic(session(Reply(tool))))["call_0"].output == tool.output


def test_a_test_run_that_ended_in_a_poll_keeps_its_outcome():
    started = Tool(
        "exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n"
    )
    ending = f"Process exited with code 1\nOutput:\n{lines('log')}\n2 failed, 40 passed"
    poll = Tool("write_stdin", {"session_id": 7, "chars": ""}, ending)

    left = left_of(anthropic(session(Reply(started), Reply(poll))))

    assert left["call_0"].arguments == {"cmd": "pytest"}
    assert "2 failed, 40 passed" in left["call_1"].output


def test_open_tasks_stay_and_finished_ones_go():
    def created(number, subject):
        return Tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully")

    done = Tool("TaskUpdate", {"taskId": "1", "status": "completed"}, "Updated task #1 status")
    tools = [created(1, "Port the parser"), created(2, "Port the printer"), done]

    left = left_of(anthropic(session(*map(Reply, tools))))

    assert "call_0" not in left
    assert left["call_1"].arguments == {"subject": "Port the printer"}
    assert left["call_2"].arguments["status"] == "completed"


@every_format
def test_a_report_of_work_does_not_outlive_its_call(render):
    opening = Reply("Opened the PR.", bash("gh pr create", lines("pr")))

    left = calls_in(checked(render(session(*filler(3, "early"), opening)), keep=0).messages)

    assert left["call_3"].arguments == {"command": "gh pr create"}


@every_format
@pytest.mark.parametrize("keep", [0, 0.2, 0.6])
def test_no_marker_gets_into_an_argument_that_a_model_might_copy(render, keep):
    content = lines("module", 110)
    script = [*session(Reply("Writing.", write("a.py", content)), later=9), "Write a.py again."]

    arguments = calls_in(checked(render(script), keep=keep).messages)["call_0"].arguments

    assert arguments in ({"file_path": "a.py"}, {"file_path": "a.py", "content": content})


@every_format
def test_the_users_answer_in_a_tool_result_survives(render):
    question = Tool("AskUserQuestion", {"question": "Which database?"}, "Postgres")

    left = calls_in(checked(render(session(Reply(question), later=30)), keep=0).messages)

    assert left["call_0"].output == "Postgres"


@every_format
def test_a_read_and_a_listing_that_the_model_has_not_answered_stay_whole(render):
    listing = "\n".join(f"handler_{n}.py" for n in range(200))
    script = ["Go.", *filler(8), Reply(read("a.py", lines("a")), bash("ls", listing))]

    left = calls_in(checked(render(script), keep=0).messages)

    assert (left["call_8"].output, left["call_9"].output) == (lines("a"), listing)


@every_format
def test_finished_steps_and_the_last_test_result_survive(render):
    steps = [Reply(edit(f"step{n}.py", lines(f"old{n}"), lines(f"new{n}"))) for n in range(3)]
    tests = Reply(bash("pytest", f"{lines('log')}\n2 failed, 3 passed"))

    left = calls_in(checked(render(session(*steps, tests)), keep=0).messages)

    assert all(f"Edit step{n}.py (" in left["call_3"].output for n in range(3))
    assert "2 failed, 3 passed" in left["call_3"].output


def test_an_approved_plan_stays_once_through_several_passes():
    plan, approval = lines("step", 40), "User has approved your plan. It is saved in plan.md."
    approved = Tool("ExitPlanMode", {"plan": plan}, f"{approval}\n\n## Approved Plan:\n{plan}")
    messages = anthropic(["Plan it.", Reply("", approved), *filler(8), Reply("Done.")])

    for _ in range(3):
        messages = compact_messages(messages, keep=0).messages
        call = calls_in(messages)["call_0"]
        assert call.arguments == {"plan": plan}
        assert approval in call.output
        assert plan.split("\n")[0] not in call.output


def test_a_plan_that_the_user_edited_stays_as_approved():
    plan = lines("step", 40)
    output = f"User has approved your plan.\n\n## Approved Plan:\n{plan}\nLeave billing alone."
    script = ["Plan it.", Reply("", Tool("ExitPlanMode", {"plan": plan}, output)), *filler(8)]

    assert calls_in(compact_messages(anthropic(script), keep=0).messages)["call_0"].output == output
