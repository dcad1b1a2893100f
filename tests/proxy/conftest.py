from contextlib import ExitStack

import httpx
import pytest

from ctxjev_proxy.app import Proxy
from ctxjev_proxy.routes import Route, upstream_url
from ctxjev_proxy.server import LOOPBACK, listen, serving, url_of
from ctxjev_proxy.settings import Settings
from tests.proxy.upstream import KEY, TRIGGER, Upstream


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture
def start(upstream):
    """Starts a proxy, and gives a client of it that has a key."""
    with ExitStack() as stack:

        def start(url=upstream.url, **options):
            routes = [Route(upstream_url(url))]
            settings = Settings(**{"routes": routes, "trigger_tokens": TRIGGER, **options})
            listener = stack.enter_context(listen(LOOPBACK, 0))
            stack.enter_context(serving(Proxy(settings), listener))
            client = httpx.Client(
                base_url=url_of(listener), headers=KEY, timeout=60, trust_env=False, verify=False
            )
            return stack.enter_context(client)

        yield start


@pytest.fixture
def proxy(start):
    return start()
