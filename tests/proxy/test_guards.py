"""Who may use the proxy, and what it keeps of them."""

import gzip
import logging

import pytest

from tests.proxy.upstream import CHAT, Upstream, work

TOKEN = "a-token-of-sixteen-signs"
OWN_PATHS = ["/ctxjev/recall", "/ctxjev/mcp", "/ctxjev/metrics"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://pages.example"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"host": "pages.example:8417"},
        {"host": "localhost.pages.example"},
    ],
    ids=str,
)
def test_a_web_page_is_refused_everywhere(proxy, upstream, headers):
    statuses = {proxy.post(path, headers=headers).status_code for path in [CHAT.path, *OWN_PATHS]}

    assert (statuses, upstream.received) == ({403}, [])


@pytest.mark.parametrize("host", ["localhost:1", "127.0.0.1", "[::1]:8417"])
def test_node_is_not_taken_for_a_page(proxy, host):
    assert proxy.get("/", headers={"sec-fetch-mode": "cors", "host": host}).status_code == 200


def test_with_a_token_only_the_health_check_is_open(start, upstream):
    proxy = start(token=TOKEN)

    for path in [CHAT.path, *OWN_PATHS]:
        assert proxy.post(path).status_code == 401
        assert proxy.post(path, headers={"x-ctxjev-token": "é".encode()}).status_code == 401
        assert proxy.post(f"/ctxjev/token/{TOKEN[:-1]}{path}").status_code == 401
    assert upstream.received == []
    assert proxy.get("/ctxjev/health").json() == {"status": "ok"}


def test_the_token_comes_in_a_header_or_the_base_url_and_goes_no_further(start, upstream):
    proxy = start(token=TOKEN)

    proxy.get("/v1/models", headers={"x-ctxjev-token": TOKEN, "host": "proxy.example"})
    proxy.get(f"/ctxjev/token/{TOKEN}/v1/models")

    assert [request.path for request in upstream.received] == ["/v1/models"] * 2
    assert TOKEN not in str(upstream.received)


@pytest.mark.parametrize("target", [b"/../admin", b"/a/%2e%2e/%2E%2E/admin", b"*", b"/a#b"])
def test_a_path_cannot_leave_the_upstreams(start, upstream, target):
    reply = start(f"{upstream.url}/v1").get("/", extensions={"target": target})

    assert (reply.status_code, upstream.received) == (400, [])


def test_a_request_cannot_name_another_upstream(proxy, upstream):
    with Upstream() as other:
        address = other.url.removeprefix("http://")
        for target in (f"{other.url}/a", f"//{address}/a", f"@{address}/a"):
            proxy.get("/", headers={"host": address}, extensions={"target": target.encode()})

    assert other.received == []


def test_a_websocket_is_turned_down_in_the_way_that_makes_codex_use_http(proxy, upstream):
    reply = proxy.get("/v1/responses", headers={"connection": "upgrade", "upgrade": "websocket"})

    assert (reply.status_code, upstream.received) == (426, [])


@pytest.mark.parametrize(
    ("content", "coding"),
    [
        (b" " * 1001, "identity"),
        (iter([b" " * 600] * 2), "identity"),
        (gzip.compress(b" " * 9999), "gzip"),
    ],
    ids=["declared", "chunked", "unpacked"],
)
def test_a_body_over_the_limit_is_refused(start, upstream, content, coding):
    proxy = start(max_body_bytes=1000)

    reply = proxy.post(CHAT.path, content=content, headers={"content-encoding": coding})

    assert (reply.status_code, upstream.received) == (413, [])


def test_no_key_is_stored_and_neither_a_key_nor_a_body_is_told(proxy, upstream, state_dir, caplog):
    caplog.set_level(logging.DEBUG, "ctxjev")
    upstream.script.append(lambda exchange: None)

    replies = [proxy.post(f"{CHAT.path}?key=other-key", json=CHAT.body(work())) for _ in range(2)]

    files = [path for path in state_dir.rglob("*") if path.is_file()]
    stored = "".join(f"{path}{path.read_text('utf-8')}" for path in files)
    told = caplog.text + replies[0].text + proxy.get("/ctxjev/metrics").text
    assert "filler0_item" in stored
    assert "compacted" in told
    assert not any(key in stored + told for key in ("first-key", "other-key"))
    assert "filler" not in told
