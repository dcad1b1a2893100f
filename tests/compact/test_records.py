"""Rule 6 for JSON: a value comes with its record's name, and a list says what is missing."""

import json
import re

import pytest

from tests.compact.excerpts import (
    assert_gaps_count_rightly,
    every_scorer,
    excerpts,
    nearest_above,
    seeds,
)
from tests.histories import Tool, bash, read

NAME = r"ORD-(\d{4})"
VALUE = re.compile(r"v[a-z]+(\d{4})")
WITHIN_AN_ORDER = r"(?:\W|\\n)*qty|(?:\s|\\n)*(?:\](?:\s|\\n)*)?\}|\s*\S{0,2}$"
PAGING = {"has_more": True, "next_cursor": "cursor_zz9"}


def compact_json(value):
    return json.dumps(value, separators=(",", ":"))


def json_lines(reply):
    return "\n".join(map(json.dumps, reply["orders"]))


SPELLINGS = {
    "one line": json.dumps,
    "no spaces": compact_json,
    "pretty": lambda reply: json.dumps(reply, indent=2),
    "pretty, CRLF": lambda reply: json.dumps(reply, indent="\t").replace("\n", "\r\n"),
    "bare list": lambda reply: json.dumps(reply["orders"]),
    "JSON Lines": json_lines,
    "Python": repr,
    "escaped": lambda reply: json.dumps({"type": "text", "text": json.dumps(reply)}),
    "escaped, pretty": lambda reply: json.dumps([{"text": json.dumps(reply, indent=2)}]),
    "in text": lambda reply: f"Here's what was found: {json.dumps(reply)}\nThat's all.",
    "in a fence": lambda reply: f"Found:\n```json\n{json.dumps(reply, indent=1)}\n```\nDone.",
    "nested": lambda reply: json.dumps({"data": {"viewer": {"result": reply}}}),
    "cut short": lambda reply: json.dumps(reply)[:-30],
}
every_spelling = pytest.mark.parametrize("spelling", SPELLINGS)


def order(rng, number, size):
    """Every value but the status tells which record it belongs to."""
    own = f"{number:04}"
    record = {"order_id": f"ORD-{own}", "status": "paid", "owner": f"vowner{own}"}
    if size >= 1:
        record["address"] = {"city": f"vcity{own}", "hint": f'it\'s "vdoor{own}" }}, [ \\'}
        record["tags"] = [f"vtag{own}"] * rng.randrange(4)
    if size == 2:
        record["note"] = f"The parcel vnote{own} was left at the gate. " * rng.randrange(1, 40)
    if size == 3:
        record["items"] = [{"qty": n, "text": f"vitem{own} " * 8} for n in range(rng.randrange(14))]
    return record


