"""Rule 6 for files: replaced code never passes for current, and current code is not doubted."""

import json

import pytest

from ctxjev_core import compact_messages
from tests.compact.excerpts import every_scorer, passes
from tests.histories import Reply, Tool, anthropic, bash, calls_in, edit, lines, read, write

OLD, NEW = "RETRY_LIMIT = 30", "RETRY_LIMIT = 90"
SOURCE = f"{lines('head', 6)}\n{OLD}\n{lines('tail', 60)}"
PATCH = f"*** Begin Patch\n*** Update File: src/pay.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
UNIFIED = f"--- a/src/pay.py\n+++ b/src/pay.py\n@@ -7 +7 @@\n-{OLD}\n+{NEW}\n"
VIEW = read("/app/src/pay.py", SOURCE)
# A long result that nothing needs, so that the view could stay whole.
PADDING = read("/app/other.py", lines("other", 400))


def script(code):
    return Tool("exec", code, "Script completed\nWall time 0.1 seconds\nOutput:\n{}")


def views(view, *later, scorer="reuse", keeps=(0.3, 0.7)):
    found = passes(view, *later, PADDING, request="Raise RETRY_LIMIT.", scorer=scorer, keeps=keeps)
    return [output for output, _ in found]


@every_scorer
@pytest.mark.parametrize(
    "change",
    [
        edit("/app/src/pay.py", OLD, NEW),
        edit("/app/src/../src/pay.py", "LIMIT = 30", "LIMIT = 90"),
        write("/app/src/pay.py", SOURCE.replace(OLD, NEW)),
        Tool(
            "edit_file", {"path": "src/pay.py", "edits": [{"oldText": OLD, "newText": NEW}]}, "Ok"
        ),
        Tool("apply_patch", PATCH, "Done!"),
        Tool("apply_patch", {"patchText": PATCH}, "Done!"),
        Tool("apply_patch", {"patch": UNIFIED}, "Done!"),
        Tool("apply_diff_patch", {"diff": UNIFIED}, "Done!"),
        Tool("update_file", {"path": "src/pay.py", "content": SOURCE.replace(OLD, NEW)}, "Ok"),
        Tool("modify_file", {"filepath": "src/pay.py", "old_code": OLD, "new_code": NEW}, "Ok"),
        Tool("search_and_replace", {"path": "src/pay.py", "search": OLD, "replace": NEW}, "Ok"),
        Tool("replace_file_content", {"TargetFile": "src/pay.py", "Chunks": [{"A": OLD}]}, "Ok"),
        read("/app/src/pay.py", SOURCE.replace(OLD, NEW)),
        bash(f"cd /app && apply_patch <<'EOF'\n{PATCH}\nEOF", "Done!"),
        script(f"await tools.apply_patch({json.dumps(PATCH)})"),
        script('await tools.exec_command({cmd: "sed -i s/30/90/ pay.py", workdir: "/app/src"})'),
        bash("sed -i 's/RETRY_LIMIT = 30/RETRY_LIMIT = 90/' src/pay.py", ""),
        bash("perl -pi -e 's/30/90/' /app/src/pay.py && pytest", "1 failed", failed=True),
        bash(f"cat > src/pay.py <<'EOF'\n{NEW}\nEOF", ""),
        bash(f"tee src/pay.py <<'EOF'\n{NEW}\nEOF", NEW),
        bash("sed -i s/30/90/ src/pay.py && git push", "rejected", failed=True),
        bash("mv /tmp/new.py /app/src/pay.py", ""),
        bash("cp backup.py src/pay.py", ""),
        bash("./generate > src/pay.py", ""),
    ],
    ids=lambda change: str(change.arguments)[:50],
)
def test_a_replaced_line_is_not_quoted_and_the_note_says_why(change, scorer):
    for output in views(VIEW, change, scorer=scorer):
        assert "file changed later" in output.partition("\n")[0]
        assert OLD not in output


@every_scorer
@pytest.mark.parametrize(
    "command",
    [
        "ruff format .",
        "npx prettier --write src",
        "cargo fmt",
        "npm run lint:fix",
        "python scripts/rename.py",
        "python3 -m codegen",
        "python3 - <<'EOF'\nPath('src/pay.py').write_text(text)\nEOF",
        "git checkout main",
        "git stash pop",
        "git apply fix.patch",
        "grep -rl 30 src | xargs sed -i s/30/90/",
        "sed -i s/30/90/ src/*.py",
        'for f in a.py b.py; do sed -i s/30/90/ "$f"; done',
    ],
)
def test_after_a_command_that_may_have_rewritten_files_a_view_says_so(command, scorer):
    for output in views(VIEW, bash(command, ""), scorer=scorer):
        assert "may be out of date" in output.partition("\n")[0]


