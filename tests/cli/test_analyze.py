import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from rich.cells import cell_len

from ctxjev_cli.main import cli
from ctxjev_core.errors import OptionError
from tests.histories import Reply, anthropic, filler

SAMPLES = Path(__file__).parents[2] / "examples/sample-transcripts"
ENTRIES, MESSAGES = SAMPLES / "checkout-bug.json", SAMPLES / "anthropic-messages.json"


def analyze(*arguments, given=None, **variables):
    variables = {"FORCE_COLOR": None, "NO_COLOR": None, "TTY_COMPATIBLE": None, **variables}
    run = CliRunner(env=variables).invoke(
        cli,
        ["analyze", *map(str, arguments)],
        input=given and json.dumps(given),
        catch_exceptions=False,
    )
    assert (run.exit_code, run.stderr) == (0, "")
    return run.stdout


def entry(name, content, role="tool", **fields):
    return {"id": name, "role": role, "content": content, "timestamp": 0, **fields}


def test_the_report_has_a_row_for_each_entry_and_says_what_prune_would_do():
    report = analyze(ENTRIES)

    rows = [line.split()[:4] for line in report.splitlines() if line.startswith("e")]
    assert rows[:3] == [
        ["e1", "user", "drop*", "0.00"],
        ["e2", "Bash", "drop", "0.17"],
        ["e3", "Grep", "summarize", "0.33"],
    ]
    assert len(rows) == 7
    assert "prune would remove 1 of 7 entries" in report
    assert "kept: 1 as the first user entry" in report
    assert "Nothing was sent" in report


def test_json_has_the_keys_of_the_npm_package():
    report = json.loads(analyze(ENTRIES, "--json", "--offline"))

    assert report["scorer"] == "local"
    assert list(report["decisions"][0]) == [
        *("entryId", "relevance", "recency", "combinedScore", "action")
    ]
    assert list(report["savings"]) == [
        *("totalEntries", "keptEntries", "droppedEntries", "summarizedEntries"),
        *("totalTokens", "droppedTokens", "summarizableTokens"),
    ]
    assert report["prune"] == {
        "removed": ["e2", "e4"],
        "keptDrops": {"firstUserEntry": [], "lastEntries": []},
        "savedTokens": report["savings"]["droppedTokens"],
    }
    assert report["usage"]["inputTokens"] == report["usage"]["outputTokens"] == 0


def test_json_for_messages_has_the_whole_prune_result():
    plain = json.loads(analyze(MESSAGES, "--json"))["prune"]
    held = json.loads(analyze(MESSAGES, "--json", "--min-saved-tokens", 10**6))["prune"]

    assert plain.keys() >= {"summarized", "overBudget", "noteOmitted"}
    assert "heldBack" not in plain
    assert held["heldBack"] == plain["savedTokens"] > 0
    assert held["keptDrops"]["belowMinSaved"] == plain["removed"]
    assert held["cache"] == {"firstChangedMessage": None, "invalidatedTokens": 0}


@pytest.mark.parametrize("scorer", ["recency", "local", "reuse"])
@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_sample_works_with_every_offline_scorer(sample, scorer):
    report = json.loads(analyze(sample, "--json", "--scorer", scorer))

    assert len(report["decisions"]) == (7 if sample == ENTRIES else 13)
    assert all(0 <= decision["combinedScore"] <= 1 for decision in report["decisions"])


def test_the_goal_and_the_thresholds_come_from_the_flags():
    flags = ["--offline", "--goal", "fonts", "--drop-below", 0.9, "--summarize-below", 0.9]

    decisions = json.loads(analyze(ENTRIES, "--json", *flags))["decisions"]

    assert [d["entryId"] for d in decisions if d["action"] != "drop"] == ["e4"]


def test_it_warns_when_the_first_entry_would_go():
    tools_only = [entry(str(number), "output") for number in range(5)]

    assert "Warning: the first user entry goes" in analyze(ENTRIES, "--no-protect-first")
    assert "Warning: the first entry goes" in analyze("-", given=tools_only)
    assert "Warning" not in analyze(ENTRIES)


def test_a_loop_with_one_instruction_is_told_the_way_forward():
    report = analyze("-", given=anthropic(["Go.", *filler(5), Reply("Done.")]))

    assert "prune would remove nothing" in report
    assert "(--no-protect-last-turn), or use compact" in report


def test_columns_line_up_with_wide_characters():
    entries = [
        entry("決済", "| " + "二重請求" * 90, toolName="検索" * 20),
        entry("b", "| short", toolName="Bash"),
    ]

    rows = [line for line in analyze("-", given=entries).splitlines() if "|" in line]

    assert len({cell_len(row.partition("|")[0]) for row in rows}) == 1
    assert max(map(cell_len, rows)) == 100


def test_colour_is_for_terminals_and_an_entry_cannot_add_any():
    entries = [entry("\x1b[5m", "[red]x[/red] \x1b]0;title\x07", role="user")]

    assert "\x1b" not in analyze("-", given=entries)
    assert "[red]x[/red]" in analyze("-", given=entries)
    coloured = analyze("-", given=entries, FORCE_COLOR="1", TERM="xterm")
    assert "\x1b[32mkeep" in coloured
    assert "\x1b[5m" not in coloured


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([ENTRIES, "--target-tokens", 9], "--target-tokens is for messages"),
        ([ENTRIES, "--min-saved-tokens", 0], "--min-saved-tokens is for messages"),
        ([MESSAGES, "--no-protect-first"], "--no-protect-first is for entry lists"),
        ([ENTRIES, "--offline", "--scorer", "jev"], "cannot go with another scorer"),
        ([ENTRIES, "--drop-below", 0.9], "may not exceed"),
    ],
)
def test_a_flag_that_does_not_fit_is_an_error(arguments, cause):
    with pytest.raises(OptionError, match=cause):
        analyze(*arguments)
