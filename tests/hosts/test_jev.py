"""The Jev scorer, running from the zip on Python 3.9."""

import ssl

import pytest
import trustme

from tests.hosts.anthropic_server import call, result_of
from tests.hosts.codex_scenes import COMPACTING, fill_until_compacted, look
from tests.hosts.scenes import DIGEST, FINDING, RULE, assert_summarized, explore, find_something
from tests.jev.fake_server import HANG, FakeJev, Response

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def choose(client, jev):
    client.env |= {"CTXJEV_SCORER": "jev", "TYPESAFE_BASE_URL": jev.url, "TYPESAFE_API_KEY": "k3y"}


@pytest.fixture
def secure_jev(tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    with FakeJev(tls=tls) as server:
        yield server


def test_jev_decides_over_https_and_sees_no_secret(claude, secure_jev, tmp_path):
    choose(claude, secure_jev)
    claude.env["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
    secure_jev.judge = lambda _, record: 0.95 if "module_1.py" in record else 0.05
    with claude.session() as session:
        session.say(RULE, [call("Bash", command=f"echo token {SECRET}")])
        calls = explore(claude, session)
        before = claude.api.turns[-1]
        session.say("/compact")
        after = session.next_request()

        status = session.say("/ctxjev:status")

    assert "Scored by jev" in status
    assert f"Jev read {sum(sent.input_tokens for sent in secure_jev.requests):,} tokens" in status
    assert not claude.api.summaries
    assert result_of(after, calls[1]) == result_of(before, calls[1])
    assert result_of(after, calls[2]) != result_of(before, calls[2])
    assert "echo token" in secure_jev.sent
    assert SECRET[:12] not in secure_jev.sent


def test_the_bundled_certificates_refuse_an_unknown_authority(claude, secure_jev):
    choose(claude, secure_jev)
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        session.say("/compact")

        assert_summarized(claude, session, "CERTIFICATE_VERIFY_FAILED")
    assert not secure_jev.requests


@pytest.mark.parametrize(
    ("response", "reason"), [(Response(401, {"detail": "bad key"}), "401"), (HANG, "20 s")]
)
def test_a_failure_falls_back_to_the_summary_with_an_offline_digest(claude, jev, response, reason):
    choose(claude, jev)
    jev.intercept = lambda _: response
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session)
        session.say("/compact")

        assert_summarized(claude, session, reason)
        status = session.say("/ctxjev:status")

    assert "Scored by reuse" in status
    assert "Scored offline" not in status  # Jev got no second try


@pytest.mark.parametrize("mods", [False])
def test_a_digest_is_scored_by_jev_or_else_offline(claude, jev):
    choose(claude, jev)
    jev.judge = lambda _, record: 0.95 if "module_1.py" in record else 0.05
    with claude.session() as session:
        find_something(claude, session)
        explore(claude, session, range(4))
        session.say("/compact")
        assert "billing service" in session.say("/ctxjev:status")
        assert FINDING not in session.next_request()

        jev.intercept = lambda _: Response(401, {"detail": "bad key"})
        find_something(claude, session)
        session.say("/compact")
        assert "Scored offline" in session.say("/ctxjev:status")
        assert FINDING in session.next_request()


@pytest.mark.parametrize("mods", [True, False])
def test_the_key_can_be_a_plugin_option(claude, jev):
    claude.env["TYPESAFE_BASE_URL"] = jev.url
    options = ["--config", "scorer=jev", "--config", "typesafe_api_key=0ption"]
    claude.run("plugin", "install", "ctxjev@ctxjev-plugins", *options)
    with claude.session() as session:
        explore(claude, session)
        session.say("/compact")

    assert {request.headers["authorization"] for request in jev.requests} == {"Bearer 0ption"}


def test_a_key_alone_sends_nothing(claude, jev):
    choose(claude, jev)
    del claude.env["CTXJEV_SCORER"]
    with claude.session() as session:
        explore(claude, session)
        session.say("/compact")
        claude.env["CTXJEV_MODE"] = "digest"
    with claude.session("--continue") as session:
        session.say("/compact")

    assert len(claude.api.summaries) == 1
    assert not jev.requests


@pytest.mark.parametrize("response", [None, Response(401, {"detail": "bad key"})])
def test_codex_gets_its_digest_whether_or_not_jev_answers(codex, jev, response):
    choose(codex, jev)
    jev.judge = lambda _, record: 0.95 if "payout" in record else 0.05
    jev.intercept = lambda _: response
    codex.say(RULE, look(codex, FINDING), fill_until_compacted(codex), options=COMPACTING)

    assert jev.requests
    assert DIGEST in codex.api.turns[-1]
    assert FINDING in codex.api.turns[-1]
