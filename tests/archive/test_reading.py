"""Part of a cut: by its line numbers, by some text, or a page at a time."""

import json
import re

import pytest

from ctxjev_core import estimate_tokens
from ctxjev_core._history.cuts import cut
from ctxjev_core.archive import Archive, tool
from tests.histories import lines


def stored(text, **options):
    Archive().store([made := cut(text, "owner", **options)])
    return made.id


def view(first, size=40, mark="\t"):
    return "\n".join(f"{n:6}{mark}text of {n}" for n in range(first, first + size))


@pytest.mark.parametrize(
    "text",
    [
        view(201),
        view(201, mark="→"),
        f"The file was edited:\n{view(201)}\n\n<reminder>\nBe careful.\n</reminder>",
        f"{view(1)}\n{view(201)}",
    ],
    ids=["tab", "arrow", "framed", "two ranges"],
)
def test_a_numbered_view_goes_by_its_own_numbers(text):
    cut_id = stored(text)

    assert re.findall(r"of (\d+)", Archive().page(cut_id, lines="210:211")) == ["210", "211"]
    assert Archive().page(cut_id, grep="TEXT OF 222").startswith("222:")


def test_a_table_that_starts_with_numbers_is_no_view():
    cut_id = stored("\n".join(f"{n * 37}\trow {n}" for n in range(1, 50)))

    assert Archive().page(cut_id, lines="2") == "74\trow 2"


def test_part_of_a_file_keeps_the_files_numbers_and_is_stored_exactly():
    ids = [stored(lines("a"), first_line=first) for first in (1, 120, 121)]

    assert len(set(ids)) == 3
    assert {Archive().path(cut_id).read_text() for cut_id in ids} == {lines("a")}
    assert Archive().recall(ids[1]) == lines("a")
    assert Archive().page(ids[1], lines="122:122").startswith("a_item_2 ")
    assert Archive().page(ids[1], grep="a_item_2 ").startswith("122:")
    assert Archive().page(ids[1], lines="1:5") == "No line matches. This cut has lines 120:179."


@pytest.mark.parametrize("filler", ["The gate is shut. ", "Straße İ "])
def test_grep_gives_the_piece_of_a_long_line_around_each_match(filler):
    cut_id = stored(f"{filler * 2000}use the SIDE gate{filler * 2000}side gate, again")

    first, second = Archive().page(cut_id, grep="side gate").split("\n")

    assert re.fullmatch("1:….{100,200}use the SIDE gate.{200}…", first)
    assert re.fullmatch("1:….{200}side gate, again", second)


@pytest.mark.parametrize("wanted", ["ORD-1175", 'Town 175"', "店175号"])
def test_grep_gives_the_whole_record_of_json_on_one_line(wanted):
    orders = [
        {
            "id": f"ORD-{1000 + n}",
            "note": "x" * 300,
            "to": {"city": f"Town {n}", "shop": f"店{n}号"},
        }
        for n in range(1500)
    ]
    cut_id = stored(json.dumps({"orders": orders}))

    assert Archive().page(cut_id, grep=wanted) == f"1:…{json.dumps(orders[175])}…"


@pytest.mark.parametrize("max_tokens", [60, 500, 50_000])
@pytest.mark.parametrize("text", [lines("a", 600), "漢字🙂" * 900, " " * 9000], ids=len)
def test_pages_fit_their_room_and_join_up_to_the_whole(text, max_tokens):
    arguments = {"id": stored(text[: max_tokens * 40])}

    def page(number):
        return tool.look_up(Archive(), [], arguments | {"page": number}, max_tokens, any_id=True)

    total = re.search(r"of (\d+)\]$", page(1))
    pages = [page(number + 1) for number in range(int(total[1]) if total else 1)]
    assert max(map(estimate_tokens, pages)) <= max_tokens
    assert re.sub(r"\n\[page \d+ of \d+\]", "", "".join(pages)) == text[: max_tokens * 40]


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [
        ("ctxjev_recall", True),
        ("mcp__ctxjev__recall", True),
        ("mcp__plugin_ctxjev_ctxjev__recall", True),
        ("mcp_ctxjev_recall", True),
        ("ctxjev.recall", True),
        ("recall", False),
        ("mcp__memory__recall", False),
        ("ctxjev_recall_all", False),
    ],
)
def test_the_tool_is_known_under_each_clients_name_for_it(name, is_ours):
    assert tool.is_recall_tool(name) == is_ours
