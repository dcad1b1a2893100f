"""Someone with Python, pip, pipx and uv, an empty home, and a history to compact."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import anyio
import httpx
import mcp

from tests.proxy.command import served
from tests.proxy.upstream import CHAT, TRIGGER, Upstream, work

ROOT = Path(__file__).resolve().parents[2]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
FOLDERS = {
    "ctxjev-core": "packages/core",
    "ctxjev-cli": "packages/cli",
    "ctxjev-mcp": "packages/mcp-server",
    "ctxjev-proxy": "packages/proxy",
}
UV = shutil.which(os.environ.get("UV", "uv"))
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
LIBRARY_USE = """
import json, pathlib, ctxjev_core
result = ctxjev_core.compact_messages(json.loads(pathlib.Path("session.json").read_bytes()))
print(json.dumps({"tokensBefore": result.tokens_before, "tokensAfter": result.tokens_after}))
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_halved(report):
    assert 0 < report["tokensAfter"] < report["tokensBefore"] / 2


class User:
    def __init__(self, python, index, folder):
        self.python, self.folder, self.home = python, folder / "my work", folder / "home"
        self.bin = self.home / "bin"
        self.bin.mkdir(parents=True)
        self.folder.mkdir()
        shutil.copy(ROOT / "examples/session.json", self.folder)
        (self.home / "uv.toml").write_text(f"no-index = true\nfind-links = ['{index}']\n")
        self.path = [self.bin, Path(shutil.which("git")).parent, *os.defpath.split(os.pathsep)]
        self.variables = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "PATHEXT") if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), self.home),
            **dict.fromkeys(("PIPX_DEFAULT_PYTHON", "UV_PYTHON"), python),
            **dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), self.bin),
            "PIPX_HOME": self.home / "pipx",
            "PIP_COMPILE": "0",  # most of an install's time
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_FIND_LINKS": index.as_uri(),
            "PIP_NO_INDEX": "1",
            "UV_CONFIG_FILE": self.home / "uv.toml",
        }

    @property
    def environment(self):
        variables = {name: str(value) for name, value in self.variables.items()}
        return {**variables, "PATH": os.pathsep.join(map(str, self.path))}

    def resolved(self, name, *arguments):
        tools = {"uv": [UV], "uvx": [UV, "tool", "run"], "pipx": [sys.executable, "-m", "pipx"]}
        found = tools.get(name) or [shutil.which(name, path=self.environment["PATH"])]
        assert found[0], f"{name} is not installed"
        return [*found, *map(str, arguments)]

    def run(self, *command):
        return run(*self.resolved(*command), cwd=self.folder, env=self.environment)

    def activate_new_venv(self):
        run(self.python, "-m", "venv", self.home / "venv")
        self.path.insert(0, self.home / "venv" / SCRIPTS)

    def use_library(self, *python):
        assert_halved(json.loads(self.run(*python, "-c", LIBRARY_USE)))

    def use_cli(self, *ctxjev):
        flags = ("--json", "--out", "small.json", "--html", "page.html")
        report = json.loads(self.run(*ctxjev, "compact", "session.json", *flags))
        assert_halved(report)
        assert json.loads((self.folder / "small.json").read_bytes())
        assert report["decisions"][-1]["entryId"] in (self.folder / "page.html").read_text("utf-8")
        cut = next(name for decision in report["decisions"] for name in decision["cutIds"])
        assert self.run(*ctxjev, "recall", cut)

    def use_proxy(self, *ctxjev):
        process = {"ctxjev": self.resolved(*ctxjev), "cwd": self.folder, "env": self.environment}
        with (
            Upstream() as upstream,
            served("--upstream", upstream.url, "--trigger-tokens", TRIGGER, **process) as proxy,
        ):
            reply = httpx.post(proxy.url + CHAT.path, json=CHAT.body(work()), timeout=300)
        assert reply.headers["x-ctxjev"].startswith("compacted")

    def use_server(self, *server):
        command, *arguments = self.resolved(*server)
        parameters = mcp.StdioServerParameters(
            command=command, args=arguments, cwd=self.folder, env=self.environment
        )

        async def compact():
            with anyio.fail_after(300):
                async with mcp.Client(parameters) as client:
                    return await client.call_tool("compact_transcript", {"path": "session.json"})

        reply = anyio.run(compact)
        assert not reply.is_error, reply.content
        assert_halved(reply.structured_content)
