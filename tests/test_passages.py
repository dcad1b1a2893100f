import json
import re
from pathlib import Path

import pytest

from ctxjev_core import compact_messages, prune_messages
from tests.histories import (
    FORMATS,
    Reply,
    anthropic,
    bash,
    calls_in,
    edit,
    filler,
    lines,
    png,
    read,
    write,
)
from tests.invariants import split

SESSION = json.loads((Path(__file__).parents[1] / "examples/session.json").read_bytes())
MARKER = re.compile(r"\[(?:…(?: \d+ \w+)?|(?:… )?line \d+|ctxjev.*)\]")
GUTTER = re.compile(r"(?m)^ *\d+[\t→]")
NUMBERED = "\n".join(f"{n:6}\t{row}" for n, row in enumerate(lines("tax", 200).split("\n"), 1))
SCRIPT = [
    "Fix tax_item_120 and rate_item_30",
    Reply("Reading.", read("tax.py", NUMBERED)),
    Reply("Writing.", write("rate.py", lines("rate"))),
    Reply("Editing.", edit("rate.py", lines("old", 12), lines("new", 12))),
    Reply("Fetching.", bash("curl localhost", lines("json", 300).replace("\n", ", "))),
    *filler(4),
    Reply("Done."),
]


def joined(passages, *fates, part=None):
    return "".join(p.text for p in passages if p.fate in fates and part in (None, p.part))


def compared(before, result):
    """The passages of each shortened call, with the call before and after."""
    passages = result.passages()
    originals = calls_in(before)
    for name, call in calls_in(result.messages).items():
        if call != originals[name]:
            yield passages[f"tool:{name}"], originals[name], call


@pytest.mark.parametrize("history", [SESSION, *(render(SCRIPT) for render in FORMATS)])
def test_kept_passages_are_what_the_agent_is_sent_and_with_the_cut_ones_the_original(history):
    shortened = list(compared(history, compact_messages(history, keep=0.3)))

    assert len(shortened) >= 3
    for passages, before, after in shortened:
        assert joined(passages, "kept", "cut", part="output") == before.output
        for name, value in before.arguments.items():
            assert not isinstance(value, str) or joined(passages, "kept", "cut", part=name) == value
        assert joined(passages, "added") == split(after.output)[0].rstrip("\n")
        kept, sent = joined(passages, "kept"), after.output.split("\n")
        assert all(line in kept for line in sent if not MARKER.fullmatch(line))
        for passage in passages:
            if passage[:2] == ("output", "kept") and passage.text != before.output:
                rows = GUTTER.sub("", passage.text).split("\n")
                assert all(GUTTER.sub("", after.output).count(row) for row in rows)


def test_a_second_pass_is_compared_with_what_the_first_left():
    first = compact_messages(anthropic(SCRIPT), keep=0.6).messages
    shortened = list(compared(first, compact_messages(first, keep=0.4)))

    assert any(before.output.startswith("[ctxjev") for _, before, _ in shortened)
    for passages, before, after in shortened:
        assert joined(passages, "kept", "cut", part="output") in before.output
        kept = joined(passages, "kept")
        assert all(line in kept for line in after.output.split("\n") if not MARKER.fullmatch(line))


def test_of_equal_lines_the_ones_that_were_kept_are_marked():
    history = anthropic(["Go", Reply(bash("pytest", "the same line\n" * 900 + "the same line"))])

    result = compact_messages(history, keep=0.05, keep_rounds=0, scorer="recency")

    (passages, _, _), *_ = compared(history, result)
    assert [p.fate for p in passages if p.part == "output"] == ["added", "kept", "cut", "kept"]


def test_an_untouched_entry_is_all_kept_and_a_dropped_one_all_cut():
    shot = read("shot.png", "a picture", image=png())
    result = compact_messages(anthropic(["Go", Reply(shot), *filler(6)]), keep=0)

    passages = result.passages()
    for action, fate in (("keep", "kept"), ("drop", "cut")):
        ids = [decision.entry_id for decision in result.decisions if decision.action == action]
        assert {passage.fate for name in ids for passage in passages[name]} == {fate}
    assert passages[result.decisions[1].entry_id][-1] == ("image", "cut", "image/png")


def test_what_prune_summarized_is_cut_and_its_summary_added():
    history = anthropic(["Go", *filler(8), "Go on", Reply("Done.")])

    result = prune_messages(history, summarize=lambda text: "In short.")

    argument, old, new = result.passages()[result.summarized[0]]
    assert (argument.fate, old.fate, new) == ("kept", "cut", ("output", "added", "In short."))
