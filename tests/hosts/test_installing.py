"""Installing from a git URL or from a clone, and what uninstalling leaves."""

import os
import shutil
import subprocess

import pytest

from tests.hosts.codex_scenes import COMPACTING, fill_until_compacted
from tests.hosts.scenes import DIGEST, RULE, explore
from tests.loopback import LoopbackServer


class GitServer(LoopbackServer):
    """Serves one repository as /ctxjev.git, through git's own HTTP back end."""

    def __init__(self, repository):
        super().__init__()
        self.repository = repository

    def get(self, exchange):
        self.post(exchange, b"")

    def post(self, exchange, raw):
        path, _, query = exchange.path.partition("?")
        request = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.replace("/ctxjev.git", "/.git"),
            "QUERY_STRING": query,
            "REQUEST_METHOD": exchange.command,
            "CONTENT_TYPE": exchange.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": exchange.headers.get("content-encoding", ""),
        }
        answer = subprocess.check_output(["git", "http-backend"], input=raw, env=request)
        head, _, body = answer.partition(b"\r\n\r\n")
        exchange.reply(
            200, dict(line.split(": ", 1) for line in head.decode().splitlines()), [body]
        )


def install_from_url(client, marketplace):
    with GitServer(marketplace) as server:
        client.install_plugin(f"{server.url}/ctxjev.git")


def compacts_without_summary(claude):
    summaries = len(claude.api.summaries)
    with claude.session() as session:
        explore(claude, session, range(10))
        session.say("/compact")
    return len(claude.api.summaries) == summaries


def test_claude_code_installs_from_a_url_and_uninstalling_leaves_the_state(
    plain_claude, marketplace
):
    claude = plain_claude
    install_from_url(claude, marketplace)
    assert compacts_without_summary(claude)

    claude.run("plugin", "uninstall", "ctxjev@ctxjev-plugins")
    claude.run("plugin", "marketplace", "remove", "ctxjev-plugins")

    assert not compacts_without_summary(claude)
    left = {path.relative_to(claude.config).parts[:2] for path in claude.config.rglob("*ctxjev*")}
    assert {parts for parts in left if parts[0] != "projects"} <= {
        ("ctxjev",),
        ("plugins", "cache"),
    }
    cut = next(claude.state.glob("cuts/*.txt"))
    assert claude.execute("ctxjev", "recall", cut.stem).stdout == cut.read_text()


def test_claude_code_needs_the_clone_that_it_installed_from(plain_claude, marketplace, tmp_path):
    """The manual says so, and so gives the URL form first."""
    plain_claude.install_plugin(clone := shutil.copytree(marketplace, tmp_path / "clone"))
    shutil.rmtree(clone)

    assert not compacts_without_summary(plain_claude)


@pytest.mark.parametrize("plain_codex", [None], indirect=True)
def test_codex_installs_from_a_url_and_uninstalling_leaves_the_archive(plain_codex, marketplace):
    codex = plain_codex
    install_from_url(codex, marketplace)
    codex.say(RULE, fill_until_compacted(codex), options=COMPACTING)

    codex.run("plugin", "remove", "ctxjev@ctxjev-plugins")
    codex.run("plugin", "marketplace", "remove", "ctxjev-plugins")

    assert DIGEST in codex.api.turns[-1]
    assert not list(codex.config.rglob("ctxjev.pyz"))
    assert "ctxjev" not in (codex.config / "config.toml").read_text().replace(str(codex.folder), "")
    assert list(codex.folder.glob("home/.local/state/ctxjev/archive/*.txt"))
