"""The real Chromium, with no network but loopback, on pages that the real command wrote."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

from tests.isolation import bare_environment, isolate

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
isolate()


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    path = shutil.which("chromium") or pytest.fail("these tests need chromium on the PATH")
    environment = bare_environment(tmp_path_factory.mktemp("home"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET, env=environment)


@pytest.fixture
def problems():
    """Every error, refusal, dialog and request of the page. A test ends with none."""
    seen = []
    yield seen
    assert seen == []


@pytest.fixture
def target(tmp_path):
    return tmp_path / "page.html"


@pytest.fixture
def page(chromium, problems, target):
    with chromium.new_page(has_touch=True) as page:
        page.set_default_timeout(20_000)
        page.on("request", lambda sent: sent.url == target.as_uri() or problems.append(sent.url))
        for event in ("console", "dialog", "pageerror"):
            page.on(event, lambda what: problems.append(str(what)))
        yield page


@pytest.fixture
def show(page, target, tmp_path):
    """Runs a command on a history, and gives the page that it wrote and its JSON report."""

    def run(command, history, *flags):
        done = subprocess.run(
            ["ctxjev", command, "-", "--json", "--html", target, *flags],
            input=json.dumps(history).encode(),
            cwd=tmp_path,
            env=bare_environment(tmp_path / "home"),
            stdout=subprocess.PIPE,
            check=True,
        )
        page.goto(target.as_uri())
        return page, json.loads(done.stdout)

    return run
