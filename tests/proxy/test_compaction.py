"""Histories are compacted on their way, with no state that matters."""

import gzip
import json
import logging
import zlib

import pytest
import zstandard

from ctxjev_core import Compactor
from ctxjev_core.archive import Archive, cut_ids_in
from ctxjev_proxy.routes import Route, upstream_url
from tests.proxy.upstream import ANTHROPIC, CHAT, GEMINI, RESPONSES, TRIGGER, every_api, work
from tests.request_rules import assert_valid

CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstandard.compress}


@every_api
def test_the_provider_gets_what_a_compactor_gives(proxy, upstream, api):
    body = {**api.body(work()), "stream": True, "metadata": {"note": "é \ud83d"}}

    reply = proxy.post(api.path, content=json.dumps(body))

    assert upstream.last.body == Compactor(trigger_tokens=TRIGGER).apply(body) != body
    assert_valid(upstream.last.body, body)
    assert reply.headers["x-ctxjev"].startswith("compacted; before=")


@pytest.mark.parametrize(
    ("api", "path"), [(ANTHROPIC, "/count_tokens"), (RESPONSES, "/input_tokens")]
)
def test_a_count_of_tokens_is_of_what_would_be_sent(proxy, upstream, api, path):
    body = api.body(work())

    proxy.post(api.path + path, json=body)
    proxy.post(api.path, json=body)

    counted, sent = upstream.received
    assert counted.body == sent.body != body


@pytest.mark.parametrize(
    ("path", "wrapper"),
    [
        ("/v1beta/models/gemini-3-pro:countTokens", "generateContentRequest"),
        ("/v1internal:streamGenerateContent?alt=sse", "request"),
    ],
)
def test_a_wrapped_gemini_request_is_compacted_like_a_bare_one(proxy, upstream, path, wrapper):
    body = GEMINI.body(work())

    proxy.post(GEMINI.path, json=body)
    proxy.post(path, json={"project": "p", wrapper: body})

    bare, wrapped = upstream.received
    assert wrapped.body == {"project": "p", wrapper: bare.body}
    assert bare.body != body


@pytest.mark.parametrize("trigger", [None, 100_000])
def test_each_model_is_kept_within_its_own_window(start, upstream, trigger):
    route = Route(upstream_url(upstream.url), window_of={"small": 16_000, "large": 10**6}.get)
    proxy = start(routes=[route], trigger_tokens=trigger)

    small, large = (
        proxy.post(CHAT.path, json={**CHAT.body(work()), "model": model}).headers["x-ctxjev"]
        for model in ("small", "large")
    )

    assert (small.partition(";")[0], large) == ("compacted", "unchanged")


@pytest.mark.parametrize("coding", CODINGS)
def test_a_compressed_request_is_read(proxy, upstream, coding):
    for rounds in (1, 30):
        raw = CODINGS[coding](json.dumps(RESPONSES.body(work(rounds))).encode())
        proxy.post(RESPONSES.path, content=raw, headers={"content-encoding": coding})
        if rounds == 1:
            assert (upstream.last.raw, upstream.last.headers["content-encoding"]) == (raw, coding)

    assert "content-encoding" not in upstream.last.headers
    assert cut_ids_in(str(upstream.last.body))


@pytest.mark.parametrize(
    ("raw", "coding"),
    [
        (b'{"messages": [SECRET', "identity"),
        (b'["SECRET"]', "identity"),
        (b'{"messages": ["SECRET"]}', "identity"),
        (b'{"messages": "SECRET"}', "identity"),
        (b"[" * 100_000, "identity"),
        (b"\xff\xfe\xfdSECRET", "zstd"),
        (b"SECRET", "br"),
    ],
    ids=lambda value: repr(value[:14]),
)
def test_an_unreadable_request_goes_on_and_is_reported(proxy, upstream, caplog, raw, coding):
    reply = proxy.post(CHAT.path, content=raw, headers={"content-encoding": coding})

    assert (reply.status_code, upstream.last.raw) == (200, raw)
    assert reply.headers["x-ctxjev"] == "unreadable"
    assert "went on unchanged" in caplog.text
    assert "SECRET" not in caplog.text


def test_the_end_of_a_history_that_the_provider_holds_is_left_alone(proxy, upstream):
    body = {**RESPONSES.body(work()), "previous_response_id": "resp_1"}

    reply = proxy.post(RESPONSES.path, json=body)

    assert (upstream.last.body, reply.headers["x-ctxjev"]) == (body, "unchanged")


@every_api
def test_a_restarted_proxy_sends_what_the_first_would_have(start, upstream, api, tmp_path):
    first = start()
    for rounds in range(1, 31):
        first.post(api.path, json=api.body(work(rounds)))
    expected = upstream.last.raw

    start(archive=tmp_path).post(api.path, json=api.body(work(30)))

    assert upstream.last.raw == expected


def test_a_key_that_was_forgotten_to_save_memory_loses_nothing(start, upstream):
    proxy = start(memory_bytes=1000)

    replies = [proxy.post(CHAT.path, json=CHAT.body(work())) for _ in range(2)]

    assert upstream.received[0].raw == upstream.received[1].raw
    assert replies[1].headers["x-ctxjev"].startswith("compacted")


@every_api
def test_without_the_tool_no_recall_is_promised_and_nothing_is_stored(proxy, upstream, api):
    body = api.body(work(), recall=False)

    proxy.post(api.path, json=body)

    assert b"[ctxjev:" in upstream.last.raw
    assert b"recall" not in upstream.last.raw
    assert Archive().files() == []


def test_each_compaction_is_logged_and_counted_once(proxy, caplog):
    caplog.set_level(logging.INFO, "ctxjev")

    replies = [proxy.post(CHAT.path, json=CHAT.body(work(rounds))) for rounds in range(1, 31)]

    reports = [reply.headers["x-ctxjev"] for reply in replies]
    made = [report for report in reports if report.startswith("compacted")]
    lines = [record.getMessage() for record in caplog.records if record.name == "ctxjev.proxy"]
    before, after = (int(part.partition("=")[2]) for part in made[0].split("; ")[1:])
    assert {report.partition(";")[0] for report in reports} == {
        "unchanged", "compacted", "shortened",
    }  # fmt: skip
    assert len(lines) == len(made) > 2
    assert lines[0].startswith(f"compacted {before:,} tokens to {after:,} (new, key-")
    metrics = proxy.get("/ctxjev/metrics").text
    assert f'ctxjev_compactions_total{{kind="new"}} {len(made)}.0' in metrics
    assert 'ctxjev_replies_total{status="200"} 30.0' in metrics
    assert "ctxjev_open_requests 0.0" in metrics