def reply_of(rng, size):
    orders = [order(rng, n, size) for n in range(rng.randrange(60, 90) // (size + 1))]
    odd = rng.randrange(len(orders))
    orders[odd]["status"] = "disputed"
    fields = [("orders", orders), *PAGING.items()]
    return dict(fields if rng.random() < 0.5 else fields[::-1]), odd


def generated(spelling, scorer):
    for size in range(4):
        for rng in seeds(1):
            rng.seed(f"{rng.random()}{spelling}{scorer}{size}")
            reply, odd = reply_of(rng, size)
            tool = Tool("list_orders", {"page": 1}, SPELLINGS[spelling](reply))
            request = f"Who is vowner{rng.randrange(len(reply['orders'])):04}?"
            for excerpt in excerpts(tool, request=request, scorer=scorer):
                yield excerpt, len(reply["orders"]), odd


@every_scorer
@every_spelling
def test_generated_lists_stay_true_through_three_passes(spelling, scorer):
    has_paging = spelling not in ("bare list", "JSON Lines", "cut short")
    counted = 0
    for excerpt, total, odd in generated(spelling, scorer):
        for value in VALUE.finditer(excerpt):
            assert nearest_above(NAME, excerpt, value.start()) == value[1], excerpt
        counted += assert_gaps_count_rightly(excerpt, NAME, total, WITHIN_AN_ORDER)
        if re.search(NAME, excerpt):
            assert f"ORD-{odd:04}" in excerpt, excerpt
            assert "disputed" in excerpt
            assert not has_paging or ("has_more" in excerpt and "cursor_zz9" in excerpt)
    assert counted


@every_scorer
@pytest.mark.parametrize("indent", [None, 2])
def test_a_record_is_named_by_its_key_in_a_map(scorer, indent):
    for rng in seeds(2):
        records = {f"ORD-{n:04}": order(rng, n, 2) | {"order_id": None} for n in range(14)}
        tool = Tool("get_orders", {}, json.dumps(records, indent=indent))

        for excerpt in excerpts(tool, scorer=scorer):
            for value in VALUE.finditer(excerpt):
                assert nearest_above(NAME, excerpt, value.start()) == value[1], excerpt


@every_scorer
@pytest.mark.parametrize(
    "named",
    [
        lambda name, rest: rest | {"name": name},
        lambda name, rest: {"kind": "Pod", "metadata": {"name": name}, "spec": rest},
        lambda name, rest: {"org_id": 1, "team_id": 2, "region_id": 3, "id": name} | rest,
    ],
    ids=["last", "one level down", "after other ids"],
)
def test_a_records_name_is_found_wherever_it_stands(scorer, named):
    def fields(number):
        return {f"field{n}": f"vfield{number:04} and some more words" for n in range(40)}

    records = [named(f"ORD-{n:04}", fields(n)) for n in range(8)]
    tool = bash("kubectl get pods -o json", json.dumps({"items": records}, indent=2))

    for excerpt in excerpts(tool, request="Show field20 of vfield0004.", scorer=scorer):
        assert set(VALUE.findall(excerpt)) <= set(re.findall(NAME, excerpt))


@every_scorer
@pytest.mark.parametrize("holder", ["meta", "pagination", "response_metadata", "links"])
def test_paging_fields_stay_when_they_have_an_object_of_their_own(scorer, holder):
    (rng,) = seeds(1)[:1]
    reply = {"ok": 1, "a": [order(rng, n, 0) for n in range(99)], holder: {"next": "cursor_zz9"}}
    reply["b"] = [order(rng, n, 0) for n in range(99)]

    for excerpt in excerpts(Tool("list_orders", {}, json.dumps(reply)), scorer=scorer):
        assert "cursor_zz9" in excerpt


@every_scorer
def test_rows_that_are_arrays_come_with_their_columns(scorer):
    rows = [[n, f"ORD-{n:04}", f"vowner{n:04}", n * 3.5] for n in range(200)]
    reply = {"took": 3, "columns": ["n", "order", "owner", "total"], "rows": rows}
    tool = Tool("run_report", {}, json.dumps(reply))

    for excerpt in excerpts(tool, request="Who is vowner0100?", scorer=scorer):
        assert '"columns": ["n", "order", "owner", "total"]' in excerpt
        assert VALUE.findall(excerpt) == re.findall(NAME, excerpt)


@every_scorer
def test_a_numbered_view_of_a_json_file_is_cut_between_records(scorer):
    (rng,) = seeds(1)[:1]
    rows = json.dumps([order(rng, n, 1) for n in range(40)], indent=2).split("\n")
    view = read("orders.json", "\n".join(f"{n:6}\t{row}" for n, row in enumerate(rows, 1)))

    for excerpt in excerpts(view, request="Where is vcity0021?", scorer=scorer):
        for value in VALUE.finditer(excerpt):
            assert nearest_above(NAME, excerpt, value.start()) == value[1]


def test_escaped_characters_match_the_words_that_they_spell():
    records = [{"id": f"doc{n}", "text": "今日は晴れです。" * 8} for n in range(40)]
    records[23]["text"] = "返品の期限は三十日です。"
    tool = Tool("search_docs", {"query": "規約"}, json.dumps(records))

    for excerpt in excerpts(tool, request="返品の期限を教えて", keeps=[0.15]):
        assert json.dumps(records[23]) in excerpt
