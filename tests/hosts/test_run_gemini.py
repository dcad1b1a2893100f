"""`ctxjev run gemini`, on Gemini CLI's default model."""

import pytest

from tests.hosts.gemini_server import GeminiServer
from tests.hosts.marathon import check_marathon, check_resume_alone
from tests.hosts.proxied import ProxiedGemini


@pytest.fixture
def gemini(tmp_path):
    with GeminiServer() as api:
        yield ProxiedGemini(api, tmp_path)


def test_it_is_compacted_before_it_would_summarise(gemini):
    login = {"auth": {"selectedType": "gemini-api-key"}}
    gemini.configure(security=login, model={"compressionThreshold": 0.035})
    gemini.write(".env", f"GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL={gemini.api.url}\n")
    settings = (gemini.home / "settings.json").read_text()

    check_marathon(gemini)

    assert (gemini.home / "settings.json").read_text() == settings
    gemini.configure(security=login)
    check_resume_alone(gemini)


def test_a_key_in_the_environment_is_login_enough(gemini):
    gemini.configure()
    gemini.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": gemini.api.url}

    shown = gemini.say("Hello.", ["Hello."])

    assert shown.endswith("ctxjev: nothing was compacted\n")
