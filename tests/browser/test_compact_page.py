"""The page of `compact` says what went, why, and how to get it back."""

import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from ctxjev_cli.page import document
from ctxjev_cli.page.compaction import of_compaction
from ctxjev_cli.streams import load
from ctxjev_core import CompactResult, compact_messages
from tests.browser.pages import EXAMPLES, LABELS, SESSION, open_all, texts
from tests.histories import Reply, anthropic, bash, calls_in, filler, lines, read
from tests.isolation import bare_environment


def test_each_decision_is_a_row_under_the_totals(show):
    page, report = show("compact", SESSION)

    assert f"{report['tokensBefore']:,} → {report['tokensAfter']:,}" in page.inner_text("h1")
    assert texts(page, ".entry .status") == [LABELS[d["action"]] for d in report["decisions"]]
    assert texts(page, ".entry .reason") == [d["reason"] for d in report["decisions"]]
    assert "summarize" not in page.inner_text("body")


def test_a_shortened_result_shows_its_kept_and_its_cut_lines(show):
    output = f"{lines('collecting', 300)}\nFAILED test_tax.py::test_rounding\n1 failed in 0.2s"
    history = anthropic(["Fix the tax", Reply(bash("pytest -q", output)), *filler(3)])
    page, report = show("compact", history)
    page.click(".entry.summarize summary >> nth=0")
    expect(page.locator(".passage.added")).to_contain_text("[ctxjev: ")

    command, *kept = "".join(f"{text.rstrip()}\n" for text in texts(page, ".kept pre")).splitlines()
    cut = "".join(texts(page, ".cut pre")).splitlines()
    [sent, *_] = calls_in(report["messages"]).values()
    assert command == "pytest -q"
    assert "FAILED test_tax.py::test_rounding" in kept
    assert kept == [line for line in sent.output.splitlines() if not line.startswith("[")]
    assert sorted(cut + kept) == sorted(output.splitlines())
    expect(page.locator(".passage.cut details pre").first).to_be_hidden()
    page.click(".passage.cut summary >> nth=0")
    expect(page.locator(".passage.cut details pre").first).to_be_visible()


def test_every_cut_has_its_command_in_its_entry(show):
    page, report = show("compact", SESSION)
    open_all(page)

    in_each = (
        "(rows) => rows.map((row) => [...row.querySelectorAll('code')].map((c) => c.textContent))"
    )
    assert any(d["cutIds"] for d in report["decisions"] if d["action"] == "drop")
    assert page.locator(".entry").evaluate_all(in_each) == [
        [f"ctxjev recall {cut}" for cut in d["cutIds"]] for d in report["decisions"]
    ]


@pytest.mark.parametrize("flags", [[], ["--archive", "it's $my cuts"]])
def test_the_copied_command_recalls_the_largest_cut_from_any_folder(show, tmp_path, flags):
    output = lines("largest", 400)
    history = anthropic(["Go", Reply(read("big.py", output)), *filler(3)])
    page, _ = show("compact", history, "--keep=0", *flags)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    page.click("header .recall button")
    expect(page.locator("header .recall button")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    home = tmp_path / "home"
    recalled = subprocess.check_output(command, shell=True, cwd=home, env=bare_environment(home))

    assert recalled.decode() == output
    open_all(page)
    assert f"Get back the output:{command}Copy" in texts(page, ".entry .recall")
    expect(page.locator("#warning")).to_be_hidden()


def test_a_dry_run_says_that_nothing_is_archived_and_offers_no_command(show):
    page, _ = show("compact", SESSION, "--dry-run")
    open_all(page)

    assert "nothing is archived yet" in page.inner_text("#warning")
    assert page.locator(".recall").count() == 0


def test_folded_texts_show_their_lines_and_their_commands(page, target, monkeypatch):
    """The decisions are set here, so that the test does not depend on what folding chooses."""
    transcript = load(EXAMPLES / "session.json")
    result = compact_messages(anthropic(["See this log\nnoise", Reply("Looking now")]))
    prompt, reply = result.decisions
    contents = {"c1": "See this log\nnoise", "c2": "assistant: Looking now\nuser: Thanks"}
    result = replace(
        result,
        decisions=(
            replace(prompt, action="summarize", cut_ids=("c1",)),
            replace(reply, action="drop", tokens_after=0, cut_ids=("c2",)),
        ),
        cuts={name: SimpleNamespace(id=name, content=text) for name, text in contents.items()},
    )
    passages = {
        prompt.entry_id: [("text", "kept", "See this log\n"), ("text", "cut", "noise")],
        reply.entry_id: [("text", "cut", "Looking now")],
    }
    monkeypatch.setattr(CompactResult, "passages", lambda _: passages)
    document.write(target, of_compaction(transcript, result, dry_run=False, archive=None))
    page.goto(target.as_uri())
    open_all(page)

    assert "Of 2 texts: 0 kept, 1 shortened, 1 dropped." in page.inner_text("#remarks")
    assert texts(page, ".entry .status") == ["shortened", "dropped"]
    assert texts(page, ".entry .subject") == ["See this log\nnoise", "Looking now"]
    assert texts(page, ".passage.cut pre") == ["noise", "Looking now"]
    assert texts(page, ".entry .recall") == [
        "Get back the text:ctxjev recall c1Copy",
        "Get back all that went here:ctxjev recall c2Copy",
    ]


def totals(page, selector):
    cells = "(rows) => rows.map((row) => [...row.cells].slice(0, 3).map((c) => c.textContent))"
    rows = page.locator(f"{selector} tbody tr").evaluate_all(cells)
    return {name: tuple(int(size.replace(",", "")) for size in sizes) for name, *sizes in rows}


def test_totals_by_tool_add_up_and_lead_to_their_entries(show):
    history = anthropic(["Go", Reply(bash("make", lines("make"))), *filler(3)])
    page, report = show("compact", history)
    reads = [d for d in report["decisions"] if d["toolName"] == "Read"]

    tools = totals(page, "#tools")
    page.click("#tools >> text=Read")

    assert list(tools) == ["Read", "Bash", "thinking, attachments and the rest", "text"]
    assert tools["Read"] == tuple(sum(d[k] for d in reads) for k in ("tokensBefore", "tokensAfter"))
    assert list(map(sum, zip(*tools.values(), strict=True))) == [
        report["tokensBefore"],
        report["tokensAfter"],
    ]
    assert texts(page, ".entry .kind") == ["Read"] * 3


def test_totals_by_file_start_with_the_largest_and_lead_to_their_entries(show):
    twice = [Reply(read("src/big.py", lines(topic, 200))) for topic in ("old", "new")]
    page, report = show("compact", anthropic(["Go", *filler(8), *twice]))
    size = sum(d["tokensBefore"] for d in report["decisions"] if d["path"] == "src/big.py")

    assert len(totals(page, "#files")) == 5
    page.click("text=Show all 9")
    [(path, (before, _)), *others] = totals(page, "#files").items()
    page.click("#files >> text=src/big.py")

    assert (path, before, len(others)) == ("src/big.py", size, 8)
    assert texts(page, ".entry b") == ["big.py", "big.py"]
