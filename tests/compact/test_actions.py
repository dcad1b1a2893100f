"""Rule 5: a call counts as an action unless it is known only to read."""

import json

import pytest

from ctxjev_core import compact_messages
from tests.compact.excerpts import quick_count
from tests.histories import Reply, Tool, anthropic, bash, calls_in, filler, lines

OUTPUT = lines("out", 30)


def script(code):
    return Tool("exec", code, f"Script completed\nWall time 0.1 seconds\nOutput:\n{OUTPUT}")


def left_of(tool, **body):
    """What the history still says of an old call: its arguments, or else the traces."""
    messages = anthropic(["Do it.", Reply(tool), Reply(tool), *filler(4, size=9), Reply("Done.")])
    result = compact_messages({"messages": messages, **body}, keep=0, count_tokens=quick_count)
    left = calls_in(result.messages)
    traces = (line for call in left.values() for line in call.output.split("\n"))
    told = "\n".join(line for line in traces if line.startswith("[ctxjev: before this:"))
    return json.dumps(left["call_0"][:2]) if "call_0" in left else told


@pytest.mark.parametrize(
    "command",
    [
        "ls && rm -r build",
        "cat a.txt > b.txt",
        "echo done &> log",
        "echo done >| log",
        "echo done >&log",
        "cat a | tee b",
        "sort -o names names",
        "uniq names unique-names",
        "tree -o listing",
        "xxd -r dump binary",
        "date -s tomorrow",
        "sed -Ei s/a/b/ x",
        "sed \\\n  -i s/a/b/ x",
        "sed -n '/a/w found' x",
        "awk '{ print > \"out\" }' x",
        "awk '{ print $1 | \"sh\" }' x",
        "find . \\\n  -name '*.tmp' -delete",
        "find . -ok rm {} +",
        "fd -e tmp -x rm",
        "ls | xargs rm",
        "curl localhost/orders \\\n  -X POST",
        "curl -s localhost/orders -H 'a: b\n' --data x=1",
        "curl -K request.txt",
        "gh api repos/a/b/issues -ftitle=Hi",
        "gh api -XDELETE repos/a/b",
        "gh api repos/a/b/issues \\\n  -f title=Hi",
        "git branch topic",
        "git stash",
        "git reflog expire --all",
        "git diff --output=changes.patch",
        "helm install web chart --version 1.2.3",
        "gem install rails --version '7'",
        "kubectl -n logs delete pod web",
        "echo `rm x`",
        'echo "$(rm x)"',
        "echo $(rm $(ls))",
        "diff <(./migrate) old",
        "# don't keep it\nrm x\n# it's gone",
        "ls # what's here\nrm x # it's gone",
        'echo "a << b"\nrm x',
        "grep a <<< word\nrm x",
        "cat <<EOF\n$(rm x)\nEOF",
        "cat <<'END-1'\ntext\nEND-1\nrm x",
        "for f in *.tmp; do rm $f; done",
        "if test -f x; then mv x y; fi",
        "TOKEN=1 ./deploy",
        "Get-ChildItem | Where-Object { Remove-Item $_ }",
        "Format-Volume -DriveLetter D",
        "echo start\n" * 400 + "rm x\n" + "echo end\n" * 400,
    ],
    ids=lambda command: command[:40],
)
def test_a_command_that_acts_is_never_taken_for_a_read(command):
    assert "Bash" in left_of(bash(command, OUTPUT))


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py",
        "cd src && rg -n 'a > b' . 2>/dev/null | sort | uniq -c | head -5",
        "git status --short; git log --oneline -5 2>&1",
        "git diff \\\n  --stat",
        "sed -n '1,80p' a.py",
        "sed -n '/^def /,/^class /p' a.py",
        "awk '$3 > 5 { print $1 }' a.txt",
        "find . -name '*.py' | xargs wc -l",
        "curl -s localhost/health",
        "gh api repos/a/b/pulls --jq '.[].title'",
        "kubectl -n shop get pods",
        "node --version && git commit --help",
        "# what's here\nls",
        "echo '$(rm x) `rm y`'",
        'wc -l "$(git rev-parse --show-toplevel)/a.py"',
        "cat <<'EOF'\nrm x\nEOF",
        "for f in *.py; do echo $f; head -3 $f; done",
    ],
)
def test_a_command_that_only_reads_leaves_nothing(command):
    assert left_of(bash(command, OUTPUT)) == ""


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("issue_refund", {"order": "W17"}),
        ("page_oncall", {"team": "W17"}),
        ("mcp__slack__chat_postMessage", {"channel": "W17"}),
        ("frobnicate", {"order": {"lines": [{"sku": "W17"}]}}),
        ("send_email", {"to": ["W17"], "urgent": True}),
        ("get_or_create_user", {"name": "W17"}),
        ("purge_logs", {"service": "W17"}),
        ("restore_snapshot", {"name": "W17"}),
        ("append_to_list", {"item": "W17"}),
        ("mailing_list_subscribe", {"list": "W17"}),
        ("increment_count", {"counter": "W17"}),
        ("recall_shipment", {"order": "W17"}),
        ("mark_as_read", {"mail": "W17"}),
        ("open_ticket", {"title": "W17", "file": "trace.log"}),
        ("open_account", {"file": "W17.pdf"}),
        ("send_sms", {"input": "test W17"}),
        ("thermostat", {"command": "set W17"}),
        ("post_reply", {"query": "Show W17 the door"}),
        ("query", {"sql": "SELECT 1; DROP INDEX W17"}),
        ("query", {"sql": "UPDATE W17 o\nSET paid = 1"}),
        ("query", {"sql": "WITH gone AS (DELETE\nFROM W17) SELECT 1"}),
        ("query", {"sql": "SELECT * INTO W17 FROM orders"}),
        ("query", {"sql": "CALL W17()"}),
        ("db_query", {"query": "TRUNCATE W17"}),
        ("graphql_query", {"query": "mutation { W17 }"}),
        ("fetch", {"url": "W17", "method": "post"}),
        ("fetch", {"url": "W17", "options": {"method": "DELETE"}}),
        ("ticket_manager", {"action": "close", "id": "W17"}),
        ("task_list", {"action": "delete", "id": "W17"}),
        ("query_db", {"q": "DELETE FROM W17"}),
        ("redis_query", {"query": "DEL W17"}),
        ("graph_query", {"cypher": "MATCH (n:W17) DETACH DELETE n"}),
        ("mongo_query", {"query": "db.W17.deleteMany({})"}),
        ("failover_read_replica", {"id": "W17"}),
        ("warm_search_index", {"index": "W17"}),
        ("list_item_for_sale", {"sku": "W17"}),
        ("fetch", {"url": "W17", "http_method": "POST"}),
        ("pay", {**dict(zip("abcdefgh", "stuvwxyz", strict=True)), "invoice": "W17"}),
        ("Bash", {"command": f"kubectl --context {'eu-' * 20} --namespace pay delete pod W17"}),
        ("install_skill", {"name": "W17"}),
        ("Bash", {"command": "cat > W17.js <<EOF\nawait tools.get_order({})\nEOF"}),
    ],
    ids=str,
)
def test_an_action_in_any_vocabulary_leaves_its_tool_and_subject(name, arguments):
    left = left_of(Tool(name, arguments, OUTPUT))

    assert name in left
    assert "W17" in left


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("get_order_details", {"order": 1}),
        ("get_return_policy", {}),
        ("getPost", {"id": 1}),
        ("mcp__github__list_issues", {"repo": "a"}),
        ("github_list_issues", {"repo": "a"}),
        ("pods_list", {}),
        ("drive_read_file", {"id": "a"}),
        ("slack_search_messages", {"text": "a"}),
        ("list_orders_for_user", {"id": "a"}),
        ("redis_query", {"query": "HGETALL user:1"}),
        ("web_search", {"query": "how to update a table and delete from it"}),
        ("search_docs", {"query": "drop table syntax"}),
        ("browser_snapshot", {}),
        ("browser_take_screenshot", {}),
        ("execute_sql", {"query": "-- totals\nSELECT updated_at FROM orders WHERE a = 'drop it';"}),
        ("http_request", {"url": "x", "method": "GET"}),
        ("str_replace_editor", {"command": "view", "path": "a.py"}),
        ("BashOutput", {"bash_id": "b1"}),
        ("ctxjev_recall", {"query": "delete from orders"}),
    ],
    ids=str,
)
def test_a_read_in_any_vocabulary_leaves_nothing(name, arguments):
    assert left_of(Tool(name, arguments, OUTPUT)) == ""


