"""Secrets reach no request, cache, error or log, and only Jev uses the network."""

import json
import logging
import subprocess
import sys
import traceback
from functools import partial

import pytest

from ctxjev_core import Entry, compact_messages, prune_messages, score_entries
from ctxjev_core.errors import ScorerError
from ctxjev_core.jev import Jev
from tests.histories import FORMATS, Reply, Tool, anthropic, bash, filler
from tests.jev.fake_server import Response
from tests.jev.scenes import GOAL, KEY, PLANTED, SECRETS, history, history_with_secrets
from tests.redact.lines import fill, leaks


def leaked(text, secrets=SECRETS):
    return [secret for secret in secrets if leaks(secret, text)]


@pytest.mark.parametrize("render", FORMATS)
def test_planted_secrets_reach_no_request_cache_or_log(server, render, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    messages, cache = history_with_secrets(render), tmp_path / "cache.json"
    jev = Jev(api_key=KEY, cache=cache)

    compact_messages(messages, scorer=jev)
    prune_messages(messages, PLANTED["request"], scorer=jev)

    assert leaked(json.dumps(messages)) == SECRETS
    assert all("[REDACTED]" in request.text for request in server.requests)
    assert len(server.requests) == 2
    assert leaked(server.sent + cache.read_text() + caplog.text, [*SECRETS, KEY]) == []


def test_given_entries_and_tool_names_are_masked(server):
    given = [Entry(place, "tool", text, 0, PLANTED["request"]) for place, text in PLANTED.items()]

    score_entries(given, PLANTED["command"], scorer="jev")

    assert leaked(server.sent) == []


def test_a_password_is_known_by_its_arguments_name_at_any_depth(server):
    arguments = {"password": "tangerine", "db": {"logins": [{"passphrase": "blue whale sings"}]}}

    compact_messages(
        anthropic([GOAL, Reply(Tool("connect", arguments, "ok")), *filler(2)]), scorer="jev"
    )

    assert "connect" in server.sent
    assert leaked(server.sent, ["tangerine", "blue whale sings"]) == []


@pytest.mark.parametrize("job", [compact_messages, partial(prune_messages, goal=GOAL)])
def test_a_password_is_known_by_the_argument_beside_it(server, job):
    typed = Tool("browser_type", {"element": "Password field", "text": "tangerine"}, "ok")

    job(anthropic([GOAL, Reply(typed), *filler(2)]), scorer="jev")

    assert "Password field" in server.sent
    assert leaked(server.sent, ["tangerine"]) == []


def test_a_secret_across_any_cut_leaves_no_stump(server):
    url, secrets = fill("https://ci:⟦‹b62 30›⟧@git.test/repo")
    texts = [f"{'word ' * (size // 5)}{url} {'word ' * 200}" for size in range(0, 700, 15)]
    request = f"{'word ' * 394}{url} and more"
    messages = anthropic([request, *(Reply(text, bash(text, text)) for text in texts)])

    compact_messages(messages, scorer=Jev(max_state_tokens=6000))
    prune_messages(messages, request, scorer="jev")

    assert leaked(server.sent, secrets) == []


@pytest.mark.parametrize("status", [400, 401, 422, 500])
def test_an_error_repeats_neither_the_key_nor_an_echoed_secret(server, status):
    echo = f"rejected {KEY} in {PLANTED['output']}"
    server.intercept = lambda request: Response(status, {"detail": [{"msg": echo}]})
    jev = Jev(api_key=KEY)

    with pytest.raises(ScorerError, match="rejected") as raised:
        compact_messages(history_with_secrets(), scorer=jev)

    told = "".join(traceback.format_exception(raised.value)) + repr(vars(jev))
    assert leaked(told, [*SECRETS, KEY]) == []


WATCHED = """
import json, os, sys

def report(event, arguments):
    if event == "socket.__new__":
        print("opened a socket", flush=True)
        os._exit(0)

sys.addaudithook(report)
import ctxjev_core as core
from ctxjev_cli.main import cli

file, *flags = sys.argv[1:]
messages = json.load(open(file))
core.compact_messages(messages)
core.prune_messages(messages, "goal")
core.score_entries(core.messages_to_entries(messages), "goal")
for command in ("compact", "analyze", "prune"):
    cli([command, file, "--goal", "goal", *flags], standalone_mode=False)
print("opened none")
"""


@pytest.mark.parametrize(
    ("flags", "verdict"),
    [
        ([], "opened none"),
        (["--scorer", "jev", "--show-requests"], "opened none"),
        (["--scorer", "jev"], "opened a socket"),
    ],
)
def test_a_key_in_the_environment_alone_opens_no_socket(
    server, tmp_path, monkeypatch, flags, verdict
):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    file = tmp_path / "history.json"
    file.write_text(json.dumps(history(4)))

    run = subprocess.run([sys.executable, "-c", WATCHED, file, *flags], capture_output=True)

    assert run.stdout.decode().endswith(f"{verdict}\n"), run.stderr
