"""A query finds what a conversation has lost, and nothing of any other's."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxjev_core import Compactor, compact_messages, estimate_tokens
from ctxjev_core._history import lists
from ctxjev_core._history.cuts import cut
from ctxjev_core._history.notes import Note
from ctxjev_core.archive import Archive, tool
from tests.histories import (
    Reply,
    anthropic,
    bash,
    every_format,
    filler,
    lines,
    read,
    session,
    write,
)


def row(name, arguments, stale="", **texts):
    """The line of a list for one call, whose texts are stored."""
    cuts = {key: cut(text, "owner") for key, text in texts.items()}
    Archive().store(cuts.values())
    named = tuple((key, made.id) for key, made in cuts.items())
    return lists.row(name, arguments, Note("ok", stale, named))


def listed(*rows):
    Archive().store([listing := cut("\n".join(rows) + "\n", "owner")])
    return lists.link(listing.id)


def shell(output, command="make"):
    return row("Bash", {"command": command}, output=output)


def among(text, topic="log"):
    return f"{lines(topic)}\n{text}\n{lines(topic + '2')}"


def ask(scope, query, **arguments):
    return tool.answer(Archive(), scope, {"query": query, **arguments})


def passages(scope, query):
    return ask(scope, query).split("\n\n## ")[1:]


@every_format
def test_every_line_of_a_long_loop_is_in_the_history_or_one_query_away(render):
    compactor = Compactor(trigger_tokens=4000)
    sent = compactor.apply(render(["Go.", *filler(30)]))
    scope = json.loads(json.dumps(tool.scope_of(sent)))

    wanted = [lines(f"filler{n}").split("\n")[n] for n in range(30)]
    lost = [line for line in wanted if line not in json.dumps(sent)]
    assert len(lost) > 15
    assert [line for line in lost if line not in ask(scope, line)] == []
    assert [line for line in lost if line not in ask(scope, line.split()[0])] == []


def test_no_conversation_finds_the_cuts_of_another():
    theirs = compact_messages(anthropic(session(Reply(bash("env", among("KEY=hunter2"))))), keep=0)
    Archive().store(theirs.cuts.values())
    copied = Reply(bash("cat log", "\n".join(re.findall(r"\[ctxjev.*?\]", str(theirs.messages)))))
    ours = compact_messages(
        anthropic(session(copied, *filler(3, "own"))), keep=0, archive=Archive()
    )
    (secret,) = (made.id for made in theirs.cuts.values() if "hunter2" in made.content)

    assert "hunter2" in ask(tool.scope_of(theirs.messages), "KEY")
    assert "hunter2" not in ask(tool.scope_of(ours.messages), "KEY")
    assert ask(tool.scope_of(ours.messages), "KEY", id=secret).startswith("Error: no ctxjev note")
    assert ask([], "KEY") == "Nothing has been removed from this conversation."


def test_a_passage_gives_its_call_and_the_id_and_lines_that_recall_it():
    view = "\n".join(f"{n:6}\t{line}" for n, line in enumerate(lines("a").split("\n"), 201))
    scope = [listed(row("Read", {"file_path": "a.py"}, "file changed later", output=view))]

    (passage,) = passages(scope, "a_item_30")

    heading, text = passage.split("\n", 1)
    call, state, place = heading.split(" · ")
    assert (call, state) == ('Read {"file_path": "a.py"}', "ok, file changed later")
    cut_id = re.fullmatch(r"output (c\d+), lines 229:233 of 260", place)[1]
    assert tool.answer(Archive(), scope, {"id": cut_id, "lines": "229:233"}) == text


def test_a_whole_name_beats_newer_ones_that_contain_it_and_its_definition_comes_first():
    longer = [shell(f"charge_card_{n}()\nCHARGE_CARD{n}" * 4) for n in range(400)]
    uses = [shell(f"x{n} = charge_card(order)") for n in range(20)]

    first, *others = passages([shell("def charge_card(order):"), *uses, *longer], "charge_card")

    assert first.endswith("def charge_card(order):")
    assert [text.split("\n")[1].split()[0] for text in others] == [
        f"x{n}" for n in range(19, 12, -1)
    ]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("why did the payouts fail, duplicate keys?", "payout failed: duplicate key txn_4815"),
        ("retries exhausted webhook", "Webhook delivery:\n  retry limit exhausted"),
        ("parseConfigFile", "def parse_config_file(path):"),
        ('"Duplicate KEY"', "duplicate key"),
        ("ошибка оплаты", "Ошибка оплаты заказа"),
        ("支付失败的原因", "订单支付失败，原因是余额不足"),
        ("余额不足", json.dumps({"error": "余额不足"})),
        ('say("hi")', json.dumps({"source": 'say("hi")'})),
        ("if late:\n    refund(order)", "    7\tif late:\n    8\t    refund(order)"),
        ("a.*b[", "pattern = 'a.*b['"),
    ],
)
def test_words_are_found_in_any_form(query, text):
    others = [shell(among(f"key {n} of the order failed", f"n{n}")) for n in range(30)]

    assert text in passages([shell(among(text)), *others], query)[0]


def test_an_answer_says_when_it_is_no_exact_match():
    scope = [shell(among("payout failed"))]

    assert ask(scope, "failed payout").startswith("No exact match")
    assert ask(scope, "secret_item_7") == "Nothing that was removed from this conversation matches."


def test_a_match_in_one_long_line_comes_with_its_record():
    orders = [{"id": f"ORD-{n}", "total": n} for n in range(1000, 4000)]

    (passage,) = passages([shell(json.dumps(orders))], "ORD-2175")

    assert passage.endswith('\n…{"id": "ORD-2175", "total": 2175}…')


@pytest.mark.parametrize("path", ["/shop/src/pay.py", "src/pay.py", "./src/pay.py", "pay.py"])
def test_a_path_gives_the_latest_text_of_the_file_first(path):
    file = {"file_path": "/shop/src/pay.py"}
    steps = [
        row("Read", file, output="first = 1"),
        row("Write", file, output="Written.", content="second = 2"),
        row("Edit", file, output="Edited.", old_string="second = 2", new_string="third = 3"),
        row("Edit", file | {"old_string": "third = 3", "new_string": "fourth = 4"}),
        shell("fifth = 5", "cat src/pay.py"),
    ]
    noise = [row("Read", {"file_path": "/shop/src/repay.py"}, output="no"), shell(f"M {path}")]

    for count, latest in enumerate(["first = 1", "second = 2", "third", "fourth", "fifth"], 1):
        found = passages([listed(*steps[:count]), *noise], path)
        assert latest in found[0].partition("\n")[2]
        assert any(text.endswith("first = 1") for text in found[:count])


@pytest.mark.parametrize("reads_first", [True, False])
def test_the_latest_text_is_told_by_its_lines_where_reads_and_edits_are_listed_apart(reads_first):
    file = {"file_path": "pay.py"}
    change = listed(row("Edit", file | {"old_string": "limit = 1", "new_string": "limit = 2"}))
    before, after = (row("Read", file, output=f"import os\nlimit = {n}") for n in (1, 2))

    for reads, latest in (([before], "new_string: limit = 2"), ([before, after], "os\nlimit = 2")):
        scope = [listed(*reads), change] if reads_first else [change, listed(*reads)]
        assert latest in passages(scope, "pay.py")[0]


@pytest.mark.parametrize("between", [1, 12])
@pytest.mark.parametrize("steps", [(read, read), (read, write), (write, read, write)], ids=len)
def test_a_path_gives_the_latest_text_after_many_compactions(steps, between):
    script = ["Go."]
    for number, step in enumerate(steps, 1):
        text = f"VERSION = {number}\n{lines('pay', 40)}"
        script += [Reply(step("pay.py", text)), *filler(between, f"after{number}_")]
    sent = Compactor(trigger_tokens=6000).apply(anthropic(script + filler(30)))

    assert f"VERSION = {len(steps)}" in passages(tool.scope_of(sent), "pay.py")[0]


def test_the_arguments_of_a_call_that_went_are_found_as_they_were_written():
    command = 'grep -n "a\\.b" notes.txt'
    scope = [
        listed(shell("3:a.b", command), row("ctxjev_recall", {"query": command}, output=command))
    ]

    (passage,) = passages(scope, command)

    assert f"command: {command}\n(output c" in passage
    assert passages(scope, "ctxjev") == []


def test_a_short_output_below_a_row_is_found():
    scope = [listed(row("Write", {"file_path": "a.py"}, content=lines("a")), "Wrote 60 lines")]

    assert "Wrote 60 lines" in ask(scope, "wrote 60")


def test_a_chain_of_thousands_of_lists_is_followed_to_its_end():
    chain = [cut(row("conversation", {}, text="user: Never touch migrations.") + "\n", "owner")]
    for _ in range(3000):
        chain.append(cut(lists.link(chain[-1].id) + "\n", "owner"))
    Archive().store(chain)

    assert "Never touch migrations." in ask([lists.link(chain[-1].id)], "migrations")


def test_a_file_that_was_read_many_times_is_shown_once():
    reads = [shell(among("the needle") + " " * n) for n in range(20)]

    assert len(passages([shell("another needle"), *reads], "needle")) == 2


def test_an_id_narrows_a_query_and_a_lone_grep_is_one():
    scope = [listed(shell("needle one")), listed(shell("needle two"))]

    assert "two" not in (found := ask(scope, "needle", id=scope[0].split()[-1])) and "one" in found
    assert tool.answer(Archive(), scope, {"grep": "needle"}) == ask(scope, "needle")


def test_a_damaged_cut_is_not_quoted_and_a_deleted_one_is_owned_up_to():
    scope = [shell("needle one"), shell("needle two"), shell("needle three")]
    one, two = (Archive().path(line.split()[-1][:-1]) for line in scope[:2])
    one.write_text("needle forged")
    two.unlink()

    assert [text.split("\n")[1] for text in passages(scope, "needle")] == ["needle three"]
    assert "no longer in the archive: 1." in ask(scope, "needle")


ODD_TEXT = st.text(st.sampled_from([*'aA_ß İ{}[]"\\/.\n\t1→漢', "\ud83d"]), max_size=30)


@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=60
)
@given(ODD_TEXT, ODD_TEXT, st.integers(1, 60))
def test_any_query_on_any_text_gets_an_answer_that_can_be_sent(text, query, repeats):
    odd = row(text, {"file_path": query, text: text}, output=(text + query) * repeats)
    scope = [listed(odd, f"x {{{query}}} [ctxjev: ok]"), odd]

    for arguments in ({"query": query}, {"id": odd[-20:-1], "grep": query}):
        answer = tool.answer(Archive(), scope, arguments).encode()
        assert not (query.strip() and answer.startswith(b"Error"))


def test_an_answer_fits_the_room_that_it_is_given():
    script = session(*(Reply(read(f"{n}.py", lines(f"t{n}"))) for n in range(9)))
    scope = tool.scope_of(compact_messages(anthropic(script), keep=0, archive=Archive()).messages)

    answer = tool.answer(Archive(), scope, {"query": "limit=70"}, max_tokens=250)

    assert estimate_tokens(answer) <= 250
    assert "limit=70" in answer and "[page 1 of " in answer
