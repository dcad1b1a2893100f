"""A search for a path gives the file's latest text first, and no older one passes for current."""

import json
import re

import pytest

from ctxjev_core import compact_messages
from ctxjev_core.archive import Archive, tool
from tests.compact.excerpts import every_scorer, quick_count, seeds
from tests.histories import Reply, Tool, anthropic, bash, filler, lines, read, write

PATH = "/shop/pay.py"
WAYS = [
    lambda text: read(PATH, text),
    lambda text: bash(f"cat {PATH}", text),
    lambda text: write(PATH, text),
    lambda text: bash(f"cat > {PATH} <<'E'\n{text}\nE", ""),
]
DOUBT = "file changed later|may be out of date"


def version(number):
    return f"VERSION = {number}\n{lines(f'pay{number}', 25)}"


def assert_the_latest_is_first(sent, latest):
    answer = str(tool.search(Archive(), tool.scope_of(sent), PATH))
    remarks, *passages = answer.split("\n\n## ")
    shown = [
        (text, int(found[1]))
        for text in passages
        if (found := re.search(r"\n.*VERSION = (\d+)", text))
    ]
    for text, number in shown:
        assert bool(re.search(DOUBT, text.partition("\n")[0])) == (number != latest), answer
    if shown and shown[0][1] != latest:
        assert "A later call on this file is whole" in remarks, answer
        assert f"VERSION = {latest}" in json.dumps(sent)
    return len(shown)


@every_scorer
@pytest.mark.parametrize("fold", [False, True])
def test_reads_and_writes_in_any_order_through_many_passes(fold, scorer):
    seen = 0
    for rng in seeds(12):
        script, ends = ["Go."], []
        for number in range(1, 5):
            said = ["Looking."] * rng.randrange(2)
            script += [Reply(*said, rng.choice(WAYS)(version(number)))]
            script += filler(rng.choice([0, 2, 9]), f"after{number}_")
            ends.append(len(anthropic(script)))
        whole, sent, start = anthropic(script), [], 0
        for latest, end in enumerate(ends, 1):
            sent, start = sent + whole[start:end], end
            if rng.random() < 0.7:
                sent = compact_messages(
                    sent,
                    target_tokens=rng.choice([700, 1500, 3000]),
                    archive=Archive(),
                    fold=fold,
                    scorer=scorer,
                    count_tokens=quick_count,
                ).messages
            seen += assert_the_latest_is_first(sent, latest)
    assert seen


@pytest.mark.parametrize("went_too", [False, True])
def test_a_write_that_failed_is_no_version(went_too):
    refused = Tool("Write", {"file_path": PATH, "content": lines("new")}, "Denied.", failed=True)
    script = ["Go.", Reply(read(PATH, version(1))), *filler(12), Reply(refused)]
    history = anthropic(script + filler(12 * went_too, "more"))

    sent = compact_messages(history, target_tokens=900, archive=Archive()).messages

    assert assert_the_latest_is_first(sent, 1)


@pytest.mark.parametrize(
    ("query", "number"), [("docs/a.md", 1), ("/shop/docs/a.md", 1), ("a.md", 2)]
)
def test_relative_paths_that_end_alike_are_different_files(query, number):
    reads = Reply(read("docs/a.md", version(1))), Reply(read("a.md", version(2)))
    history = anthropic(["Go.", *reads, *filler(12)])
    sent = compact_messages(history, target_tokens=600, archive=Archive()).messages

    first = str(tool.search(Archive(), tool.scope_of(sent), query)).split("\n\n## ")[1]

    assert f"VERSION = {number}" in first
    assert not re.search(DOUBT, first)
