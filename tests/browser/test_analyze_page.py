"""The page of `analyze` explains each verdict, and shows what `prune` would really do."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.pages import (
    EXAMPLES,
    SESSION,
    open_all,
    texts,
)
from tests.histories import (
    anthropic,
    filler,
)

ENTRIES = json.loads((EXAMPLES / "sample-transcripts/checkout-bug.json").read_bytes())


def test_it_gives_the_goal_the_thresholds_and_each_score(show):
    flags = ("--goal=Mend the rounding", "--drop-below=0.25", "--summarize-below=0.7")
    page, report = show("analyze", SESSION, *flags)

    assert page.inner_text("#goal") == "Goal: Mend the rounding"
    assert texts(page, "#legend li")[:3] == [
        "keep relevant (scores 0.7 or more)",
        "summarize worth shortening (scores under 0.7)",
        "drop removed by prune (scores under 0.25)",
    ]
    scores = [float(score) for score in texts(page, ".entry .score")]
    assert scores == pytest.approx([d["combinedScore"] for d in report["decisions"]], abs=0.0051)
    expect(page.locator(".entry .score").first).to_be_visible()


def test_only_what_prune_would_remove_is_marked_drop(show):
    page, report = show("analyze", ENTRIES)
    open_all(page)

    assert report["decisions"][0]["action"] == "drop"
    assert texts(page, ".entry .status") == ["stays"] + [
        d["action"] for d in report["decisions"][1:]
    ]
    assert page.locator(".entry.drop").count() == len(report["prune"]["removed"]) == 1
    assert page.locator(".passage.cut").count() == 1


def test_the_reason_that_an_entry_stays_is_shown_whole(show):
    page, _ = show("analyze", anthropic(["Go", *filler(1), "Keep tabs", *filler(12, "b"), "Go on"]))
    page.set_viewport_size({"width": 900, "height": 700})
    reason = page.locator(".entry.stays", has_text="Keep tabs").locator(".reason")

    expect(reason).to_have_text("in the user's words (--drop-user-text)")
    assert reason.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")


def test_what_goes_to_fit_a_target_is_not_marked_as_kept(show):
    page, report = show("analyze", anthropic(["Go", *filler(12), "Go on"]), "--target-tokens=1")

    assert page.locator(".entry.goes").count() > 0
    assert page.locator(".entry.goes, .entry.drop").count() == len(report["prune"]["removed"])
