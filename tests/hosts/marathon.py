"""A long session behind the proxy, the same for every client.

A client has `api`, `say(prompt, *replies, resume=, proxied=)`, and makes the calls `read(text)`
and `recall(**arguments)`, whose results it finds with `result_of(request, call)`.
"""

import re
from itertools import count, pairwise

from ctxjev_core._support.text import strings_in
from tests.hosts.scenes import RULE
from tests.plugin.sources import module

COMPACTIONS = 5
_MOST_TURNS = 80
_OUTPUT_ID = re.compile(r"recall full output (c\d{18})")
_FUNCTION = re.compile(r"def \w+_\d+_\d+\(\w+, limit=\d+\)")


def text_of(request):
    return "\n".join(strings_in(request.body))


def compactions(api):
    """How often a request was smaller than the one before it."""
    return sum(after.size < before.size for before, after in pairwise(api.turns))


def reading(client, times, functions, at_once):
    """Replies that read new files until the proxy has compacted that many times."""
    numbers = count()

    def reply(_):
        api = client.api
        if compactions(api) >= times or api.summaries or len(api.turns) > _MOST_TURNS:
            return ["I have read them."]
        client.api.script.appendleft(reply)
        return ["Next.", *(client.read(module(next(numbers), functions)) for _ in range(at_once))]

    return reply


def check_recall(client, **options):
    """In a resumed session, gets back by id and by search what the model can no longer see."""
    asked = {}

    def by_id(request):
        asked["id"] = client.recall(id=_OUTPUT_ID.findall(text_of(request))[-1])
        return [asked["id"]]

    def by_search(request):
        seen, first_file = text_of(request), _FUNCTION.findall(module(0, 20))
        asked["line"] = next(line for line in first_file if line not in seen)
        asked["query"] = client.recall(query=asked["line"].split()[1].partition("(")[0])
        return [asked["query"]]

    client.say("Look those up.", by_id, by_search, ["Found them."], resume=True, **options)

    before, after_id, after_search = client.api.turns[-3:]
    recalled = _FUNCTION.findall(client.result_of(after_id, asked["id"]))
    assert [line for line in recalled if line not in text_of(before)]
    assert asked["line"] in client.result_of(after_search, asked["query"])


def check_marathon(client, *, functions=60, at_once=1):
    """Gives what the user was shown at the end of the first turn."""
    shown = client.say(RULE, reading(client, COMPACTIONS, functions, at_once))
    assert compactions(client.api) >= COMPACTIONS
    assert RULE in client.api.turns[-1]

    check_recall(client)
    assert client.api.summaries == []
    return shown


def check_resume_alone(client):
    turns = len(client.api.turns)
    client.say("And now alone.", ["Fine."], resume=True, proxied=False)
    alone = text_of(client.api.turns[turns])
    assert RULE in alone
    assert _FUNCTION.search(module(0))[0] in alone
    assert not _OUTPUT_ID.search(alone)
