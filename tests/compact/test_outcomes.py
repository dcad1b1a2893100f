"""Rule 6 for notes: no `ok` over a failure, and the line that says why it failed."""

import json

import pytest

from ctxjev_core import compact_messages
from tests.compact.excerpts import every_scorer, excerpts, passes
from tests.histories import Reply, Tool, anthropic, bash, calls_in, lines, session

LOG = lines("log", 40)
CODEX = "Chunk ID: a\nWall time: 1 seconds\nProcess exited with code {}\nOutput:\n{}"


def outputs(tool):
    return [output for output, _ in passes(tool, keeps=(0.4, 0))]


@pytest.mark.parametrize(
    "failure",
    [
        "Error: the deployment was rolled back",
        "ERROR: relation orders does not exist",
        "  ✗ Deployment failed",
        "[ERROR] Failed to execute goal",
        "\x1b[31merror\x1b[0m: could not upload",
        "./deploy: line 3: helm: command not found",
        "cp: cannot stat 'dist': No such file or directory",
        "curl: (7) Failed to connect to localhost port 80",
        "make: *** [Makefile:4: all] Error 2",
        " ! [rejected]        main -> main (fetch first)",
        "CONFLICT (content): Merge conflict in a.py",
        "Segmentation fault (core dumped)",
        "HTTP/2 502",
        "requests.exceptions.ConnectionError: refused",
    ],
)
def test_a_note_never_says_ok_over_a_failure_that_it_hides(failure):
    for output in outputs(bash("./deploy | tee log", f"{LOG}\n{failure}\n{LOG}")):
        assert failure in output
        assert not output.startswith("[ctxjev: ok")


def failing(*rows):
    return bash("./up", "\n".join(rows), failed=True)


def reply(indent=None, **fields):
    return Tool("refund", {}, json.dumps({"a": LOG, **fields, "z": LOG}, indent=indent))


@pytest.mark.parametrize(
    ("tool", "reason"),
    [
        (failing(LOG, "Server failed to start", LOG, "Cleaning up..."), "failed to start"),
        (failing(LOG, "fatal: no such ref", LOG, "0 errors in the cleanup"), "no such ref"),
        (bash("./up", f"Traceback (most recent call last):\n{LOG}\nKeyError: 1\nBye"), "KeyError"),
        (Tool("exec_command", {"cmd": "./up"}, CODEX.format(1, f"{LOG}\nin use")), "in use"),
        (reply(error={"message": "card expired"}), "card expired"),
        (reply(indent=1, success=False), '"success": false'),
        (reply(errors=[{"message": "no scope"}]), "no scope"),
        (reply(statusCode=503), '"statusCode": 503'),
    ],
)
def test_a_call_that_failed_says_so_and_why(tool, reason):
    for output in outputs(tool):
        assert output.startswith("[ctxjev: failed")
        assert reason in output


@pytest.mark.parametrize(
    "tool",
    [
        Tool("refund", {}, json.dumps({"error": None, "errors": [], "log": LOG})),
        Tool("runs", {}, json.dumps({"runs": [{"status": "failed", "log": LOG}]})),
        Tool("get_run", {}, json.dumps({"note": 'it said "error": "none"', "log": LOG})),
        bash("cat notes.md", f"Error: this is how one looks\n{LOG}"),
    ],
)
def test_a_mention_of_an_error_is_no_failure(tool):
    assert not outputs(tool)[0].startswith("[ctxjev: failed")


FRAMES = "".join(f'  File "step_{n}.py", line {n}, in run\n    step_{n}()\n' for n in range(30))
TRACEBACK = f"Traceback (most recent call last):\n{FRAMES}ValueError: shapes not aligned"
WRAPPED = json.dumps({"content": [{"text": f"Unknown tool\n{LOG}"}], "isError": True})


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (f"UserWarning: parsing dates\n{TRACEBACK}\n", "shapes not aligned"),
        (f"content=[Text(text='{WRAPPED}')] isError=False", "isError"),
    ],
)
def test_a_failure_with_no_flag_is_told_by_how_the_output_ends(output, reason):
    *_, (left, _) = passes(Tool("run_python", {"code": "go()"}, output), keeps=(0,))

    assert left.startswith("[ctxjev: failed") and reason in left


@every_scorer
def test_a_frame_comes_with_its_error(scorer):
    logs = Tool("get_logs", {}, f"{LOG}\n{TRACEBACK}\n{LOG}")

    for excerpt in excerpts(logs, request="Look at step_4.py", scorer=scorer):
        assert "ValueError" in excerpt


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [("2 issues:\n* noctx: 2", "failed"), ("Com falha: 1", "returned"), ("0 issues.", "ok")],
)
def test_a_check_whose_exit_code_a_pipe_hides_is_ok_only_if_it_says_so(ending, outcome):
    for output in outputs(bash("make lint | tail -50", f"{LOG}\n{ending}")):
        assert output.startswith(f"[ctxjev: {outcome}")


