"""Search goes to each hit, and says whether it was kept or cut."""

import pytest

from tests.browser.pages import PHONE, WIDE, expect_uncovered, texts
from tests.histories import Reply, anthropic, bash, filler, lines

OUTPUT = f"{lines('log', 400)}\nA Needle (1+1)\n{lines('more', 400)}"
HISTORY = anthropic(["Go", Reply(bash("cat log", OUTPUT)), *filler(3), Reply(bash("tail", OUTPUT))])
# The first result goes, and the last is too new to be cut.
FLAGS = ("--keep=0",)


def test_each_row_shows_its_hit_and_what_became_of_it(show):
    page, _ = show("compact", HISTORY, *FLAGS)

    page.fill("#search", "needle (1+1)")

    assert texts(page, ".preview") == ["cutA Needle (1+1)", "keptA Needle (1+1)"]
    assert page.locator(".entry").count() == 2
    assert page.inner_text("#hits") == "2 hits"


@pytest.mark.parametrize("screen", [WIDE, PHONE], ids=["wide", "phone"])
def test_enter_and_the_arrows_go_round_the_hits(show, screen):
    page, _ = show("compact", HISTORY, *FLAGS)
    page.set_viewport_size(screen)
    page.fill("#search", "needle")

    for act, told in [
        (lambda: page.press("#search", "Enter"), "1 of 2: cut"),
        (lambda: page.click("#next"), "2 of 2: kept"),
        (lambda: page.click("#next"), "1 of 2: cut"),
        (lambda: page.press("#search", "Shift+Enter"), "2 of 2: kept"),
        (lambda: page.click("#previous"), "1 of 2: cut"),
    ]:
        act()
        assert page.inner_text("#hits") == told
        expect_uncovered(page, "mark.current")
        expect_uncovered(page, "#next")


def test_opening_a_row_goes_to_its_hit(show):
    page, _ = show("compact", HISTORY, *FLAGS)
    page.fill("#search", "needle")

    page.click(".entry > summary >> nth=1")

    expect_uncovered(page, ".passage.kept mark")


def test_the_last_hit_of_a_long_history_is_reached(show):
    page, _ = show("compact", anthropic(["Go", *filler(1100, size=2)]), "--keep=1")
    page.fill("#search", "limit=")

    page.press("#search", "Shift+Enter")

    assert page.inner_text("#hits") == "2,200 of 2,200: kept"
    expect_uncovered(page, "mark.current")


def test_a_cut_id_finds_its_entry(show):
    page, report = show("compact", HISTORY, *FLAGS)

    page.fill("#search", report["decisions"][1]["cutIds"][0])

    assert any("cat log" in subject for subject in texts(page, ".entry .subject"))
