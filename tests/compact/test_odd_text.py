"""Text that only looks like structure breaks no promise. benchmarks/extremes.py times it."""

import pytest

from ctxjev_core import compact_messages
from tests.compact.excerpts import quick_count, seeds
from tests.histories import Reply, Tool, anthropic, bash, edit, read
from tests.invariants import lost_by

PIECES = (
    *"aA \t\n\"'`\\{}[]()<>|-+=#*,;1",
    *("\r\n", '\\"', "\\n", "---", "## a\n", "**a**\n", "```\n", "<a>\n", "</a>\n", "<script>"),
    *("\n@@ -1 +1 @@\n", "\n-a", "\n+a", "\n--- a\n+++ b\n", "diff --git a b\n", "=======\n"),
    *('{"a":', '[{"a":1},', '{"id":1}', '{\\"a\\":', '":"', "{'a':", "URL: http://a\n"),
    *("| a | b |\n", "|---|---|\n", "+---+\n", "A  B\n", "a,b\n", "- a\n", "12:00:00 INFO a\n"),
    *("def a():\n", "int a(", "- listitem [ref=e1]:\n", "     1\ta\n", "[…]\n", "[… 3 rows]\n"),
    *(
        "From: a\n",
        "a:\n  b: c\n",
        "- a: b\n",
        "[a]\nb = c\n",
        "\na.py\n1:a\n",
        "\x1b[1m",
        '[["a",',
    ),
    *("<table>", "<tr><th>", "</tr>", "</table>", "<id>a</id>", "1: a\n2: b\n3: c\n"),
    *("$(", "<<E\n", "\nE\n", "sed -i ", "cat ", "tools.a(", "*** Begin Patch\n", "/*", "\\u0041"),
)


@pytest.mark.parametrize("rng", seeds(25), ids=lambda _: "")
def test_runs_of_odd_pieces_in_every_place(rng):
    runs = ("".join(rng.sample(PIECES, rng.randrange(1, 4))) * rng.randrange(90) for _ in range(9))
    text, path = f"a{''.join(runs)}.", rng.choice(["a.py", "a.md", "a.json", "a.java", "a.csv"])
    tools = [
        read(path, text),
        Tool("fetch", {}, text, failed=True),
        bash(text, text),
        Tool("exec", text, "Done."),
        edit(path, text[: len(text) // 2], "b"),
    ]
    turns = [turn for tool in tools for turn in (Reply("Next.", tool), Reply("Done."), "Go on.")]
    original = messages = anthropic(["Go.", Reply("Ready."), text, *turns])
    cuts = {}

    for fold in (False, False, True):
        scorer = rng.choice(["reuse", "recency"])
        result = compact_messages(
            messages, keep=0.6, fold=fold, scorer=scorer, count_tokens=quick_count
        )
        messages, cuts = result.messages, cuts | {k: c.content for k, c in result.cuts.items()}

        assert not list(lost_by(original, messages, cuts.__getitem__))
        assert result.passages()
