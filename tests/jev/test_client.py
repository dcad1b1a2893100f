"""Requests, retries and failures, against a real server on loopback."""

import asyncio
import socket
import ssl
import sys
import threading
import time
from email.utils import formatdate

import httpx
import pytest
import trustme
from typesafe_sdk import Noul, TypeSafeClient

from ctxjev_core import Entry, analyze_history, ascore_entries, compact_messages
from ctxjev_core.errors import ScorerError
from ctxjev_core.jev import Jev
from tests.jev.fake_server import (
    DISCONNECT,
    DRIP,
    FIREWALL,
    HANG,
    MODEL,
    TOO_LONG,
    FakeJev,
    Response,
)
from tests.jev.scenes import GOAL, KEY, entries, history, relevance


def answering(value, **extra):
    return Response(200, {"model": MODEL, "answers": {"matters_e0": value}, **extra})


def test_the_official_client_accepts_the_fake(server):
    official = TypeSafeClient(api_key=KEY, base_url=server.url, compression=False)

    reply = official.system_one(state={"a": 1}, questions={"q": Noul(instructions="Is it?")})

    assert reply.answers["q"].noul == 0.9


def test_the_fake_rejects_what_the_schema_does():
    with pytest.raises(AssertionError, match="questions"), FakeJev() as fake:
        httpx.post(f"{fake.url}/v1/systemone", json={"model": "m", "state": "s", "questions": {}})


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (
            Response(400, {"detail": {"error_type": "api_usage_error", "message": "no model"}}),
            "400: no model",
        ),
        (Response(400, {"detail": "bad question"}), "400: bad question"),
        (Response(401, {"error": {"message": "bad key"}}), r"key was rejected\): bad key"),
        (Response(402, {"message": "top up"}), r"no credit is left\): top up"),
        (Response(403, {"detail": "Not authenticated"}), "key is missing"),
        (Response(404, {"error": "model not found"}), "model not found"),
        (Response(415, ""), "415"),
        (Response(422, {"detail": [{"msg": "too short", "input": "ECHO"}]}), "422: too short$"),
        (Response(451, {"title": "Unavailable", "status": 451}), "region is not served"),
        (Response(307, "", {"location": "/elsewhere"}), "307"),
        (Response(400, {}, {"x-typesafe-request-id": "req-7"}), r"\[request req-7\]"),
        (Response(400, {"error": "a\nb\x1b[2J" + "c" * 900}), r"400: a b\[2Jc{100,200}…$"),
        (Response(200, "<html>a login page</html>"), "no answers"),
        (Response(200, {"answers": {}}), "unanswered"),
        (answering({"type": "choice", "choice": "a"}), "unanswered"),
        (answering({"noul": "0.5"}), "unanswered"),
        (answering({"noul": True}), "unanswered"),
        (answering({"noul": 1.7}), "1.7, which is not a probability"),
        (answering({"noul": -0.1}), "not a probability"),
        (answering({"noul": float("nan")}), "not a probability"),
    ],
)
def test_a_lasting_failure_raises_its_cause_at_once(server, response, cause):
    server.script = [response]

    with pytest.raises(ScorerError, match=cause):
        relevance(entries(1))

    assert len(server.requests) == 1


@pytest.mark.parametrize("failure", [*map(Response, (408, 429, 500, 503, 529)), DISCONNECT])
def test_a_passing_failure_is_retried_twice(server, failure):
    server.script = [failure] * 2
    assert relevance(entries(1)) == [0.9]

    server.script = [failure] * 3
    with pytest.raises(ScorerError):
        relevance(entries(1))
    assert len(server.requests) == 6


def test_the_pause_that_the_server_asks_for_is_kept(server):
    arrivals = []
    pause = Response(429, {}, {"retry-after-ms": "150", "retry-after": "3600"})

    def limit_once(request):
        arrivals.append(time.monotonic())
        return pause if len(arrivals) == 1 else None

    server.intercept = limit_once

    assert relevance(entries(1)) == [0.9]
    assert arrivals[1] - arrivals[0] >= 0.15


@pytest.mark.parametrize("when", ["3600", formatdate(time.time() + 7200, usegmt=True)])
def test_a_pause_past_the_deadline_is_not_waited_for(server, when):
    server.script = [Response(429, {}, {"retry-after": when})]

    with pytest.raises(ScorerError, match="rate limited"):
        relevance(entries(1))


@pytest.mark.parametrize("silence", [HANG, DRIP])
def test_one_deadline_covers_all_requests(server, silence):
    server.intercept = lambda request: silence

    with pytest.raises(ScorerError, match=r"within 0\.3 s|in time"):
        relevance(entries(600), Jev(deadline=0.3))


def test_a_stalled_connection_leaves_time_for_another(server):
    server.script = [HANG]

    assert relevance(entries(1), Jev(deadline=1.5)) == [0.9]


