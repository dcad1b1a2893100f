"""A request that the provider finds too long gets one harder compaction, and a retry."""

import gzip
import json

import openai
import pytest

from tests.proxy.upstream import CHAT, EVENTS, JSON, RESPONSES, every_api, work
from tests.request_rules import assert_valid

ERROR = {"code": "context_length_exceeded", "message": "Your input exceeds the context window."}
TOO_LONG = json.dumps({"error": ERROR}).encode()


def event(kind, **fields):
    return f"event: {kind}\r\ndata: {json.dumps({'type': kind, **fields})}\r\n\r\n".encode()


def response(name):
    return {"id": name, "output": [], "instructions": ERROR["message"], "error": None}


CREATED, RETRY_CREATED = (event("response.created", response=response(name)) for name in "ab")
FAILED = event("response.failed", response={"error": ERROR})
DELTA = event("response.output_text.delta", delta="Hi")


@pytest.fixture
def proxy(start):
    return start(trigger_tokens=100_000)


@every_api
@pytest.mark.parametrize("is_compressed", [False, True])
def test_the_client_sees_only_the_retrys_reply(proxy, upstream, api, is_compressed):
    headers, raw = ({"content-encoding": "gzip"}, gzip.compress(TOO_LONG))
    upstream.script.append((400, headers, [raw]) if is_compressed else (400, JSON, [TOO_LONG]))
    body = api.body(work())

    reply = proxy.post(api.path, json=body)

    first, second = upstream.received
    assert (reply.status_code, reply.json()) == (200, {})
    assert reply.headers["x-ctxjev"].endswith("; retried")
    assert len(second.raw) < len(first.raw) * 0.75
    assert_valid(second.body, body)


def test_the_next_request_builds_on_the_harder_compaction(proxy, upstream):
    upstream.script.append((400, JSON, [TOO_LONG]))
    proxy.post(CHAT.path, json=CHAT.body(work(30)))
    retried = upstream.last.body["messages"]

    proxy.post(CHAT.path, json=CHAT.body(work(31)))

    assert upstream.last.body["messages"][: len(retried)] == retried


@pytest.mark.parametrize(("rounds", "calls"), [(30, 2), (0, 1)])
def test_the_error_comes_back_if_cutting_does_not_help(proxy, upstream, rounds, calls):
    upstream.script.extend([(400, JSON, [TOO_LONG])] * 3)

    reply = proxy.post(CHAT.path, json=CHAT.body(work(rounds)))

    assert (reply.status_code, reply.content, len(upstream.received)) == (400, TOO_LONG, calls)


@pytest.mark.parametrize("failure", [FAILED, event("error", **ERROR), event("error", error=ERROR)])
def test_a_stream_that_fails_before_its_output_goes_on_with_the_retry(proxy, upstream, failure):
    upstream.script.append((200, {}, [CREATED, failure[:30], failure[30:]]))
    upstream.script.append((200, EVENTS, [RETRY_CREATED, DELTA[:-1], DELTA[-1:]]))

    reply = proxy.post(RESPONSES.path, json=RESPONSES.body(work()))

    first, second = upstream.received
    assert reply.content == CREATED + DELTA
    assert len(second.raw) < len(first.raw) * 0.75


def test_openais_sdk_takes_the_two_streams_for_one(proxy, upstream):
    completed = event("response.completed", response={**response("b"), "status": "completed"})
    upstream.script.append((200, EVENTS, [CREATED, FAILED]))
    upstream.script.append((200, EVENTS, [RETRY_CREATED, completed]))

    with (
        openai.OpenAI(base_url=str(proxy.base_url), api_key="key") as client,
        client.responses.stream(**RESPONSES.body(work())) as stream,
    ):
        assert stream.get_final_response().status == "completed"


@pytest.mark.parametrize(
    "events",
    [[CREATED, DELTA, FAILED], [CREATED, event("response.failed", response={"error": "busy"})]],
    ids=["after output", "another error"],
)
def test_any_other_failure_in_a_stream_is_passed_on(proxy, upstream, events):
    upstream.script.append((200, EVENTS, events))

    reply = proxy.post(RESPONSES.path, json=RESPONSES.body(work()))

    assert (reply.content, len(upstream.received)) == (b"".join(events), 1)


def test_a_streams_failure_stands_if_the_retry_is_refused(proxy, upstream):
    upstream.script.extend([(200, EVENTS, [CREATED, FAILED]), (429, JSON, [b"{}"])])

    reply = proxy.post(RESPONSES.path, json=RESPONSES.body(work()))

    assert (reply.content, len(upstream.received)) == (CREATED + FAILED, 2)