def test_an_error_that_a_passing_test_logged_comes_with_the_count():
    run = bash("bun test", f"{LOG}\nerror: Item 3 failed\n{LOG}\n 1187 pass\n 0 fail\nRan all.")

    *_, (left, _) = passes(run, bash("bun test", f"{LOG}\n 9 pass"), keeps=(0,))

    assert "1187 pass\n 0 fail" in left


def test_an_excerpt_of_a_commit_names_it():
    commit = bash("git commit -am Mend", f"{LOG}\n[main 133a5cb] Mend\n{LOG}")

    assert all("[main 133a5cb] Mend" in excerpt for excerpt in excerpts(commit))


@pytest.mark.parametrize(
    "failure",
    [
        "web1 : ok=2 changed=0 unreachable=1 failed=1",
        'psql:m.sql:3: ERROR:  relation "x" does not exist',
        "ERROR 1062 (23000) at line 4: Duplicate entry",
        "E: Unable to locate package foo",
    ],
)
def test_trouble_in_a_command_s_last_lines_stays(failure):
    for output in outputs(bash("./apply 2>&1 | tail -50", f"{LOG}\n{failure}\nBye")):
        assert failure in output
        assert not output.startswith("[ctxjev: ok")


@pytest.mark.parametrize(
    ("name", "reply", "outcome"),
    [
        ("charge", {"success": True, "result": {"status": "declined"}}, "returned"),
        ("charge", {"status": "declined"}, "failed"),
        ("switch_db", {"status": "failover_complete"}, "returned"),
        ("mark_failed", {"status": "failed"}, "returned"),
        ("rename_machine", {"id": "W17", "state": "running"}, "returned"),
        ("charge", {"ok": True, "data": {"error": "no funds"}}, "returned"),
        ("charge", {"ok": True, "data": {"status": "paid", "error": None}}, "ok"),
        ("reject_order", {"status": "rejected"}, "returned"),
        ("get_payment", {"status": "declined"}, "returned"),
    ],
)
def test_a_refusal_is_a_failure_unless_it_was_asked_for_or_only_read(name, reply, outcome):
    tool = Tool(name, {"id": "W17"}, json.dumps({**reply, "log": LOG}))

    assert outputs(tool)[-1].startswith(f"[ctxjev: {outcome};")


def test_a_refusal_inside_a_success_is_shown_in_the_excerpt_and_in_the_trace():
    reply = json.dumps({"success": True, "log": LOG, "result": {"status": "declined"}})
    charge = Tool("charge", {"id": "W17"}, reply)

    assert all("declined" in output for output in outputs(charge))
    ((_, result),) = passes(bash("ls", LOG), charge, Tool("charge", {}, "Done."), keeps=[0])
    assert 'charge W17 → "status": "declined"' in json.dumps(
        result.messages, ensure_ascii=False
    ).replace('\\"', '"')


@pytest.mark.parametrize("name", ["  ✓ gives up after 3 failures", "test_count[2 errors] PASSED"])
def test_the_name_of_a_test_that_passed_counts_no_failures(name):
    run = bash("npm test | tail", f"{LOG}\n{name}\n40 passed")

    assert outputs(run)[-1].startswith("[ctxjev: ok")


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (f"content=[Text(text={LOG!r})] isError=True", "[ctxjev: failed"),
        (
            f"content={json.dumps({'text': json.dumps({'error': 'Not loaded'})})}\n{LOG}",
            "Not loaded",
        ),
    ],
    ids=["flag", "escaped"],
)
def test_a_failure_that_a_gateway_wrapped_is_shown(reply, shown):
    assert shown in outputs(Tool("execute_tool", {"name": "save"}, reply))[-1]


def test_a_wrapped_failure_shows_its_message_and_not_its_flag():
    message = "Error executing tool add_slide: 1 validation error for add_slideArguments. "
    inner = json.dumps({"text": message + "Input should be a list. " * 40, "isError": True})
    output = f"meta=None content=[TextContent(text='{inner}', annotations=None)] isError=False"
    script = session(Reply("Adding it.", Tool("execute-tool", {"name": "add_slide"}, output)))

    call = calls_in(compact_messages(anthropic(script), keep=0).messages)["call_0"]

    assert call.output.startswith("[ctxjev: failed")
    assert message in call.output
