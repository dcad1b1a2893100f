"""Rule 6 for records in any notation: a value stands under its own record's name."""

import json
import re

import pytest

from ctxjev_core._understand.parts import Part
from tests.compact.excerpts import every_scorer, excerpts, nearest_above, seeds
from tests.histories import Tool, bash, read

WORDS = ["amber", "basin", "cedar", "delta", "ember", "fjord", "grove", "heron", "islet"]
OWNER, SAID = r"owner(\d+)", r"said(\d+)"

# The opening of a record, one line of its body, its closing, and what stands between records.
NOTATIONS = {
    "mail": ("From: {o}@x.example\nSubject: Re: plan\nDate: 2026-10-01\n", "{w} {s}", "", "\n"),
    "mail, numbered": ("Message {n}:\nDate: today\nFrom: {o}\n", "{w} {s}", "", "\n"),
    "mail, bold": ("**From:** {o}\n**Subject:** plan", "{w} {s}", "---", "\n"),
    "chat": ("user: {o}\nts: 17{n}", "{w} {s}", None, "\n"),
    "one header line": ("Speaker: {o}", "{w} {s}", "", "\n"),
    "other keys": ("Ticket: {o}\nState: open", "{w} {s}", "", "\n"),
    "fields alone": ("Ticket: {o}\nState: open", "Note{j}: {w} {s}", None, "\n"),
    "numbered items": ("{n}. Ticket {o}\n   State: open", "   {w} {s}", "", "\n"),
    "git log": ("commit {n:040}\nAuthor: {o} <a@x>\nDate:   today\n", "    {w} {s}", "", "\n"),
    "describe": (
        "Name:         {o}\nNamespace:    shop\nLabels:       a=b\n              c=d\n"
        "Status:       Running\nIP:           10.0.0.1\nContainers:\n  web:",
        "    Key{j}:   {w} {s}",
        "QoS Class:    {s}\nEvents:       <none>\n\n",
        "\n",
    ),
    "YAML list": (
        "- kind: Pod\n  metadata:\n    labels:\n      a: b\n    name: {o}\n  spec:",
        "    key{j}: {w} {s}",
        None,
        "\n",
    ),
    "YAML documents": (
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {o}\nspec:",
        "  key{j}: {w} {s}",
        None,
        "\n---\n",
    ),
    "YAML, flat documents": ("---\nname: {o}", "key{j}: {w} {s}", None, "\n"),
    "YAML map": ("{o}:\n  env:", "    key{j}: {w} {s}", None, "\n"),
    "YAML text": ("- id: {o}\n  body: |", "    {w} {s}", "", "\n"),
    "INI": ("[{o}]", "key{j} = {w} {s}", "", "\n"),
    "INI, paths": ("[/srv/{o}, b]", "key{j} = {w} {s}", "", "\n"),
    "YAML, keys with colons": ("deploy:{o}:\n  env:", "    key{j}: {w} {s}", None, "\n"),
    "TOML array": (
        '[[package]]\nversion = "1"\nname = "{o}"\n\n[package.extras]',
        'key{j} = "{w} {s}"',
        "",
        "\n",
    ),
    "XML": (
        "      <item>\n        <kind>a</kind>\n        <name>{o}</name>",
        "        <note>{w} {s}</note>",
        "      </item>",
        "\n",
    ),
    "XML attribute": ('      <case name="{o}">', "<note>{w} {s}</note>", "</case>", "\n"),
    "rg": ("conf/{o}.py", "{j}:limit = {w} {s}", "", "\n"),
    "rg, no numbers": ("conf/{o}.py", "limit = {w} {s}", "", "\n"),
    "rg, colours": ("\x1b[0m\x1b[35mmy {o}\x1b[0m", "\x1b[32m{j}\x1b[0m:{w} {s}", "", "\n"),
    "linter": ("/shop/{o}.js", "  {j}:1  warning  {w} {s}", "", "\n"),
}


def records(rng, notation, count=14):
    opening, row, closing, between = NOTATIONS[notation]

    def record(n):
        body = [row] * rng.randrange(4, 22)
        forms = [opening, *body, *([] if closing is None else [closing])]
        return "\n".join(
            form.format(o=f"owner{n}", s=f"said{n}", n=n, j=j, w=" ".join(rng.choices(WORDS, k=7)))
            for j, form in enumerate(forms)
        )

    return between.join(map(record, range(1, count + 1)))


