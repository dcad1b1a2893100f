"""Outcomes, changes and plans, in the vocabularies of different agents."""

import json

import pytest

from ctxjev_core import compact_messages
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    bash,
    calls_in,
    edit,
    filler,
    lines,
    openai_chat,
    read,
)

LOG = lines("log", 80)
OLD, NEW = "    key = make_random_key(order)", "    key = order.idempotency_key"
SOURCE = (
    f"{lines('before', 20)}\ndef charge(order):\n{OLD}\n    return pay(key)\n{lines('after', 20)}"
)


def after(*tools, render=anthropic, narrated=True, **options):
    replies = [Reply("Next." if narrated else "", tool) for tool in tools]
    script = [
        "Fix make_random_key in pay.py.",
        *replies,
        "Go on.",
        *filler(6, size=20),
        Reply("Done."),
    ]
    return calls_in(compact_messages(render(script), **options).messages)


@pytest.mark.parametrize(
    ("tool", "outcome"),
    [
        (bash("bun test", f"{LOG}\nerror: connection refused\n12 pass\n0 fail"), "ok"),
        (bash("bun test | tail", f"{LOG}\nerror: connection refused\n12 pass\n0 fail"), "ok"),
        (bash("bun test | tail", f"{LOG}\n11 pass\n1 fail"), "failed"),
        (bash("mvn test | tail", f"{LOG}\n[INFO] BUILD FAILURE"), "failed"),
        (bash("git log -- pytest.ini | head", f"{LOG}\nabc fix 2 failing tests"), "ok"),
        (bash("cat worker.log", f"Error: worker exited with code 137\n{LOG}"), "ok"),
        (bash("./run", f"Traceback (most recent call last):\n{LOG}"), "failed"),
        (
            bash("./up", f"db exited with code 0\n{LOG}\n[Command finished with exit code 1]"),
            "failed",
        ),
        (bash("./deploy", f"Stdout: {LOG}\nExit Code: 1\nSignal: (none)"), "failed"),
        (Tool("refund", {"order": 1}, json.dumps({"status": "error", "log": LOG})), "failed"),
        (Tool("refund", {"order": 1}, json.dumps({"state": "on hold", "log": LOG})), "returned"),
    ],
)
def test_a_note_gives_the_true_outcome(tool, outcome):
    assert after(tool, keep=0)["call_0"].output.startswith(f"[ctxjev: {outcome};")


@pytest.mark.parametrize(
    "view",
    [
        Tool("read_file", {"absolute_path": "/app/pay.py"}, SOURCE),
        bash("head pay.py", SOURCE),
        bash("cat -n util.py pay.py", SOURCE),
        bash("grep -rn . /app", "\n".join(f"/app/pay.py:1:{row}" for row in SOURCE.split("\n"))),
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        edit("/app/pay.py", OLD, NEW),
        Tool(
            "replace_in_file",
            {"path": "pay.py", "diff": f"------- SEARCH\n{OLD}\n=======\n{NEW}\n+++++++ REPLACE"},
            "Saved.",
        ),
    ],
)
def test_replaced_code_is_not_quoted(view, change):
    excerpt = after(view, change, keep=0.9)["call_0"].output

    assert "file changed later" in excerpt
    assert "compute_" in excerpt
    assert OLD not in excerpt


def test_a_file_that_a_here_document_replaced_is_not_quoted():
    rewrite = bash("cat > /app/pay.py <<'EOF'\nx = 1\nEOF", "")

    assert OLD not in after(read("/app/pay.py", SOURCE), rewrite, keep=0.6)["call_0"].output


def test_an_edit_of_unknown_shape_still_marks_the_view():
    change = Tool("edit_file", {"target_file": "pay.py", "code_edit": NEW}, "Applied.")

    assert "file changed later" in after(read("/app/pay.py", SOURCE), change)["call_0"].output


def test_a_refused_edit_changed_nothing():
    refused = Tool("replace", edit("pay.py", OLD, NEW).arguments, "Failed to edit, 0 occurrences.")
    view = read("pay.py", SOURCE)

    assert "changed later" not in after(view, refused, render=openai_chat)["call_0"].output


@pytest.mark.parametrize(
    "tool",
    [
        Tool("task_tracker", {"command": "plan", "task_list": [{"title": "Fix it"}]}, LOG),
        Tool("update_todo_list", {"todos": "[ ] Fix it"}, LOG),
        Tool("attempt_completion", {"result": "Done"}, f"<feedback>Not prod!</feedback>\n{LOG}"),
    ],
)
def test_plans_and_feedback_stay_whole(tool):
    assert after(tool, narrated=False, keep=0)["call_0"].output == tool.output


def test_naming_a_runner_does_not_displace_its_last_run():
    run = bash("pytest -v", f"{LOG}\n1 failed, 3 passed", failed=True)
    mention = bash("cat pytest.ini", "filterwarnings = error")

    assert "1 failed, 3 passed" in after(run, mention, narrated=False, keep=0)["call_0"].output


@pytest.mark.parametrize("page", range(5))
def test_the_record_that_the_user_asks_about_stays(page):
    def orders(number):
        rows = [
            {"order": f"W{7000000 + number * 977 + n * 13}", "state": "paid"} for n in range(70)
        ]
        return Reply(Tool("list_orders", {"page": number}, json.dumps(rows)))

    wanted = f"W{7000000 + page * 977 + 40 * 13}"
    script = ["Show my orders.", *map(orders, range(5)), Reply("Here."), f"Cancel {wanted}."]

    assert wanted in json.dumps(compact_messages(openai_chat(script)).messages[:-1])


def test_the_body_of_a_definition_stays_when_only_its_first_line_was_edited():
    body = "\n".join(f"    total_{n} = charge_item(order, {n})" for n in range(30))
    view = read("/app/pay.py", f"def charge(order):\n{body}")
    change = edit("/app/pay.py", "def charge(order):", "def charge(order, key):")

    excerpt = after(view, change, keep=0.95)["call_0"].output

    assert excerpt.count("charge_item(order") > 10
    assert "def charge(order):" not in excerpt
