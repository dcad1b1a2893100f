"""Rule 6 for tables and lists: a row comes with its header, and with the rows that stand out."""

import json
import re

import pytest

from ctxjev_core import compact_messages
from tests.compact.excerpts import (
    GAP,
    assert_gaps_count_rightly,
    every_scorer,
    excerpts,
    nearest_above,
    passes,
    seeds,
)
from tests.histories import Reply, Tool, anthropic, bash, calls_in, lines, read, session

ROW = r"row(\d{4})"


def delimited(delimiter):
    return lambda rows: "\n".join(map(delimiter.join, rows))


def padded(rows, between="   "):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [between.join(map(str.ljust, row, widths)).rstrip() for row in rows], widths


def markdown(rows, edges=True):
    lines = [" | ".join(row) for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])]
    return "\n".join(f"| {line} |" if edges else line for line in lines)


def psql(rows):
    lines, widths = padded(rows, " | ")
    rule = "-+-".join("-" * width for width in widths)
    return "\n".join([lines[0], rule, *lines[1:], f"({len(rows) - 1} rows)"])


def boxed(bar, line, *joints):
    def draw(rows):
        widths = padded(rows)[1]
        top, middle, end = (a + b.join(line * (w + 2) for w in widths) + c for a, b, c in joints)
        lines = [f"{bar} {f' {bar} '.join(map(str.ljust, row, widths))} {bar}" for row in rows]
        return "\n".join([top, lines[0], middle, *lines[1:], end])

    return draw


def underlined(rows):
    return "\n".join(padded([rows[0], ["-" * 6] * len(rows[0]), *rows[1:]])[0])


def html(rows, between="\n", within=""):
    def row(tag, cells):
        return within.join(["<tr>", *(f"<{tag}>{cell}</{tag}>" for cell in cells), "</tr>"])

    body = (row("td", cells) for cells in rows[1:])
    return between.join(["<table><thead>", row("th", rows[0]), "</thead>", *body, "</table>"])


STYLES = {
    "HTML": html,
    "HTML, one line": lambda rows: html(rows, ""),
    "HTML, a cell to a line": lambda rows: html(rows, within="\n"),
    "arrays": json.dumps,
    "arrays, indented": lambda rows: json.dumps(rows, indent=1),
    "arrays, Python": repr,
    "a sheet": lambda rows: json.dumps({"range": "A1:D9", "values": [["Pods"], *rows]}),
    "Markdown": markdown,
    "Markdown, no edges": lambda rows: markdown(rows, edges=False),
    "CSV": delimited(","),
    "CSV, CRLF": lambda rows: delimited(",")(rows).replace("\n", "\r\n"),
    "CSV, quoted": lambda rows: "\n".join(",".join(f'"{c}"' for c in row) for row in rows),
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "aligned": lambda rows: "\n".join(padded(rows)[0]),
    "capitals": lambda rows: "\n".join(padded([[c.upper() for c in rows[0]], *rows[1:]])[0]),
    "underlined": underlined,
    "psql": psql,
    "MySQL": boxed("|", "-", "+++", "+++", "+++"),
    "box drawing": boxed("│", "─", "┌┬┐", "├┼┤", "└┴┘"),
}
every_style = pytest.mark.parametrize("style", STYLES)


def table(rng, name, first, size):
    """Some cells have spaces in them, and one row has a state of its own."""
    notes = ["none", "two words", "as many as four"] if rng.random() < 0.5 else ["a", "b", "c"]
    rows = [
        [f"row{n:04}", "Running", str(rng.randrange(10**6)), rng.choice(notes)]
        for n in range(first, first + size)
    ]
    odd = rng.choice(rows)
    odd[1] = "Evicted"
    return [[f"head{name}", "state", "bytes", "note"], *rows], odd[0]


@every_scorer
@every_style
def test_generated_tables_stay_true_through_three_passes(style, scorer):
    counted = 0
    for rng in seeds(3):
        size = rng.randrange(80, 200)
        rows, odd = table(rng, "a", 0, size)
        intro = rng.choice(["", "The query took 3 ms.\n", "Results\n\n"])
        tool = Tool("run_query", {"name": "pods"}, intro + STYLES[style](rows))

        for excerpt in excerpts(tool, request=f"Is row{size // 2:04} up?", scorer=scorer):
            counted += assert_gaps_count_rightly(excerpt, ROW, size)
            if first := re.search(ROW, excerpt):
                assert "heada" in excerpt[: first.start()].lower(), excerpt
                assert odd in excerpt, excerpt
    assert counted


