"""Any history is shown as text, and on any screen."""

import pytest
from playwright.sync_api import Error

from tests.browser.pages import PHONE, SESSION, open_all, texts
from tests.histories import Reply, Tool, anthropic, bash, lines

MARKUP = [
    "</script><script>window.ran = 1</script>",
    '<img src="missing.png" onerror="window.ran = 1">',
    '"><svg onload="window.ran = 1"></option></select>',
    "<!--<script>",
    "</style></pre></title><h1>$data ${policy} &lt;b&gt; (.*[\\",
]


@pytest.mark.parametrize("command", ["compact", "analyze"])
def test_terminal_codes_are_left_out_and_do_not_hide_a_word_from_search(show, command):
    output = (
        "\x1b[2m12:00\x1b[0m \x1b[38;5;196mFA\x1b[1mIL\x1b(B\x1b[m\r\n\x1b[?25l50%\r\x1b[2K100% "
        "\x1b]8;;file:///a.py\x1b\\a.py\x1b]8;;\x07 [0m"
    )
    page, _ = show(command, anthropic(["Go", Reply(bash("make", output))]))

    page.fill("#search", "00 fail")
    open_all(page)

    assert texts(page, "pre")[-1] == "12:00 FAIL\n50%\n100% a.py [0m"
    assert "\ufffd" not in page.text_content("main")


@pytest.mark.parametrize("command", ["compact", "analyze"])
def test_markup_in_results_names_and_ids_stays_text(show, command):
    tools = [Tool(text, {text: text}, f"{text}\n{lines('row')}", id=text) for text in MARKUP]
    history = anthropic([" ".join(MARKUP), *map(Reply, tools), Reply("left \u202e right \ud83d")])
    page, _ = show(command, history)
    open_all(page)

    for text in MARKUP:
        for place in (".entry .kind", "option", ".facts", "h2", "pre"):
            assert any(text in shown for shown in texts(page, place)), place
    assert texts(page, "pre")[-1] == "left \ufffd right \ufffd"
    assert page.evaluate("window.ran") is None
    assert [page.locator(tag).count() for tag in ("img", "h1", "svg", "script")] == [0, 1, 1, 2]
    page.fill("#search", MARKUP[-1])
    assert page.locator(".entry").count() == 2


def test_the_policy_refuses_loading_and_parsing_of_html(show, problems):
    page, _ = show("compact", SESSION)

    with pytest.raises(Error, match="Failed to fetch"):
        page.evaluate("fetch('data:,fine without the policy')")
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    problems.clear()


@pytest.mark.parametrize("command", ["compact", "analyze"])
def test_light_and_dark_both_have_contrast_and_a_phone_needs_no_sideways_scrolling(show, command):
    page, _ = show(command, SESSION)

    def brightness(scheme):
        page.emulate_media(color_scheme=scheme)
        colours = "const {color, backgroundColor} = getComputedStyle(body)"
        reds = f"(body) => {{ {colours}; return [color, backgroundColor] }}"
        return [int(rgb[4:].split(",")[0]) for rgb in page.locator("body").evaluate(reds)]

    (light_ink, light_paper), (dark_ink, dark_paper) = brightness("light"), brightness("dark")
    page.set_viewport_size(PHONE)
    open_all(page)

    assert max(light_ink, dark_paper) < 60 < 200 < min(light_paper, dark_ink)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
