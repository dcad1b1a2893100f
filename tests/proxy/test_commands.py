"""`ctxjev serve` and `ctxjev run` as processes, the second with a stand-in for Gemini CLI."""

import os
import signal
import subprocess
import sys
import threading

import httpx
import pytest

from tests.proxy.command import CTXJEV, served
from tests.proxy.upstream import CHAT, EVENTS, KEY, TRIGGER, work

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs signals and scripts")


def test_serve_logs_a_line_for_each_compaction_and_no_key(upstream):
    with served("--upstream", upstream.url, "--trigger-tokens", TRIGGER) as proxy:
        httpx.post(f"{proxy.url}{CHAT.path}?key=first-key", json=CHAT.body(work()), timeout=60)

    assert proxy.url.startswith("http://127.0.0.1:")
    assert proxy.log
    assert all(" ctxjev: compacted " in line and "first-key" not in line for line in proxy.log)


@posix_only
def test_serve_lets_a_reply_finish_when_it_is_told_to_stop(upstream):
    told = threading.Event()

    def events():
        yield b"one"
        told.wait(30)
        yield b"two"

    upstream.script.append((200, EVENTS, events()))
    with (
        served("--upstream", upstream.url) as proxy,
        httpx.stream("GET", proxy.url, headers=KEY, timeout=60) as reply,
    ):
        proxy.terminate()
        threading.Timer(0.5, told.set).start()

        assert reply.read() == b"onetwo"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--host 0.0.0.0", "set CTXJEV_PROXY_TOKEN"),
        ("--token short", "16 or more"),
        ("--upstream localhost:1", "an upstream must be an address"),
        ("--trigger-tokens 10 --target-tokens 10", "must be below"),
        ("--port {taken}", "cannot listen"),
    ],
)
def test_serve_says_in_one_line_why_it_does_not_start(upstream, options, message):
    options = options.format(taken=upstream.server_port).split()
    command = [CTXJEV, "serve", "--upstream", upstream.url, *options]

    done = subprocess.run(command, capture_output=True, text=True, timeout=60)

    [line] = done.stderr.splitlines()
    assert (done.returncode, message in line) == (1, True)


@pytest.fixture
def run(tmp_path, upstream):
    """Starts `ctxjev run gemini`, where `gemini` is this Python code."""

    def run(code, *arguments, **variables):
        host = tmp_path / "gemini"
        host.write_text(f"#!{sys.executable}\nimport os, signal, sys, time\n{code}")
        host.chmod(0o755)
        own = dict.fromkeys(("PATH", "HOME", "CTXJEV_STATE_DIR"), str(tmp_path))
        return subprocess.Popen(
            [CTXJEV, "run", "gemini", *arguments],
            cwd=tmp_path,
            env={**own, "GOOGLE_GEMINI_BASE_URL": upstream.url, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    return run


@posix_only
@pytest.mark.parametrize(
    ("ending", "status"), [("sys.exit(7)", 7), ("os.kill(os.getpid(), 9)", 137)]
)
def test_run_passes_on_the_arguments_and_ends_as_the_host_did(run, ending, status):
    arguments = ["--help", "--", "a $b", "--trigger-tokens"]

    process = run(f"print(sys.argv[1:], flush=True); {ending}", *arguments)

    out, err = process.communicate()
    assert (out, process.returncode) == (f"{arguments}\n", status)
    assert err == "ctxjev: no conversation passed through the proxy\n"


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_the_proxy_outlasts_a_host_that_is_told_to_stop(run, upstream, name):
    process = run(
        "from urllib.request import urlopen\n"
        "def stop(*_):\n"
        "    urlopen(os.environ['GOOGLE_GEMINI_BASE_URL'] + '/goodbye'); sys.exit(3)\n"
        f"signal.signal(signal.{name}, stop); print(flush=True); time.sleep(60)"
    )
    process.stdout.readline()

    process.send_signal(getattr(signal, name))

    process.communicate()
    assert (process.returncode, upstream.last.path) == (3, "/goodbye")


@posix_only
def test_warnings_wait_until_the_host_has_left_the_screen(run):
    process = run(
        "from urllib.request import urlopen\n"
        "for _ in 'ab': urlopen(os.environ['GOOGLE_GEMINI_BASE_URL'] + '/m:countTokens', b'?')\n"
        "print(os.environ['NO_PROXY'], file=sys.stderr)",
        NO_PROXY="inner.example",
    )

    hosts_line, warning, _ = process.communicate()[1].splitlines()
    assert hosts_line == "inner.example,127.0.0.1"
    assert warning.startswith("ctxjev: a request went on unchanged")


@pytest.mark.parametrize(("host", "message"), [("codex", "not on the PATH"), ("vi", "use `serve`")])
def test_run_says_in_one_line_why_it_does_not_start(tmp_path, host, message):
    environment = {**os.environ, "PATH": str(tmp_path)}

    done = subprocess.run([CTXJEV, "run", host], env=environment, capture_output=True, text=True)

    [line] = done.stderr.splitlines()
    assert (done.returncode, message in line) == (1, True)