@every_scorer
@every_style
def test_each_of_several_tables_keeps_its_own_header(style, scorer):
    for rng in seeds(2):
        tables = [table(rng, name, 100 * n, 60)[0] for n, name in enumerate("abc")]
        tool = bash("./report", "\n\n".join(map(STYLES[style], tables)))

        for excerpt in excerpts(tool, request="Is row0130 up?", scorer=scorer):
            for row in re.finditer(ROW, excerpt):
                header = nearest_above(r"(?i)head([abc])", excerpt, row.start())
                assert (header or "").lower() == "abc"[int(row[1]) // 100], excerpt


@every_scorer
@pytest.mark.parametrize(("path", "style"), [("a.csv", "CSV"), ("a.md", "Markdown")])
def test_a_table_in_a_numbered_file_keeps_its_header(path, style, scorer):
    lines = STYLES[style](table(seeds(1)[0], "a", 0, 200)[0]).split("\n")
    view = read(path, "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines, 1)))

    for excerpt in excerpts(view, request="Is row0130 up?", scorer=scorer):
        assert lines[0] in excerpt


@every_scorer
def test_a_wide_row_comes_with_its_first_cell(scorer):
    rows = [[f"row{n:04}", *[f"cell{n:04} of a very wide row"] * 40] for n in range(12)]
    tool = Tool("run_query", {}, markdown([["heada", *["column"] * 40], *rows]))

    for excerpt in excerpts(tool, request="Find cell0007.", scorer=scorer):
        for cell in re.finditer(r"cell(\d{4})", excerpt):
            assert nearest_above(ROW, excerpt, cell.start()) == cell[1]


@every_scorer
@pytest.mark.parametrize(
    ("command", "row"),
    [
        ("rg -n limit src", "src/row{:04}.py:12:    limit = compute_the_limit(rows)"),
        ("git ls-files", "packages/core/src/row{:04}.py"),
        ("./list-orders", "- row{:04} was shipped to the depot on time"),
    ],
)
def test_a_list_says_how_many_of_its_rows_went(command, row, scorer):
    tool = bash(command, "\n".join(map(row.format, range(200))))

    for excerpt in excerpts(tool, request="Where is row0100?", scorer=scorer):
        assert assert_gaps_count_rightly(excerpt, ROW, 200) == len(GAP.findall(excerpt))


@every_scorer
def test_a_few_rows_stay_or_go_together(scorer):
    rows = [f"pod-{n}  {n}/2  CrashLoopBackOff  app={'shop,' * 50}" for n in range(4)]
    listing = "\n".join(["NAME   READY  STATUS   LABELS", *rows, "", lines("event", 30)])

    for keep in (0.3, 0.5, 0.7):
        ((output, _),) = passes(Tool("get_pods", {}, listing), scorer=scorer, keeps=(keep,))
        assert sum(row in output for row in rows) in (0, 4)


@every_scorer
def test_rows_that_are_arrays_come_with_a_long_list_of_columns(scorer):
    columns = [{"name": f"head{n}", "type": "character varying"} for n in range(9)]
    rows = table(seeds(1)[0], "a", 0, 200)[0][1:]
    tool = Tool("run_query", {}, json.dumps({"id": 1, "fields": columns, "rows": rows}))

    for excerpt in excerpts(tool, request="Is row0130 up?", scorer=scorer):
        assert json.dumps(columns) in excerpt or not re.search(ROW, excerpt)


def test_an_older_commit_comes_with_the_newest():
    rows = [f"{0xA000000 + n:x} Change the {n}th thing in some other way" for n in range(80)]
    rows[60] = "b00beef Add refund_policy_table"
    log = Reply("Looking.", bash("git log --oneline", "\n".join(rows)))
    messages = anthropic(session(log))

    output = calls_in(compact_messages(messages, "refund_policy_table").messages)["call_0"].output

    assert rows[60] in output
    assert rows[0] in output
    assert rows[30] not in output
