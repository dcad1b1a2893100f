import pytest

from ctxjev_core import score_entries
from ctxjev_core._score.jev.settings import Settings, settings_from
from ctxjev_core.errors import OptionError, ScorerError
from ctxjev_core.jev import Jev, is_configured
from tests.jev.scenes import GOAL, KEY, entries, relevance

NO_KEYS = ["", "  ", "${TYPESAFE_API_KEY}", "$KEY", "%KEY%", "${user_config.key}", "<your key>"]


def test_the_environment_gives_the_key_address_and_model(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", f" {KEY}\n")
    monkeypatch.setenv("TYPESAFE_BASE_URL", f"{server.url}/api/")
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "jev-1.13")
    monkeypatch.setenv("CTXJEV_JEV_MAX_QUESTIONS", "4")

    relevance(entries(8))

    assert [(r.path, r.headers["authorization"], r.body["model"]) for r in server.requests] == [
        ("/api/v1/systemone", f"Bearer {KEY}", "jev-1.13")
    ] * 2


def test_arguments_win_over_the_environment(server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    monkeypatch.setenv("TYPESAFE_DEFAULT_MODEL", "jev-1.13")

    relevance(entries(1), Jev(api_key="", base_url=f"{server.url}/v1", model="nimble"))

    (request,) = server.requests
    assert (request.path, request.body["model"]) == ("/v1/systemone", "nimble")
    assert "authorization" not in request.headers


@pytest.mark.parametrize("key", NO_KEYS)
def test_a_blank_or_placeholder_key_is_no_key(key, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", key)

    assert not is_configured()
    with pytest.raises(ScorerError, match="needs a key in TYPESAFE_API_KEY"):
        settings_from(api_key=None).check_sendable()


def test_a_key_or_an_address_counts_as_configured(server):
    assert is_configured()


def test_a_key_is_not_sent_unencrypted_to_another_machine():
    Settings(base_url="http://gateway.test").check_sendable()
    Settings(api_key=KEY, base_url="https://gateway.test").check_sendable()

    with pytest.raises(ScorerError, match="unencrypted"):
        Settings(api_key=KEY, base_url="http://gateway.test").check_sendable()


def test_scoring_makes_those_checks_before_it_sends(server, monkeypatch):
    monkeypatch.setattr("ctxjev_core._score.jev.settings.DEFAULT_BASE_URL", server.url)

    with pytest.raises(ScorerError, match="needs a key"):
        relevance(entries(1))
    assert server.requests == []


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": "two SECRET"},
        {"api_key": "SECRET\r\nX: 1"},
        {"api_key": "SECRETé"},
        {"base_url": "https://me:SECRET@gateway.test"},
        {"base_url": "https://gateway.test?key=SECRET"},
        {"base_url": "gateway.test"},
        {"base_url": "ftp://gateway.test"},
        {"base_url": "http://gateway.test:port"},
        {"model": 3},
        {"deadline": 0},
        {"deadline": float("nan")},
        {"concurrency": 0},
        {"max_questions": 1},
        {"max_state_tokens": 2.5},
        {"keep_threshold": 2},
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_repeated(options):
    with pytest.raises(OptionError, match=next(iter(options))) as raised:
        Jev(**options)

    assert "SECRET" not in str(raised.value)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("CTXJEV_JEV_DEADLINE", "soon")

    with pytest.raises(OptionError, match="CTXJEV_JEV_DEADLINE"):
        Jev()


def test_a_preview_needs_no_key_and_names_the_address():
    (request,) = Jev().preview(score_entries, entries(1), GOAL)

    assert request.url == "https://api.typesafe.ai/v1/systemone"