@pytest.mark.parametrize(
    ("name", "annotations", "acts"),
    [
        ("frobnicate", {"readOnlyHint": True}, False),
        ("frobnicate", {}, True),
        ("get_next_job", {"readOnlyHint": False}, True),
        ("get_next_job", {"destructiveHint": True}, True),
        ("get_next_job", {"title": "Next job"}, False),
    ],
)
def test_mcp_annotations_know_better_than_the_name(name, annotations, acts):
    tools = [{"name": name, "input_schema": {}, "annotations": annotations}]

    assert bool(left_of(Tool(name, {"queue": "a"}, OUTPUT), tools=tools)) == acts


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ('await tools.exec_command({cmd: "ls"}); await tools.exec_command({cmd: "rm x"})', "rm x"),
        ("// don't keep it\nawait tools.exec_command({cmd: `rm x`}) // it's gone", "rm x"),
        ('for (const cmd of ["ls -l", "rm x"]) await tools.exec_command({cmd})', "rm x"),
        ('const c = ["ls -l", "make"]; await tools.exec_command({cmd: c[1]})', "make"),
        ('await tools.exec_command({cmd: "ls " + rest})', "exec"),
        ("await tools.exec_command({cmd: `ls ${rest}`})", "exec"),
        ('return tools.exec_command({"cmd": "git push"})', "git push"),
        ('await tools.get_order({id: 1}); await tools["refund"]({id: "W17"})', "refund W17"),
        ('await tools.exec_command({cmd: "ls"}); await tools.refund({id: "W17"})', "refund W17"),
        ("await tools.get_order({id: 1}); const { refund } = tools; await refund(1)", "exec"),
        ("text(`${await tools.refund({id: 17})}`); await tools.get_order({id: 1})", "exec"),
        (
            'const p = "*** Begin Patch\\n*** Delete File: a.py\\n*** End Patch";\n'
            "await tools.apply_patch(p)",
            "a.py",
        ),
    ],
)
def test_an_action_inside_a_script_counts_as_it_would_outside(code, subject):
    assert subject in left_of(script(code))