@pytest.mark.skipif(sys.platform == "darwin", reason="there a bound port is silent, not closed")
def test_a_closed_port_is_an_error(server):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        scorer = Jev(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")

        with pytest.raises(ScorerError, match=r"cannot reach Jev at 127\.0\.0\.1"):
            relevance(entries(1), scorer)


def test_requests_overlap_up_to_the_limit(server):
    together = threading.Barrier(3)

    def wait_for_two_more(request):
        together.wait(timeout=10)
        time.sleep(0.03)

    server.intercept = wait_for_two_more

    relevance(entries(18), Jev(concurrency=3, max_questions=2))

    assert (len(server.requests), server.most_at_once) == (9, 3)


def test_the_first_failure_stops_the_remaining_requests(server):
    server.intercept = lambda request: Response(401)

    with pytest.raises(ScorerError):
        relevance(entries(100), Jev(concurrency=1, max_questions=2))

    assert len(server.requests) <= 2


@pytest.mark.parametrize(
    "refusal",
    [
        TOO_LONG,
        Response(413),
        Response(502, {"error": 'upstream: {"max_tokens_exceeded"}'}),
        Response(400, {"error": "the input exceeds the context length"}),
    ],
)
def test_what_is_too_long_is_split_and_sent_again(server, refusal):
    server.intercept = lambda request: refusal if len(request.subjects) > 7 else None
    server.judge = lambda question, record: int(record.split("number ")[1].split(".")[0]) / 100

    assert relevance(entries(50)) == [number / 100 for number in range(50)]
    assert len({request.raw for request in server.requests}) == len(server.requests)


def test_a_history_that_is_too_long_for_one_question_is_fitted_tighter(server):
    server.intercept = lambda request: TOO_LONG if len(request.raw) > 4500 else None
    messages = history(120, size=5)
    pin = [call["id"] for m in messages[3:-1:2] for call in m["content"] if "id" in call]

    result = compact_messages(messages, scorer="jev", pin=pin)

    assert [d.score for d in result.decisions if d.score is not None] == [0.9]
    assert len(server.requests) > 1


def test_splitting_ends(server):
    server.intercept = lambda request: TOO_LONG

    with pytest.raises(ScorerError, match="too long"):
        relevance(entries(8))


def refusing_curl(request):
    return FIREWALL if "curl http" in request.text else None


def entry_list(contents):
    return [
        {"id": f"n{n}", "role": "tool", "content": content, "timestamp": 0}
        for n, content in enumerate(contents)
    ]


def test_only_the_entry_that_the_firewall_refuses_is_scored_offline(server):
    server.intercept, server.judge = refusing_curl, lambda question, record: 0.0
    contents = ["a listing", "curl http://shop.test", *(f"line {n}" for n in range(20))]

    analysis = analyze_history(entry_list(contents), GOAL, scorer="jev")

    assert [d.entry_id for d in analysis.decisions if d.action != "drop"] == ["n1"]
    assert analysis.notices == (
        "Jev's firewall refused 1 of the entries (cf-ray 8f1e2d3c-AMS). Scored offline: n1",
    )
    assert len({request.raw for request in server.requests}) == len(server.requests)


def test_refused_text_in_the_shared_context_does_not_cost_the_other_entries(server):
    server.intercept, server.judge = refusing_curl, lambda question, record: 0.1
    messages = history(6)
    messages[3]["content"][0]["input"] = {"command": "curl http://shop.test"}

    result = compact_messages(messages, scorer=Jev(keep_threshold=0.5))

    calls = [decision for decision in result.decisions if decision.role == "tool"]
    assert [call.action for call in calls] == ["drop", "summarize", *["drop"] * 4]
    assert "cut to the conversation's words" in result.notices[0]
    assert GOAL in server.answered[-1].body["state"]["history"][0]


def test_a_firewall_that_refuses_everything_is_asked_little_and_drops_nothing(server):
    server.intercept = lambda request: FIREWALL

    analysis = analyze_history(entry_list(map(str, range(100))), GOAL, scorer="jev")

    assert "drop" not in {decision.action for decision in analysis.decisions}
    assert "refused 100 of the entries" in analysis.notices[0]
    assert analysis.usage.requests == len(server.requests) <= 5


def test_the_search_for_refused_entries_is_bounded(server):
    server.intercept = refusing_curl
    contents = [*(f"curl http://shop.test/{n}" for n in range(400)), *"abcdefgh"]

    analysis = analyze_history(entry_list(contents), GOAL, scorer="jev")

    assert "drop" not in {decision.action for decision in analysis.decisions}
    assert len(server.requests) < 130


def test_usage_is_what_the_server_reported(server):
    usage = compact_messages(history(40, size=5), scorer="jev").usage

    assert usage.requests == len(server.requests) == 2
    assert usage.input_tokens == sum(request.input_tokens for request in server.requests)
    assert usage.output_tokens == 80
    assert usage.cost_usd == pytest.approx(usage.input_tokens * 0.042e-6)


@pytest.mark.parametrize(
    ("reply", "cost"),
    [
        ({"usage": {"input_tokens": 500, "cost": 0.25}}, 0.25),
        ({"usage": {"input_tokens": 500}, "model": "nimble"}, 0),
        ({}, 0),
    ],
)
def test_cost_is_a_gateways_own_and_nothing_for_other_models(server, reply, cost):
    server.script = [answering({"noul": 1}, **reply)]

    assert analyze_history(entry_list("a"), GOAL, scorer="jev").usage.cost_usd == cost


def test_half_a_surrogate_pair_is_sent_as_valid_text(server):
    assert relevance([Entry("a", "user", "broken \ud83d emoji", 0)]) == [0.9]
    assert "broken ? emoji" in server.sent


def test_it_works_awaited_and_blocking_inside_a_running_loop(server):
    async def both():
        awaited = await ascore_entries(entries(1), GOAL, scorer="jev")
        return [awaited[0].relevance, *relevance(entries(1))]

    assert asyncio.run(both()) == [0.9, 0.9]


def test_https_needs_a_trusted_certificate(server, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    with FakeJev(tls=tls) as secure:
        with pytest.raises(ScorerError, match="CERTIFICATE_VERIFY_FAILED"):
            relevance(entries(1), Jev(base_url=secure.url))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))

        assert relevance(entries(1), Jev(base_url=secure.url)) == [0.9]


def test_a_local_server_is_not_reached_through_a_proxy(server, monkeypatch):
    with FakeJev() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        for name in ("NO_PROXY", "no_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        relevance(entries(1))

    assert (len(server.requests), proxy.requests) == (1, [])
