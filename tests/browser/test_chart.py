"""The chart is to scale, and leads to any entry by mouse, finger or keyboard."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import PHONE, SESSION, expect_uncovered, texts
from tests.histories import Reply, anthropic, filler, lines, read


def test_the_chart_draws_before_and_after_to_scale_and_leads_to_an_entry(show):
    page, report = show("compact", SESSION)
    before, after = (
        sum(d[key] for d in report["decisions"]) for key in ("tokensBefore", "tokensAfter")
    )
    tall, short = (
        page.locator(f"#chart .{when}").evaluate("(path) => path.getBBox().height")
        for when in ("before", "after")
    )
    page.fill("#search", "nothing holds this")
    box = page.locator("#chart").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 1, box["y"] + 50)

    assert short / tall == pytest.approx(after / before, abs=0.001)
    expect(page.locator(".entry[open] .facts")).to_contain_text(report["decisions"][-1]["entryId"])
    expect(page.locator(".entry[open]")).to_be_in_viewport()


def test_each_lane_lies_beside_its_label(show):
    page, _ = show("analyze", SESSION)

    assert texts(page, "#lanes > [class]") == ["keep", "summarize", "drop", "stays"]
    for name in texts(page, "#lanes > [class]"):
        label, lane = (
            page.locator(f"{part} .{name}").bounding_box() for part in ("#lanes", "#chart")
        )
        assert label["y"] < lane["y"] < lane["y"] + lane["height"] < label["y"] + label["height"]


def test_the_keyboard_reaches_the_chart_and_opens_an_entry(show):
    page, report = show("analyze", SESSION)
    count = len(report["decisions"])

    for key in ("Tab", "Tab", "End", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_role("slider")).to_be_focused()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", str(count - 1))
    page.keyboard.press("Enter")

    expect(page.locator(".entry[open] .facts")).to_contain_text(report["decisions"][-2]["entryId"])
    expect_uncovered(page, ".entry[open] > summary:focus")


def tap_beside(page, selector, place, count):
    """Taps five pixels to the right of the entry at `place`, as a finger might."""
    page.set_viewport_size(PHONE)
    page.locator("#chart").scroll_into_view_if_needed()
    chart, target = (page.locator(each).bounding_box() for each in ("#chart", selector))
    x = chart["x"] + chart["width"] * (place + 0.5) / count + 5
    page.touchscreen.tap(x, target["y"] + target["height"] / 2)


def test_a_tap_near_a_large_entry_chooses_it_and_buttons_step_and_open(show):
    large = Reply(read("large.py", lines("large", 400)))
    script = ["Go", *filler(100, size=3), large, *filler(100, "later", 3)]
    page, report = show("compact", anthropic(script), "--dry-run")

    tap_beside(page, "#chart .before", 101, len(report["decisions"]))
    expect(page.locator("#readout")).to_contain_text("large.py")
    page.tap("#later")
    expect(page.locator("#readout")).to_contain_text("later0.py")
    page.tap("#earlier")
    page.tap("#open")

    assert texts(page, ".entry[open] b") == ["large.py"]
    expect_uncovered(page, ".entry[open] > summary")


def test_a_tap_in_a_lane_chooses_an_entry_of_that_lane(show):
    script = ["Go", *filler(30, size=3), "Keep tabs", *filler(170, "later", 3), "Go on"]
    page, report = show("analyze", anthropic(script))

    tap_beside(page, "#chart .stays", 31, len(report["decisions"]))

    expect(page.locator("#readout")).to_contain_text("Keep tabs")
