"""The Codex plugin, installed from its marketplace."""

import json
import re

from ctxjev_core import estimate_tokens
from tests.hosts.codex_scenes import COMPACTING, TRUSTED, ask_codex, fill_until_compacted, look
from tests.hosts.responses_server import SUMMARY
from tests.hosts.scenes import DIGEST, FINDING, RULE


def digests(request):
    return [item for item in request.body["input"] if DIGEST in json.dumps(item)]


def thread_of(output):
    return re.search(r"session id: (\S+)", output)[1]


def test_a_digest_of_each_window_follows_its_summary(codex):
    later = "duplicate payout test PASSED"
    shown = codex.say(RULE, look(codex, FINDING), fill_until_compacted(codex), options=COMPACTING)
    first = codex.api.turns[-1]
    resume = [*COMPACTING, "resume", thread_of(shown)]
    codex.say("Again.", look(codex, later), fill_until_compacted(codex), options=resume)
    second = codex.api.turns[-1]

    assert SUMMARY in first
    [digest] = digests(first)
    assert digest["role"] == "developer"
    assert FINDING in json.dumps(digest)
    assert SUMMARY not in json.dumps(digest)
    [digest] = digests(second)
    assert later in json.dumps(digest)
    assert FINDING not in second


def test_a_fork_gets_excerpts_from_its_parent(codex):
    parent = thread_of(codex.say(RULE, look(codex, FINDING), options=TRUSTED))
    codex.say("Go on.", fill_until_compacted(codex), options=[*COMPACTING, "fork", parent])

    [digest] = digests(codex.api.turns[-1])
    assert FINDING in json.dumps(digest)


def test_the_digest_arrives_whole_and_its_ids_can_be_recalled(codex):
    shown = codex.say(RULE, fill_until_compacted(codex), options=COMPACTING)
    [digest] = digests(codex.api.turns[-1])
    text = digest["content"][0]["text"]
    number, cut_id = re.search(r"/(\d+)\.py.*recall full output (c\d+)", text).groups()

    recalled = ask_codex(codex, "recall", "resume", thread_of(shown), id=cut_id, grep="-59 is over")

    assert 8000 < estimate_tokens(text) < 11_000
    assert text.endswith("</ctxjev-excerpts>")
    assert "truncated" not in text
    assert text.index("> Never touch migrations/.") < text.index("\nFrom ")
    assert "Fix the duplicate payout" not in text
    assert f"{number}-59 is over" in recalled