def assert_values_are_in_place(tool, scorer):
    """Returns how many there were."""
    seen = 0
    for excerpt in excerpts(tool, request="Find said9.", scorer=scorer, keeps=(0.5, 0.5, 0.5, 0.6)):
        for value in re.finditer(SAID, excerpt):
            assert nearest_above(OWNER, excerpt, value.start()) == value[1], excerpt
            seen += 1
    return seen


CARRIERS = {
    "tool": lambda text: Tool("look_up", {"q": "a"}, text),
    "CRLF": lambda text: bash("./report", text.replace("\n", "\r\n")),
    "JSON string": lambda text: Tool("look_up", {}, json.dumps({"result": text})),
}


@every_scorer
@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_value_stays_under_its_own_name_through_four_passes(notation, carrier, scorer):
    tools = (CARRIERS[carrier](records(rng, notation)) for rng in seeds(2))

    assert sum(assert_values_are_in_place(tool, scorer) for tool in tools)


@every_scorer
@pytest.mark.parametrize("notation", ["rg", "rg, no numbers", "rg, colours"])
def test_a_hit_stays_under_its_file(notation, scorer):
    tools = (bash("rg --heading limit", records(rng, notation)) for rng in seeds(2))

    assert sum(assert_values_are_in_place(tool, scorer) for tool in tools)


@every_scorer
@pytest.mark.parametrize(
    ("path", "notation"),
    [
        ("a.yaml", "YAML list"),
        ("a.yml", "YAML documents"),
        ("a.ini", "INI"),
        ("a.toml", "TOML array"),
        ("a.xml", "XML"),
        ("a.mbox", "mail"),
    ],
)
def test_so_does_a_value_in_a_numbered_file(path, notation, scorer):
    for rng in seeds(2):
        lines = records(rng, notation).split("\n")
        view = read(path, "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines, 1)))

        assert assert_values_are_in_place(view, scorer)


@every_scorer
def test_xml_on_one_line_is_split_at_its_records(scorer):
    for rng in seeds(2):
        text = re.sub(r"\n *", "", records(rng, "XML"))

        assert assert_values_are_in_place(Tool("fetch", {}, f"<items>{text}</items>"), scorer)


@every_scorer
def test_records_within_records_keep_both_names(scorer):
    for rng in seeds(2):
        rooms = (
            f"Channel: room{n}\nTopic: plans\n\n"
            + records(rng, "chat", 5).replace("said", f"in{n} said")
            for n in range(3)
        )
        tool = Tool("look_up", {}, "Date: today\nFound: 15\n\n" + "\n\n".join(rooms))

        assert assert_values_are_in_place(tool, scorer)
        for excerpt in excerpts(tool, scorer=scorer):
            for value in re.finditer(r"\bin(\d)", excerpt):
                assert nearest_above(r"room(\d)", excerpt, value.start()) == value[1], excerpt


@pytest.mark.parametrize("notation", NOTATIONS)
def test_a_value_does_not_bring_the_name_of_every_record_before_it(notation):
    part = Part("output", records(seeds(1)[0], notation, 60), 9000)
    line = next(index for index, text in enumerate(part.lines) if "said55" in text)

    needed = "\n".join(part.join(*span) for span in part.closure(line, line + 1))

    assert "55" in re.findall(OWNER, needed)
    assert len(set(re.findall(OWNER, needed))) < 5, needed


@every_scorer
def test_what_xml_comments_out_comes_with_the_marks_of_its_comment(scorer):
    for rng in seeds(2):
        view = read("a.xml", f"<items>\n<!-- disabled\n{records(rng, 'XML')}\n-->\n</items>")

        for excerpt in excerpts(view, scorer=scorer):
            assert re.search(r"(?s)<!--.*said.*-->", excerpt) or "said" not in excerpt


@every_scorer
def test_a_row_comes_with_the_cell_that_spans_it(scorer):
    rows = (
        f"<tr>{f'<td rowspan=20>owner{n // 20}</td>' * (not n % 20)}"
        f"<td>said{n // 20}</td><td>item {n} of {' '.join(WORDS)}</td></tr>"
        for n in range(100)
    )
    page = "\n".join(["<table>", "<tr><th>a</th><th>b</th><th>c</th></tr>", *rows, "</table>"])

    assert assert_values_are_in_place(Tool("fetch", {"url": "a"}, page), scorer)
