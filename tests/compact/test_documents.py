"""Rule 6 for prose, fences, logs and pages: a passage comes with what it belongs to."""

import json
import re

import pytest

from tests.compact.excerpts import every_scorer, excerpts, nearest_above, passes
from tests.histories import Tool, bash, lines, read

SAID = re.compile(r"said(\d+)")


def prose(number, paragraphs=5):
    sentence = f"It is said{number} that the cells of batch {{}} last for a long time in the cold."
    return "\n\n".join(" ".join([sentence.format(n)] * 3) for n in range(paragraphs))


SECTIONS = {
    "Markdown": "## About owner{0}\n\n{1}",
    "top-level Markdown": "# About owner{0}\n\n{1}",
    "underlined": "About owner{0}\n============\n\n{1}",
    "bold": "**About owner{0}**\n\n{1}",
    "wiki": "== About owner{0} ==\n{1}",
    "HTML": "<h2 class='x'>About owner{0}</h2>\n<p>{1}</p>",
    "title and URL": "Title: A study\nURL: https://owner{0}.example/a\nPublished: 2026\n\n{1}",
    "numbered result": "{0}. A study\n   https://owner{0}.example/a\n{1}",
    "linked result": "[A study](https://owner{0}.example/a)\n{1}",
    "source file": "Source: manuals/owner{0}.pdf\n{1}",
    "tag": '<document source="owner{0}">\n{1}\n</document>',
    "head": "==> owner{0}.txt <==\n{1}",
}


def assert_under_their_owners(excerpt):
    assert SAID.search(excerpt)
    for said in SAID.finditer(excerpt):
        assert nearest_above(r"owner(\d+)", excerpt, said.start()) == said[1], excerpt


@every_scorer
@pytest.mark.parametrize("style", SECTIONS)
def test_a_passage_comes_with_its_heading_or_source(style, scorer):
    text = "\n\n".join(SECTIONS[style].format(n, prose(n)) for n in range(1, 9))

    for excerpt in excerpts(Tool("web_search", {}, text), request="said5 batch 3", scorer=scorer):
        assert_under_their_owners(excerpt)


@every_scorer
@pytest.mark.parametrize(
    "carrier",
    [
        lambda text: read("guide.md", text),
        lambda text: read("GUIDE.MD", text.replace("\n", "\r\n")),
        lambda text: bash("curl -s localhost/guide", text),
        lambda text: Tool("fetch", {}, json.dumps({"url": "x", "markdown": text})),
    ],
    ids=["file", "CRLF", "shell", "JSON"],
)
def test_a_passage_comes_with_every_heading_above_it(carrier, scorer):
    def chapter(title, numbers):
        return f"## {title}\n\n" + "\n\n".join(f"### owner{n}\n\n{prose(n)}" for n in numbers)

    text = f"{chapter('True claims', [1, 2, 3])}\n\n{chapter('False claims', [4, 5, 6])}"

    for excerpt in excerpts(carrier(text), request="said6 batch 3", scorer=scorer):
        assert_under_their_owners(excerpt)
        for said in SAID.finditer(excerpt):
            chapter_of = nearest_above(r"## (\w+) claims", excerpt, said.start())
            assert chapter_of == ("True" if int(said[1]) < 4 else "False")


@every_scorer
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("```text\n", "\n```"),
        ("~~~~\n", "\n~~~~"),
        ("<untrusted_tool_result source='web'>\n", "\n</untrusted_tool_result>"),
        ("<untrusted-data-1f>", "</untrusted-data-1f>"),
        ("  <external>\r\n", "\r\n  </external>\r"),
        ("<<<EXTERNAL_UNTRUSTED_CONTENT>>>\n", "\n<<<END_EXTERNAL_UNTRUSTED_CONTENT>>>"),
        ("--- BEGIN UNTRUSTED CONTENT ---\n", "\n--- END UNTRUSTED CONTENT ---"),
    ],
)
def test_fenced_text_comes_with_both_fences(opening, closing, scorer):
    text = f"{prose(1)}\n{opening}{prose(2, 30)}{closing}\n{prose(3, 12)}"

    for excerpt in excerpts(Tool("fetch", {}, text), request="said2 batch 17", scorer=scorer):
        if "said2" in excerpt:
            assert opening.strip() in excerpt[: excerpt.index("said2")]
            assert closing.strip() in excerpt[excerpt.rindex("said2") :]


