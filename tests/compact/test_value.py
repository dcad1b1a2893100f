"""The room goes to what adds most: a name counts once, and what the agent needs next is kept."""

import json
import random

from ctxjev_core import compact_messages
from ctxjev_core.types import Scorer, Scores, Valuation, ValuedLines
from tests.histories import Reply, anthropic, bash, edit, lines, read


class ByNames(Scorer):
    """Each result is one passage, worth the name that its first line gives."""

    name = "by names"

    def score(self, request):
        passages = {}
        for call in request.steps:
            part = request.facts.calls[call].part()
            name = part.lines[0].encode()
            passages[call] = [ValuedLines(part, 0, len(part.lines), 0.0, [name])]
        valuation = Valuation(passages, {}, {b"common": 1000, b"rare": 10})
        return Scores([0.5] * len(request.steps), valuation=valuation)


def test_a_name_adds_its_value_only_to_the_first_passage_that_holds_it():
    names = ["common"] * 4 + ["rare"] + ["common"] * 4
    views = [Reply(read(f"{n}.py", f"{name}\n{lines('a', 40)}")) for n, name in enumerate(names)]
    messages = anthropic(["Go.", *views, Reply("Done.")])

    left = json.dumps(compact_messages(messages, keep=0.28, scorer=ByNames()).messages)

    assert (left.count("common"), left.count("rare")) == (1, 1)


WORDS = """order invoice ledger refund coupon basket parcel tariff vendor quota batch audit token
    cursor window margin route depot stock price""".split()  # noqa: SIM905


def definition(rng):
    name, *used = ("_".join(rng.sample(WORDS, 3)) for _ in range(6))
    body = [f"    {each} = load_{each}(record, limit={rng.randrange(99)})" for each in used]
    return name, "\n".join([f"def {name}(record):", *body, f"    return {used[0]}", "", ""])


def bug_hunt(rng):
    """A test fails in one definition among 120. Gives the history so far, and that definition."""
    files = {f"src/{word}.py": [definition(rng) for _ in range(12)] for word in WORDS[:10]}
    path = rng.choice(list(files))
    name, text = rng.choice(files[path])
    views = [read(each, "\n".join(code for _, code in own)) for each, own in files.items()]
    trace = f'Traceback (most recent call last):\n  File "{path}", in {name}\nKeyError: 7'
    later = [bash("pip list", lines("package")), edit("NEWS.md", "Next", "Next: a fix")]
    run = bash("pytest -q", f"{lines('log', 30)}\n{trace}\n1 failed, 80 passed", failed=True)
    script = ["A test fails. Mend it.", *map(Reply, [*views, run, *later])]
    script.append(Reply(f"The fault is in `{name}`, in {path}.", bash("git status", "clean")))
    return anthropic(script), text.strip()


def test_the_definition_that_the_agent_blames_is_nearly_always_kept_whole():
    def kept(scorer):
        hunts = (bug_hunt(random.Random(seed)) for seed in range(10))
        return sum(
            json.dumps(text)[1:-1] in json.dumps(compact_messages(history, scorer=scorer).messages)
            for history, text in hunts
        )

    assert kept("reuse") >= 8 > 5 >= kept("recency")
