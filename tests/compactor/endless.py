"""Conversations of any length, and the checks on a `Compactor` that has been through one."""

import json
import re

from ctxjev_core import Compactor
from ctxjev_core.archive import tool
from ctxjev_core.archive.scope import branches
from tests.histories import Reply, Tool, bash, edit, lines, read

FIRST = "Keep the ledger in order."
RULE = "Never delete an invoice."


def step(number):
    """Its output holds `out-NUMBER.`, and an action has a subject of its own."""
    output, name = f"out-{number}.\n{lines(f'part{number}', 12)}", f"part{number}"
    made = (
        read(f"src/{name}.py", output),
        Tool("issue_refund", {"order": name}, output),
        read(f"docs/{name}.md", output),
        bash(f"git commit -m {name}", output),
        Tool("Edit", edit(f"src/{name}.py", "a = 1", "a = 2").arguments, output),
    )[number % 5]
    made.id = f"call_{number}"
    return made


def silent(number):
    return [Reply(step(number))]


def narrated(number):
    return [Reply(f"Next I take on step said-{number}.", step(number))]


def thoughtful(number):
    return [Reply(step(number), thinking=f"This is thought-{number}. " * 9)]


def prompted(number):
    rule = " Always be careful." * (number % 7 == 0)
    return [Reply(step(number)), Reply(f"That was said-{number}."), f"Now do asked-{number}.{rule}"]


def chatting(number):
    return [Reply(f"This is said-{number}. {lines('idea', 6)}"), f"And what of asked-{number}?"]


KINDS = (silent, narrated, thoughtful, prompted, chatting)
_MARK = re.compile(r"(?:out|said|asked|thought)-\d+")


def requests_through(compactor: Compactor, kind, render, turns):
    """Each request that is sent, by a caller who continues from the last; and all that was said."""
    sent, marks = render([FIRST, Reply("Yes."), RULE]), set()
    for number in range(turns):
        # Formats number some ids by the place in the script.
        text = re.sub(
            r'"((?:sig|rs|msg|fc)_\w+)"', rf'"\1_{number}"', json.dumps(render(kind(number)))
        )
        marks.update(_MARK.findall(text))
        sent = compactor.apply([*sent, *json.loads(text)])
        yield sent, marks


def unreachable(archive, sent, marks):
    """What is neither in the request nor in a cut that its notes lead to."""
    found = branches(archive, tool.scope_of(sent))
    named = {cut_id for _, _, rows in found for row in rows for _, cut_id in row.named}
    texts = archive.texts(named)
    text = "\n".join([json.dumps(sent), *(data.decode() for data in texts.values())])
    return (marks - set(_MARK.findall(text))) | (named - texts.keys())
