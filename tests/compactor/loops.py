"""Drives a `Compactor` through a scripted conversation, request by request."""

import json
from itertools import pairwise

from tests.histories import Reply, filler, lines

TRIGGER, TARGET = 12_000, 4_000
LIMITS = {"trigger_tokens": TRIGGER, "target_tokens": TARGET}


def work(rounds=45, topic="filler", *, thinking=False):
    """About 800 tokens a round, with some narration and a second instruction half-way."""
    replies = filler(rounds, topic)
    for number, reply in enumerate(replies):
        reply.text = f"Step {number}." if number % 5 == 0 else ""
        reply.thinking = f"Thought {number} about {topic}." if thinking else None
    half = rounds // 2
    return ["Fix the bug.", *replies[:half], Reply("Half done."), "Go on.", *replies[half:]]


def talk(rounds=40):
    """Mostly words, which no compaction may cut."""
    script = ["Write the report."]
    for number, reply in enumerate(filler(rounds, size=12)):
        reply.text = lines(f"remark{number}", 40)
        script.append(reply)
    return script


def requests_of(script, render):
    """The full history before each response, and after the last."""
    ends = [n for n, turn in enumerate(script) if isinstance(turn, Reply)]
    return [render(script[:end]) for end in (*ends, len(script))]


def resending(apply, requests):
    return [apply(request) for request in requests]


def continuing(apply, requests):
    sent = [[]]
    for before, request in pairwise([[], *requests]):
        sent.append(apply([*sent[-1], *request[len(before) :]]))
    return sent[1:]


def restarts(sent):
    """How many requests do not begin with the one before, byte for byte."""
    return sum(not json.dumps(b).startswith(json.dumps(a)[:-1]) for a, b in pairwise(sent))


class InMemory:
    """A `Store` that needs no syncs, and that fails for as long as it `is_down`."""

    def __init__(self):
        self.held, self.is_down = {}, False

    def read(self, names):
        if self.is_down:
            raise OSError("the store is down")
        return {name: self.held[name] for name in names if name in self.held}

    def write(self, files, overwrite=True):
        if self.is_down:
            raise OSError("the store is down")
        self.held |= {
            name: data for name, data in files.items() if overwrite or name not in self.held
        }

    def files(self, prefix):
        return [(name, len(data), 0.0) for name, data in self.held.items()]

    def delete(self, names):
        self.held = {name: data for name, data in self.held.items() if name not in names}