@pytest.mark.parametrize(
    "other",
    [
        edit("/app/tests/pay.py", OLD, NEW),
        edit("/app/src/pay.py", OLD, NEW, failed=True),
        write("/app/src/repay.py", NEW),
        read("/app/src/pay.py", "The file has not changed since it was last read."),
        read("/app/src/pay.py", SOURCE),
        Tool("edit_file", {"path": "src/pay.py", "old_str": OLD, "dryRun": True}, "Would do."),
        Tool("edit_file", {"path": "src/pay.py", "old_str": OLD}, "Text to replace not found."),
        Tool("create_file", {"repo": "other", "path": "src/pay.py", "content": NEW}, "Ok"),
        Tool("python", {"code": "print(open('src/pay.py').read())"}, ""),
        bash("cd /elsewhere && sed -i s/30/90/ src/pay.py", ""),
        bash("cat src/pay.py > /tmp/copy.py", ""),
        bash("cp src/pay.py /tmp/pay.py", ""),
        bash("echo 'see > src/pay.py' | wall", ""),
        bash("git commit -m 'format src/pay.py'", ""),
        bash("git checkout -b topic", ""),
        bash("git stash list && git merge-base a b", ""),
        bash("ruff format --check . && pytest", "3 passed"),
        bash("docker inspect web --format '{{.Id}}' > id.txt", ""),
        bash("grep -n '*** Begin Patch' src/pay.py", ""),
    ],
    ids=lambda other: str(other.arguments)[:50],
)
def test_a_view_of_a_file_that_nothing_changed_is_not_doubted(other):
    (output,) = views(VIEW, other, keeps=[0.05])

    assert output.startswith("[ctxjev: ok;")


@pytest.mark.parametrize("command", ["rm -f src/pay.py", "git mv src/pay.py src/billing.py"])
def test_a_view_of_a_file_that_is_gone_says_that_it_changed(command):
    assert all("file changed later" in output for output in views(VIEW, bash(command, "")))


def test_a_view_that_was_taken_after_the_change_is_current():
    tools = edit("/app/src/pay.py", OLD, NEW), read("/app/src/pay.py", SOURCE.replace(OLD, NEW))

    ((_, result),) = passes(VIEW, *tools, request="Raise RETRY_LIMIT.", keeps=[0.4])

    assert json.dumps(result.messages).count("changed later") == 1


@every_scorer
def test_an_excerpt_from_an_earlier_pass_loses_the_lines_that_are_replaced_after_it(scorer):
    script = ["Raise RETRY_LIMIT.", Reply("Looking.", VIEW), Reply("Found it.")]
    first = compact_messages(anthropic(script), keep=0.7, scorer="recency").messages
    change = edit("/app/src/pay.py", OLD, NEW, id="later")
    more = anthropic(["Go on.", Reply(change), Reply(PADDING), Reply("Done.")])

    second = compact_messages([*first, *more], keep=0.5, scorer=scorer).messages

    assert OLD in calls_in(first)["call_0"].output
    assert "file changed later" in calls_in(second)["call_0"].output
    assert OLD not in calls_in(second)["call_0"].output


@pytest.mark.parametrize(
    "action",
    [
        Tool("delete_file", {"path": "src/pay.py"}, "Ok"),
        Tool("move_file", {"source": "/app/src/pay.py", "destination": "/app/b.py"}, "Ok"),
        Tool("python", {"code": "Path('src/pay.py').write_text(text)"}, ""),
    ],
    ids=lambda action: action.name,
)
def test_after_an_unknown_action_on_a_file_its_view_says_that_it_may_be_out_of_date(action):
    assert all("may be out of date" in output for output in views(VIEW, action))


@pytest.mark.parametrize("command", ["echo FROM a > Dockerfile", "sed -i s/a/b/ Dockerfile"])
def test_a_file_with_no_extension_is_followed_too(command):
    outputs = views(read("/app/Dockerfile", SOURCE), bash(command, ""))

    assert all("file changed later" in output for output in outputs)


def test_text_that_is_appended_replaces_nothing():
    appended = Tool("write_file", {"path": "src/pay.py", "content": "x = 1", "mode": "append"}, "")

    assert OLD in views(VIEW, appended, keeps=[0.7])[0]


def test_the_same_command_in_another_folder_reads_another_file():
    first, second = (bash("cat pay.py", text) for text in (SOURCE, SOURCE.replace(OLD, NEW)))

    (output,) = views(first, bash("cd ../other", ""), second, keeps=[0.05])

    assert output.startswith("[ctxjev: ok;")
