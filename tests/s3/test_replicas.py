"""Replicas that share nothing but a bucket."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctxjev_core import Compactor, compact_messages
from ctxjev_core.archive import Archive, tool
from ctxjev_core.errors import StorageError
from tests.histories import Reply, anthropic, filler, lines, png, read, session

COMPACTING = """
import json, sys
from ctxjev_core import Compactor

compactor = Compactor(trigger_tokens=6000, archive=sys.argv[1])
json.dump(compactor.apply(json.load(sys.stdin)), sys.stdout)
"""


def run(*command, given=None, **variables):
    environment = os.environ | variables
    return subprocess.run(command, input=given, env=environment, capture_output=True, text=True)


def test_one_replica_compacts_and_another_recalls_and_searches(url, state_dir):
    history = json.dumps(anthropic(["Go.", *filler(40)]))
    sent = json.loads(run(sys.executable, "-c", COMPACTING, url, given=history).stdout)
    replica = Compactor(trigger_tokens=6000, archive=url)

    def ask(**arguments):
        call = {"type": "tool_use", "id": "r", "name": tool.NAME, "input": arguments}
        return replica.recall(sent, call)["content"]

    lost = [n for n in range(40) if f"filler{n}_item_31 " not in json.dumps(sent)]
    assert len(lost) > 20
    for number in lost[::5]:
        found = ask(query=f"filler{number}_item_31")
        assert lines(f"filler{number}").split("\n")[31] in found
        assert ask(id=found.split(" output ")[1][:19]) == lines(f"filler{number}")
    assert not state_dir.exists()


def test_a_tenant_is_deleted_whole_and_the_others_stay(url, server):
    script = anthropic(session(Reply(read("a.png", "", image=png()))))
    acme, acme2 = (Archive(url, namespace=name) for name in ("acme", "acme2"))
    cuts = compact_messages(script, keep=0, archive=acme).cuts
    acme2.store(cuts.values())

    assert len(acme.delete()) == len(cuts)

    assert not any(map(acme.holds, cuts))
    assert {key: acme2.recall(key) for key in cuts} == {c.id: c.content for c in cuts.values()}
    assert len(server.find(url)) == len(cuts)


def test_replicas_agree_on_the_first_summary(url):
    def write(number):
        return Archive(url).set_record("summaries", "key", f"summary {number}")

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(write, range(6)))) == 1


def test_the_command_line_shows_and_cleans_a_bucket(url):
    cuts = compact_messages(anthropic(session()), keep=0, archive=url).cuts
    some = next(iter(cuts.values()))

    def ctxjev(*arguments):
        return run("ctxjev", *arguments, "--archive", url).stdout

    assert ctxjev("recall", some.id) == some.content
    ctxjev("archive", "clean", "--older-than", "1")
    assert json.loads(ctxjev("archive", "--json"))[0]["files"] == len(cuts)
    ctxjev("archive", "clean", "--older-than", "0")
    assert Archive(url).files() == []


def test_a_wrong_key_fails_at_once(url):
    done = run(sys.executable, "-c", COMPACTING, url, given="[]", AWS_SECRET_ACCESS_KEY="wrong")

    assert f"StorageError: cannot write {url}: PermissionError" in done.stderr


def test_a_place_that_is_no_bucket_fails_at_once(server):
    with pytest.raises(StorageError, match="cannot write s3://no_such_bucket/cuts"):
        Compactor(archive="s3://no_such_bucket/cuts")
