import json
import shutil
import subprocess

import pytest

from scripts import build_zipapp, set_version
from tests.hosts.anthropic_server import AnthropicServer
from tests.hosts.claude_code import ClaudeCode
from tests.hosts.client import PACKAGES, install
from tests.hosts.codex import DIRECT_MODEL, Codex
from tests.hosts.responses_server import ResponsesServer
from tests.isolation import isolate
from tests.jev.fake_server import FakeJev
from tests.plugin import oldest_python


def git(folder, *arguments):
    identity = ["-c", "user.name=ctxjev", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="session", autouse=True)
def python39():
    """Everything that needs the network is fetched first. Then the network goes."""
    for command in PACKAGES:
        install(command)
    build_zipapp.vendored()
    python = oldest_python.find_or_fetch()
    isolate()
    return python


@pytest.fixture(scope="session")
def marketplace(tmp_path_factory):
    """A clean clone of the tracked files as they are now, with the engine freshly built."""
    origin, clone = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("clone")
    tracked = ["ls-files", ".gitignore", ".gitattributes", ".claude-plugin", ".agents", "plugins"]
    for name in git(build_zipapp.ROOT, *tracked).splitlines():
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(build_zipapp.ROOT / name, origin / name)
    build_zipapp.write(origin)
    set_version.point_plugins(origin, None)  # after a release they would install its tag
    git(origin, "init")
    git(origin, "add", ".")
    git(origin, "commit", "--message", "Snapshot")
    git(origin, "clone", ".", clone)
    return clone


@pytest.fixture
def plain_claude(tmp_path):
    with AnthropicServer() as api:
        yield ClaudeCode(api, tmp_path)


@pytest.fixture(params=[None, DIRECT_MODEL], ids=["default model", DIRECT_MODEL])
def plain_codex(request, tmp_path):
    with ResponsesServer() as api:
        yield Codex(api, tmp_path, request.param)


@pytest.fixture
def jev():
    with FakeJev() as server:
        yield server


@pytest.fixture
def mods():
    """Parametrize this with False for a Claude Code that loads no mods."""
    return True


@pytest.fixture
def claude(plain_claude, marketplace, python39, mods, tmp_path):
    """Claude Code with the plugin installed from a copy of its own, where `python3` is 3.9."""
    source = shutil.copytree(marketplace, tmp_path / "market place")
    plain_claude.plugin = source / "plugins/claude-code"
    if not mods:
        # Only a machine-wide policy turns mods off and leaves hooks on, so hide the mod instead.
        manifest = plain_claude.plugin / "hooks/hooks.json"
        manifest.write_text(json.dumps({"hooks": json.loads(manifest.read_text())["hooks"]}))
    (plain_claude.tools / "python3").symlink_to(python39)
    plain_claude.install_plugin(source)
    return plain_claude


@pytest.fixture
def codex(plain_codex, marketplace, python39):
    """Codex with the plugin installed, where `python3` is 3.9."""
    (plain_codex.tools / "python3").symlink_to(python39)
    plain_codex.install_plugin(marketplace)
    return plain_codex
