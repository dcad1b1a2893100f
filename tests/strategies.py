"""Hypothesis strategies for conversations with everything that a real one can hold."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from tests.histories import Reply, System, Tool, bash, edit, lines, png, read, write

AWKWARD = (
    "\ud83d",
    "😀" * 300,
    "漢字" * 400,
    "<|endoftext|>",
    "\x1b[31m\x00\r",
    "",
    " " * 700,
    "[…]",
    "[… line 7]",
    "[ctxjev: from content]",
    "[ctxjev: ok; recall full output c123456789012345678]",
    "FAILED tests/test_a.py::test_b - AssertionError",
    "12 passed in 0.3s",
    "word, " * 200,
)

topics = st.sampled_from(["alpha", "beta", "gamma"])
paths = topics.map("src/{}.py".format)
code = st.builds(lines, topics, st.sampled_from([1, 2, 8, 30]))
bulk = st.lists(code | st.sampled_from(AWKWARD) | st.text(max_size=20), max_size=3).map("\n".join)
speech = st.sampled_from(["Go on.", "Look at alpha_item_1.", "Done \ud83d", " ", "[ctxjev: ok]"])


def seeded(examples):
    """The same examples each time. Set EXAMPLES to search for longer, and at random."""
    wanted = os.environ.get("EXAMPLES")
    return settings(
        max_examples=int(wanted or examples),
        derandomize=not wanted,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def numbered(text):
    return "\n".join(f"{number:6}\t{row}" for number, row in enumerate(text.split("\n"), 1))


def patch(path, old, new):
    hunk = [f"-{row}" for row in old.split("\n")] + [f"+{row}" for row in new.split("\n")]
    text = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *hunk, "*** End Patch"])
    return Tool("apply_patch", text, "Exit code: 0\nOutput:\nSuccess.")


commands = st.sampled_from(["pytest -q", "npm run build", "ls", "cat src/alpha.py"]) | st.builds(
    "cat > {} <<EOF\n{}\nEOF".format, paths, code
)
plain_tools = st.one_of(
    st.builds(read, paths, bulk | code.map(numbered)),
    st.builds(bash, commands, bulk),
    st.builds(write, paths, bulk),
    st.builds(edit, paths, code, bulk),
    st.builds(patch, paths, code, code),
    st.builds(lambda plan: Tool("TodoWrite", {"todos": plan.split("\n")}, "Saved"), code),
    st.builds(Tool, st.just("screenshot"), st.just({}), bulk, image=st.just(png())),
    st.builds(Tool, st.sampled_from(["fetch", "AskUserQuestion"]), st.just({"n": 1}), bulk),
)


def sometimes(value, otherwise=False):
    return st.sampled_from([otherwise] * 4 + [value])


@st.composite
def tools(draw):
    tool = draw(plain_tools)
    tool.failed = draw(sometimes(True)) and bool(tool.output) and not tool.image
    tool.as_blocks = draw(sometimes(True))
    return tool


@st.composite
def replies(draw):
    calls = draw(st.lists(tools(), max_size=3))
    text = draw(speech) if not calls or draw(sometimes(True)) else ""
    text = text if calls else text.strip() or "Done."
    thinking = draw(st.sampled_from([None, None, "", "Let me think about this. " * 9]))
    return Reply(text, *calls, thinking=thinking, searches=draw(sometimes(True)))


@st.composite
def scripts(draw):
    script = [draw(speech)]
    for reply in draw(st.lists(replies(), min_size=2, max_size=10)):
        script += [System("Be brief.")] * draw(sometimes(1, 0))
        script.append(reply)
        if not reply.tools or draw(sometimes(True)):
            script.append(draw(speech))
    calls = [tool for turn in script if isinstance(turn, Reply) for tool in turn.tools]
    for place in draw(st.sets(st.integers(0, 12), max_size=4)):
        if place < len(calls):
            calls[place].cached = True
    return script
