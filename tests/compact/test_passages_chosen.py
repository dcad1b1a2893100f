"""What `reuse` chooses, in cases where any reader would agree."""

import json
import os
import subprocess
import sys

from ctxjev_core import compact_messages
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    bash,
    calls_in,
    edit,
    every_format,
    filler,
    lines,
    read,
)
from tests.invariants import checked


def results_after(script, **options):
    """Each surviving result's text, by call id."""
    messages = compact_messages(
        anthropic([*script, Reply("Thinking it over.")]), **options
    ).messages
    blocks = (b for m in messages if isinstance(m["content"], list) for b in m["content"])
    return {b["tool_use_id"]: b["content"] for b in blocks if b["type"] == "tool_result"}


def numbered(text, first=1):
    return "\n".join(f"{n:6}→{line}" for n, line in enumerate(text.split("\n"), first))


def module(topic, functions=40):
    return "\n\n".join(
        f"def {topic}_step_{n}(order):\n"
        + "\n".join(f"    {row}" for row in lines(f"{topic}{n}", 8).split("\n"))
        for n in range(functions)
    )


def test_the_function_that_the_agent_is_about_to_change_stays_whole():
    source = module("billing")
    function = next(text for text in source.split("\n\n") if "billing_step_23(" in text)
    script = [
        "Orders are charged twice.",
        Reply(read("billing.py", numbered(source), id="source")),
        *filler(4),
        Reply("The fault is in billing_step_23, at billing23_item_4.", bash("true", "")),
    ]

    assert function in results_after(script, keep=0.15)["source"]


def test_a_passage_of_a_file_starts_at_the_line_that_its_marker_gives():
    source = module("billing")
    script = ["Look.", Reply("Reading.", read("billing.py", numbered(source, 101), id="source"))]

    rows = results_after(script, keep=0.3)["source"].split("\n")

    marks = [(i, int(row[8:-1])) for i, row in enumerate(rows) if row.startswith("[… line ")]
    assert marks
    assert all(rows[i + 1] == source.split("\n")[number - 101] for i, number in marks)


def test_a_file_that_was_read_five_times_is_paid_for_once():
    source = numbered(module("billing", 10))
    script = ["Fix billing.py.", *[Reply(read("billing.py", source)) for _ in range(5)], *filler(5)]

    kept = "\n".join(results_after(script, keep=0.3).values())

    assert max(kept.count(row) for row in module("billing", 10).split("\n") if len(row) > 40) == 1


def test_a_goal_steers_what_is_kept():
    plan = "The migration plan: copy the ledger table first, then switch the readers over."
    notes = f"{lines('before', 200)}\n\n{plan}\n\n{lines('after', 200)}"
    script = ["Tidy up.", Reply(bash("make notes", notes)), "Now the rest.", *filler(20)]

    def keeps_plan(goal):
        return plan in "".join(results_after(script, keep=0.05, goal=goal).values())

    assert keeps_plan("keep the migration plan")
    assert not keeps_plan(None)


def test_one_long_line_of_json_is_cut_between_its_values():
    rows = [{"order": f"order_{n:05}", "state": "paid", "total": n * 3} for n in range(2000)]
    reply = json.dumps({"count": 2000, "orders": rows})
    script = [
        "Find the order.",
        Reply("Asking.", Tool("list_orders", {"page": 1}, reply, id="api")),
    ]

    note, *passages = results_after(script, keep=0.02)["api"].split("\n")

    passages = [text for text in passages if not text.startswith("[…")]
    assert note.startswith("[ctxjev: returned")
    assert passages[0].startswith('{"count": 2000')
    assert all(text in reply and text.rstrip().endswith((",", "}", "[")) for text in passages)


def test_text_without_spaces_is_matched_to_the_request_and_cut_at_punctuation():
    filling = "".join(f"第{n}節では倉庫の在庫と配送の手順を説明します。" for n in range(400))
    rule = "二重決済を防止するため、再試行には冪等性キーを必ず付けます。"
    page = Tool("fetch_page", {"url": "https://example.com/"}, filling + rule + filling, id="page")
    script = ["再試行で二重決済が起きます。冪等性キーを調べてください。", Reply("調べます。", page)]

    excerpt = results_after(script, keep=0.1)["page"]

    assert rule in excerpt
    assert all(row.endswith(("。", "、", "]")) for row in excerpt.split("\n"))


