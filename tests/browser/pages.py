"""What the tests of the page share."""

import json
from pathlib import Path

from playwright.sync_api import expect

EXAMPLES = Path(__file__).parents[2] / "examples"
SESSION = json.loads((EXAMPLES / "session.json").read_bytes())
PHONE = {"width": 380, "height": 700}
WIDE = {"width": 1280, "height": 720}
LABELS = {"keep": "kept", "summarize": "shortened", "drop": "dropped"}


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def open_all(page):
    page.evaluate("document.querySelectorAll('.entry').forEach((row) => { row.open = true })")
    expect(page.locator(".body")).to_have_count(page.locator(".entry").count())


def expect_uncovered(page, selector):
    """It is on the screen, and nothing lies over its top or its bottom."""
    is_on_top = """(selector) => {
        const target = document.querySelector(selector);
        const { left, width, top, bottom } = target.getBoundingClientRect();
        const at = (y) => document.elementFromPoint(left + width / 2, y);
        return target.contains(at(top + 2)) && target.contains(at(bottom - 2));
    }"""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(is_on_top, selector)
