"""What is not a history is not touched, in either direction."""

import gzip
import json
import socket
import threading

import httpx
import pytest

from ctxjev_proxy.server import LOOPBACK
from tests.proxy.upstream import ANTHROPIC, EVENTS, JSON, Upstream, every_api, work

PATIENCE = 30
CREATED = b'event: response.created\ndata: {"type":"response.created"}\n\n'
DELTA = b'data: {"type":"response.output_text.delta","delta":"Hi"}\n\n'


@every_api
def test_a_request_that_needs_no_compaction_goes_on_byte_for_byte(proxy, upstream, api):
    raw = json.dumps({**api.body(work(2)), "top_p": 1.0}, indent=3).encode() + b"\n"
    headers = {**JSON, "anthropic-beta": "a,b", "x-name": "é".encode()}

    reply = proxy.post(f"{api.path}?beta=true", content=raw, headers=headers)

    assert (upstream.last.path, upstream.last.raw) == (f"{api.path}?beta=true", raw)
    assert upstream.last.headers["authorization"] == "Bearer first-key"
    assert upstream.last.headers["anthropic-beta"] == "a,b"
    assert upstream.last.headers["x-name"].encode("latin-1").decode() == "é"
    assert upstream.last.headers["host"] == upstream.url.removeprefix("http://")
    assert reply.headers["x-ctxjev"] == "unchanged"


@pytest.mark.parametrize(
    "path", ["/v1/models?a=%2F&a=b", "/v1/files/a%2Fb/", "/metrics", "/v1/threads/t/messages"]
)
def test_other_paths_pass_through(proxy, upstream, path):
    raw = json.dumps(ANTHROPIC.body(work())).encode()

    replies = [proxy.get(path), proxy.post(path, content=raw)]

    assert [(r.method, r.path, r.raw) for r in upstream.received] == [
        ("GET", path, b""),
        ("POST", path, raw),
    ]
    assert not any("x-ctxjev" in reply.headers for reply in replies)


@pytest.mark.parametrize(
    ("base", "asked", "reached"),
    [
        ("/v1", "/v1/models", "/v1/models"),
        ("/v1/", "/models", "/v1/models"),
        ("/api/v1", "/v1/models", "/api/v1/models"),
        ("/anthropic", "/v1/models", "/anthropic/v1/models"),
        ("/openai?api-version=1", "/models?a=b", "/openai/models?api-version=1&a=b"),
    ],
)
def test_the_base_path_may_be_given_to_either_side(start, upstream, base, asked, reached):
    start(upstream.url + base).get(asked)

    assert upstream.last.path == reached


@pytest.mark.parametrize("status", [307, 400, 401, 429, 529])
def test_an_error_comes_back_as_it_was_with_its_headers(proxy, upstream, status):
    raw = gzip.compress(b'{"error": "no"}')
    headers = {"retry-after": "7", "x-ratelimit-remaining-tokens": "0", "location": "/elsewhere"}
    upstream.script.append((status, {**headers, "content-encoding": "gzip"}, [raw]))

    with proxy.stream("POST", ANTHROPIC.path, json=ANTHROPIC.body(work())) as reply:
        assert b"".join(reply.iter_raw()) == raw

    assert reply.status_code == status
    assert headers.items() <= dict(reply.headers).items()
    assert len(upstream.received) == 1


def test_one_clients_cookies_and_headers_do_not_reach_the_next_request(proxy, upstream):
    upstream.script.append((200, {"set-cookie": "session=first"}, []))
    assert proxy.get("/a").headers["set-cookie"] == "session=first"

    proxy.send(httpx.Request("GET", proxy.base_url.join("/b")))

    assert upstream.last.headers.keys() == {"host"}


@every_api
def test_each_event_arrives_before_the_next_is_written(proxy, upstream, api):
    seen, waits = threading.Semaphore(0), []

    def events():
        for event in (CREATED, DELTA, b"data: half"):
            yield event
            waits.append(seen.acquire(timeout=PATIENCE))

    upstream.script.append((200, EVENTS, events()))
    chunks = []
    with proxy.stream("POST", api.path, json=api.body(work(1))) as reply:
        for chunk in reply.iter_raw():
            chunks.append(chunk)
            seen.release()

    assert chunks == [CREATED, DELTA, b"data: half"]
    assert waits == [True] * 3


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_client_that_disconnects_ends_the_upstream_call(proxy, upstream, has_begun):
    asked, ended = threading.Event(), threading.Event()

    def think(exchange):
        if has_begun:
            exchange.reply(200, EVENTS, [CREATED])
        asked.set()
        if exchange.rfile.read(1) == b"":
            ended.set()

    upstream.script.append(think)
    with socket.create_connection((LOOPBACK, proxy.base_url.port)) as client:
        client.sendall(b"POST /v1/responses HTTP/1.1\r\nhost: localhost\r\n")
        client.sendall(b'content-length: 14\r\n\r\n{"input":"Hi"}')
        assert asked.wait(PATIENCE)
        assert not has_begun or client.recv(12) == b"HTTP/1.1 200"

    assert ended.wait(PATIENCE)


def test_a_local_upstream_is_not_reached_through_the_networks_proxy(start, upstream, monkeypatch):
    with Upstream() as networks:
        monkeypatch.setenv("http_proxy", networks.url)
        monkeypatch.setenv("no_proxy", "other.example")

        start().get("/v1/models")

    assert (len(upstream.received), networks.received) == (1, [])


def test_a_reply_that_breaks_off_does_not_pass_for_a_whole_one(proxy, upstream):
    upstream.script.append((200, {**EVENTS, "transfer-encoding": "chunked"}, [b"2\r\nHi\r\n"]))

    with pytest.raises(httpx.RemoteProtocolError):
        proxy.post(ANTHROPIC.path, json=ANTHROPIC.body(work(1)))


def test_an_upstream_that_hangs_up_gives_an_error_that_clients_retry(proxy, upstream):
    upstream.script.append(lambda exchange: None)

    reply = proxy.post(ANTHROPIC.path, json=ANTHROPIC.body(work(1)))

    assert reply.status_code == 502
    assert reply.json()["error"]["message"].startswith("ctxjev: 127.0.0.1 did not answer")