def test_a_script_that_only_reads_leaves_nothing():
    code = """const all = await Promise.all([
        tools.exec_command({cmd: "rg 'tools.refund(' src", workdir: "/app", yield_time_ms: 10}),
        tools.mcp__shop__get_order({id: "W17"}),
    ]);  // don't call tools.refund() yet
    all.forEach((each) => text(`${each.output}`));"""

    assert left_of(script(code)) == ""


@pytest.mark.parametrize(
    ("tool", "told"),
    [
        (Tool("transfer", {"to": "acme", "dry_run": True}, OUTPUT), "acme, dry_run=true"),
        (Tool("set_flag", {"flag": "cart", "enabled": False}, OUTPUT), "cart, enabled=false"),
        (Tool("tag", {"tags": list("abcdefghij")}, OUTPUT), "a, b, c, d, e, f, g, …"),
        (bash(f"deploy {'a ' * 30}--dry-run {'b ' * 30}", OUTPUT), " --dry-run (ok"),
        (bash(f"rm /srv/{'deep/' * 20}cache/a.lock", OUTPUT), "rm …/cache/a.lock"),
    ],
    ids=["rehearsal", "switch", "many", "rehearsed command", "long path"],
)
def test_a_trace_keeps_what_gives_an_action_its_meaning(tool, told):
    messages = anthropic(["Do it.", Reply(tool), Reply(tool), *filler(4, size=9), Reply("Done.")])

    result = compact_messages(messages, keep=0, count_tokens=quick_count)

    assert told in "".join(call.output for call in calls_in(result.messages).values())
