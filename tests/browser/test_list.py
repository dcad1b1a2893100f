"""The list follows its controls, and what the reader is after is in sight."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.browser.pages import LABELS, PHONE, SESSION, WIDE, expect_uncovered, texts
from tests.histories import Reply, Tool, anthropic, bash, filler, lines, openai_responses, read

on_both_screens = pytest.mark.parametrize("screen", [WIDE, PHONE], ids=["wide", "phone"])
FOLDER = "/srv/" + "a-long-folder-name/" * 20
PATCH = (
    f"*** Begin Patch\n*** Update File: {FOLDER}tax.py\n@@\n-a\n+b\n"
    "*** Add File: docs/tax.md\n+Rates\n*** End Patch"
)


def test_rows_filter_by_decision_and_tool_and_sort_by_cut(show):
    page, report = show("compact", SESSION)
    changed = [d for d in report["decisions"] if d["action"] != "keep"]
    tool, count = Counter(d["toolName"] for d in changed).most_common(1)[0]
    largest = max(changed, key=lambda d: d["tokensBefore"] - d["tokensAfter"])

    page.uncheck("[name=keep]")
    assert texts(page, ".entry .status") == [LABELS[d["action"]] for d in changed]
    page.select_option("#order", "cut")
    assert texts(page, ".entry .sizes")[0] == "{tokensBefore:,} → {tokensAfter:,}".format(**largest)
    page.select_option("#kind", tool)
    assert texts(page, ".entry .kind") == [tool] * count
    assert page.inner_text("#count") == f"{count} of {len(report['decisions'])} entries"


def test_a_long_history_comes_a_thousand_rows_at_a_time(show):
    page, report = show("compact", anthropic(["Go", *filler(1100, size=20)]), "--dry-run")
    assert report["tokensBefore"] > 150_000
    assert page.locator(".entry").count() == 1000

    while page.is_visible("#more"):
        page.click("#more")

    assert page.locator(".entry").count() == len(report["decisions"])


@pytest.mark.parametrize("command", ["compact", "analyze"])
def test_a_row_leads_with_the_names_of_its_files(show, command):
    calls = [
        read(f"{FOLDER}cart.py", "x = 1"),
        read("C:\\shop\\till.py", "x = 1"),
        Tool("apply_patch", PATCH, "Done"),
        bash("/srv/shop/scripts/deploy.sh --now", "ok"),
        Tool("Grep", {"pattern": "rate", "path": FOLDER}, "none"),
        bash("git stash show -p", PATCH),
    ]
    page, _ = show(command, openai_responses(["Go", *map(Reply, calls)]))

    assert texts(page, ".subject > b:first-child") == [
        "cart.py",
        "till.py",
        "tax.py, tax.md",
        "deploy.sh",
    ]


@on_both_screens
def test_a_new_order_starts_from_the_top(show, screen):
    page, _ = show("compact", anthropic(["Go", *filler(80, size=5)]))
    page.set_viewport_size(screen)
    page.locator(".entry").last.scroll_into_view_if_needed()

    page.select_option("#order", "cut")

    expect_uncovered(page, ".entry > summary")


def test_after_back_the_list_matches_the_controls(show):
    page, _ = show("compact", SESSION)
    page.uncheck("[name=keep]")
    page.select_option("#order", "cut")
    page.fill("#search", "test")
    rows = texts(page, ".entry")

    page.goto("about:blank")
    page.go_back()

    expect(page.locator("#search")).to_have_value("test")
    expect(page.locator(".entry")).to_have_text(rows)


@on_both_screens
def test_shift_tab_never_hides_the_focus_behind_the_controls(show, screen):
    page, _ = show("compact", anthropic(["Go", *filler(40)]), "--keep=0")
    page.set_viewport_size(screen)
    page.click(".entry > summary >> nth=25")
    page.locator(".entry > summary").last.focus()

    for _ in range(40):
        page.keyboard.press("Shift+Tab")
        expect_uncovered(page, ":focus")


def test_closing_a_long_entry_from_its_middle_keeps_its_row_in_sight(show):
    script = ["Go", Reply(read("long.py", lines("long", 300))), *filler(200, size=1)]
    page, _ = show("compact", anthropic(script), "--keep=1")
    page.click(".entry:has-text('long.py') > summary")
    page.mouse.wheel(0, 3000)
    page.wait_for_function("() => scrollY >= 3000")

    expect_uncovered(page, ".entry[open] > summary")
    page.click(".entry[open] > summary")

    expect_uncovered(page, ".entry:nth-child(2) > summary")
