import pytest

from ctxjev_core._score.jev import client
from tests.jev.fake_server import FakeJev


@pytest.fixture
def server(monkeypatch):
    """A fake Jev, which the environment names as the base URL."""
    monkeypatch.setattr(client, "_FIRST_PAUSE_SECONDS", 0.01)
    with FakeJev() as fake:
        monkeypatch.setenv("TYPESAFE_BASE_URL", fake.url)
        yield fake
