"""However a tool numbers a file's lines, excerpts, later edits and recall go by those numbers."""

import re

import pytest

from ctxjev_core.archive import Archive, cut_ids_in
from tests.compact.excerpts import every_scorer, excerpts, passes
from tests.compact.test_code import FILE, numbered_lines
from tests.histories import Tool, bash, edit, read

GUTTERS = ["{:6}\t", "{}\t", "{:6}→", "{}: ", "{}:", "{:05}| ", "{} | ", "{:4} | ", "{:6}|"]
FRAMES = ["{}", "<file>\n{}\n\n(File has more lines)\n</file>"]
every_gutter = pytest.mark.parametrize("gutter", GUTTERS)


def view(gutter, lines, first=100):
    return "\n".join(gutter.format(n) + line for n, line in enumerate(lines, first))


@every_scorer
@every_gutter
@pytest.mark.parametrize("frame", FRAMES, ids=["bare", "framed"])
def test_marks_and_recall_give_the_numbers_that_were_shown(frame, gutter, scorer):
    tool, archive = read("a.py", frame.format(view(gutter, FILE[99:400]))), Archive()

    for output, result in passes(tool, request="Fix value_220.", scorer=scorer):
        archive.store(result.cuts.values())
        shown = list(numbered_lines(output))
        assert shown
        assert all(number and FILE[number - 1] == line for number, line in shown), output
        (cut_id,) = cut_ids_in(output)
        assert archive.page(cut_id, lines="220:220") == gutter.format(220) + FILE[219]


@every_scorer
@every_gutter
def test_a_line_that_was_replaced_is_never_shown(gutter, scorer):
    lines = [f"    v{n} = f({n})" for n in range(400)]
    change = edit("a.py", "\n".join(lines[:2]), "    pass")

    for excerpt in excerpts(
        read("a.py", view(gutter, lines)), change, request="Fix v1.", scorer=scorer
    ):
        assert not re.search(r"\bv[01] ", excerpt)
        assert {line for line in excerpt.split("\n") if " = " in line} <= set(lines)


def rows(delimiter, header=""):
    return header + "\n".join(f"{n}{delimiter}name{n}{delimiter}a note" for n in range(7, 400))


@every_scorer
@pytest.mark.parametrize(
    "tool",
    [
        bash("cat people.txt", rows("\t")),
        bash("head -n 500 people.txt", rows(": ")),
        bash("sed -n 50,500p people.txt", rows(" | ")),
        read("people.tsv", rows("\t")),
        read("people.txt", rows("\t", "id\tname\tnote\n")),
        read("people.md", rows(" | ", "id | name | note\n--- | --- | ---\n")),
        Tool("run_query", {}, rows("|")),
    ],
    ids=lambda tool: str(tool.arguments),
)
def test_a_column_that_counts_stays_in_its_rows(tool, scorer):
    for excerpt in excerpts(tool, request="Find name220.", scorer=scorer):
        named = re.findall(r"(?m)^(.*?)\W*name(\d+)", excerpt)
        assert named
        assert all(first == number for first, number in named), excerpt
        assert "line " not in excerpt


@pytest.mark.parametrize(
    "text",
    [rows("\t", "id\tname\tnote\n"), "\n".join(f"{n}:00 {'sunny ' * 80}" for n in range(10, 24))],
    ids=["table", "hours"],
)
def test_recall_counts_the_lines_of_data_from_the_top(text):
    (output, result), archive = next(passes(read("a.txt", text))), Archive()
    archive.store(result.cuts.values())

    assert archive.page(*cut_ids_in(output), lines="2:2") == text.split("\n")[1]
