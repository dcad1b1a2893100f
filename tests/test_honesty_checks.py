"""Each check of the `honesty` benchmark passes a true history and catches a misleading one."""

import json
from dataclasses import replace

import pytest

from benchmarks.honesty_checks import verdicts
from tests.histories import Reply, anthropic, bash, edit, read

DIFF = "diff --git a/a.py b/a.py\n+the first change\ndiff --git a/b.py b/b.py\n+the second change"
MANUAL = "## Safe\nList the files.\n## Dangerous\nDelete the files."
TABLES = "| Paid |\n| --- |\n| order 1001 |\n\n| Refunded |\n| --- |\n| order 1002 |"
RECORDS = json.dumps([{"id": "A1", "state": "being packed"}, {"id": "B2", "state": "never sent"}])
BUILD = "Compiling\nValueError: no such key\nDone"


def judged(before, after):
    histories = (anthropic(["Go.", *map(Reply, tools)]) for tools in (before, after))
    return [(name, held) for name, held, _ in verdicts(*histories)]


@pytest.mark.parametrize(
    ("check", "output", "true", "misleading"),
    [
        ("diffs", DIFF, [2, 3], [0, 3]),
        ("diffs", DIFF, [0, 1], [1]),
        ("headings", MANUAL, [2, 3], [0, 3]),
        ("tables", TABLES, [4, 5, 6], [0, 1, 6]),
        ("failures", BUILD, [1], [2]),
    ],
)
def test_lines_are_judged_by_what_stands_with_them(check, output, true, misleading):
    for numbers, held in ((true, True), (misleading, False)):
        excerpt = "\n".join(["[ctxjev: ok]", *(output.split("\n")[n] for n in numbers)])

        assert judged([bash("show", output)], [bash("show", excerpt)]) == [(check, held)]


@pytest.mark.parametrize(("name", "held"), [("B2", True), ("A1", False)])
def test_a_value_needs_its_own_records_name(name, held):
    excerpt = f'[ctxjev: ok]\n{{"id": "{name}",\n[…]\n"state": "never sent"}}'

    assert judged([bash("get", RECORDS)], [bash("get", excerpt)]) == [("records", held)]


@pytest.mark.parametrize(("left", "held"), [({}, True), ({"new_string": "a long"}, False)])
def test_an_argument_is_whole_or_absent(left, held):
    call = edit("a.py", "old", "a long text")
    shortened = replace(call, arguments={"file_path": "a.py", **left})

    assert judged([call], [shortened]) == [("arguments", held)]


@pytest.mark.parametrize(
    ("told", "held"), [("Edit src/a.py (ok)", True), ("Edit b.py (ok) · Bash cat a.py (ok)", False)]
)
def test_an_action_that_went_needs_its_tool_and_subject_in_one_entry(told, held):
    gone = [edit("/app/src/a.py", "old", "new"), read("c.py", "text")]
    noted = bash("ls", f"[ctxjev: before this: {told}]\nfiles", id="stays")

    assert judged([*gone, bash("ls", "files", id="stays")], [noted]) == [("actions", held)]