def test_the_scripts_of_a_web_page_go_before_its_text():
    script = "<script>window.layer = track(event_{0}, 'click_{0}');</script>"
    page = "".join(map(script.format, range(200))) + f"<h1>Cells</h1><p>{prose(1, 2)}</p>"

    (excerpt,) = excerpts(Tool("fetch", {}, page), request="Do cells last?", keeps=[0.2])

    assert f"<h1>Cells</h1><p>{prose(1, 2)}</p>" in excerpt


LOG_LINES = {
    "plain": "2026-03-01T10:{:02}:07Z {} checkout {}",
    "JSON": '{{"time": "10:{:02}:07", "level": "{}", "message": "{}"}}',
    "logfmt": 'ts=2026-03-01T10:{:02}:07Z level={} msg="{}"',
}


@every_scorer
@pytest.mark.parametrize("style", LOG_LINES)
def test_the_routine_lines_of_a_log_do_not_hide_its_errors(style, scorer):
    line = LOG_LINES[style].format
    rows = [line(n % 60, "INFO", f"GET /cart/{n} 200 in {n * 7 % 90}ms") for n in range(300)]
    rows[130] = line(1, "FATAL", "the worker was killed")
    rows[170] = line(2, "INFO", "configuration reloaded by hand")

    for excerpt in excerpts(bash("kubectl logs checkout", "\n".join(rows)), scorer=scorer):
        assert rows[130] in excerpt
        assert rows[170] in excerpt


def snapshot(page, heading):
    item = '  - listitem [ref=e{0}]:\n    - text: owner{0}\n    - button "Add said{0}" [ref=b{0}]'
    items = [item.format(n) for n in range(60)]
    items.insert(30, f'  - heading "{heading}" [level=1] [ref=h1]')
    text = "\n".join([f"- Page URL: https://shop.example/{page}", "- Page Snapshot:", *items])
    return Tool("browser_click", {"ref": page}, text)


@every_scorer
def test_an_element_of_a_page_comes_with_its_item_and_address(scorer):
    for excerpt in excerpts(snapshot("cart", "Cart"), request="Add said41.", scorer=scorer):
        assert_under_their_owners(excerpt)
        assert "https://shop.example/cart" in excerpt


@every_scorer
def test_an_earlier_page_says_so_and_keeps_its_news_but_no_control(scorer):
    pages = snapshot("done", "Order 7731-AB placed"), snapshot("home", "Welcome")

    output, _ = next(
        passes(*pages, request="Was order 7731-AB placed?", scorer=scorer, keeps=[0.8])
    )

    assert "not the current page" in output.partition("\n")[0]
    assert "Order 7731-AB placed" in output
    assert "button" not in output


@every_scorer
def test_a_small_result_stays_whole(scorer):
    tool = bash("git status --short", lines("a", 4))

    output, _ = next(passes(tool, read("b.py", lines("b")), scorer=scorer, keeps=[0]))

    assert output.endswith(tool.output)


@every_scorer
def test_a_source_comes_with_the_heading_that_it_opens(scorer):
    page = "### Page\n- Page URL: https://shop.example/cart"
    state = Tool(
        "browse", {}, f"### Ran\n{lines('step', 60)}\n{page}\n### Events\n{lines('event', 60)}"
    )

    for excerpt in excerpts(state, request="Look at event_item_55.", scorer=scorer):
        assert page in excerpt or "Page URL" not in excerpt