def test_a_push_shows_although_a_cheaper_call_stands_for_the_words():
    push = bash("git push origin main", lines("remote", 30), id="push")
    script = ["Ship it.", Reply("Pushing.", bash("pwd", "/srv"), push), *filler(10)]

    assert "git push origin main (ok)" in results_after(script, keep=0)["call_0"]


def test_a_failed_call_that_stays_still_shows_its_error():
    output = f"{lines('log', 80)}\nPermissionError: cannot open ledger.db\n{lines('after', 5)}"
    script = ["Run it.", Reply("Running.", bash("./job", output, id="job", failed=True))]

    assert "PermissionError: cannot open ledger.db" in results_after(script, keep=0)["job"]


def test_the_choice_is_the_same_in_every_process():
    script = ["Fix billing_step_3.", Reply(read("billing.py", numbered(module("billing"))))]
    script += [*filler(20), Reply(edit("billing.py", "billing_step_3(", "charge(")), Reply("Done.")]
    program = (
        "import json, sys; from ctxjev_core import compact_messages;"
        "print(json.dumps(compact_messages(json.load(sys.stdin)).messages))"
    )

    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program],
            input=json.dumps(anthropic(script)),
            env={**os.environ, "PYTHONHASHSEED": seed},
            text=True,
        )
        for seed in "123"
    }

    assert len(outputs) == 1


def test_a_view_of_a_file_that_a_shell_command_changed_says_so():
    view = Reply("Reading.", read("/app/billing.py", lines("billing"), id="view"))
    other = Reply("And this.", read("/app/orders.py", lines("orders"), id="other"))
    script = ["Fix it.", view, other, Reply(bash("sed -i 's/limit/cap/' billing.py", ""))]

    results = results_after(script, keep=0.5)

    assert "file changed later" in results["view"]
    assert "file changed later" not in results["other"]


def test_at_the_floor_a_sliver_of_gain_is_not_worth_another_change():
    talk = ["Review this.\n" + lines("request", 600), *filler(3), Reply("Done.")]
    compacted = compact_messages(anthropic(talk), target_tokens=100).messages
    more = anthropic(
        ["And this.", Reply("Yes.", read("b.py", lines("b", 8), id="new")), Reply("Ok.")]
    )

    assert compact_messages(anthropic(talk[:1]) + more, target_tokens=100).replacements
    assert not compact_messages(compacted + more, target_tokens=100).replacements


def test_the_goal_is_what_the_user_asked_for_and_not_what_the_host_said():
    goals = []

    def scorer(goal, entries, context):
        goals.append(goal)
        return [0.5] * len(entries)

    echo = "<command-name>/compact</command-name><command-args>keep the plan</command-args>"
    notices = ["<task-notification>Build finished</task-notification>", Reply("Noted."), echo]
    messages = anthropic(["Migrate the users table.", *filler(3), Reply("Done."), *notices])

    checked(messages, scorer=scorer)
    checked(messages, goal="keep the plan", scorer=scorer)

    assert goals == ["Migrate the users table.", "keep the plan"]


@every_format
def test_a_value_that_the_user_quotes_from_an_old_read_survives(render):
    setting = "retry_backoff_ms = 7350"
    config = read("limits.toml", f"{lines('top', 40)}\n\n{setting}\n\n{lines('end', 40)}")
    question = "Why is retry_backoff_ms 7350?"
    messages = render(["Tune it.", Reply(config), *filler(12), Reply("Read."), question])

    result = checked(messages)

    assert result.tokens_after < result.tokens_before / 2
    assert setting in json.dumps(result.messages)


@every_format
def test_a_shortened_listing_still_holds_whole_file_names(render):
    names = [f"handler_{n}.py" for n in range(400)]

    result = checked(render(["Go.", Reply(bash("ls", "\n".join(names))), Reply("Ok.")]), keep=0.3)

    shown = {row for row in calls_in(result.messages)["call_0"].output.split("\n") if row[0] != "["}
    assert len(shown) > 50
    assert shown < set(names)


@every_format
def test_an_unchanged_stub_does_not_stand_in_for_the_read_before_it(render):
    stub = read("a.py", "File unchanged since last read. Refer to the earlier result.")
    script = ["Go.", *filler(4), Reply(read("a.py", lines("a"))), Reply(stub), Reply("Ok.")]

    view = calls_in(checked(render(script), keep=0.4).messages)["call_4"].output

    assert "a_item_" in view
    assert "changed later" not in view
