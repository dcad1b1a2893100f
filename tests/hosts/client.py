"""A real client, at the version that the plugins are tested with, in a throwaway home."""

import shutil
import subprocess
from pathlib import Path

from tests.isolation import bare_environment, is_isolated

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "hosts"
PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.4",
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
    "tsx": "tsx@4.23.18 zod@4.6.7 @ai-sdk/anthropic@4.0.129 @ai-sdk/mcp@2.0.108 ai@7.1.21",
}
DEADLINE_SECONDS = 240


def install(command):
    """The path of a client's command, fetched from npm on first use."""
    package = PACKAGES[command]
    prefix = CACHE / f"{command}-{package.rpartition('@')[2]}"
    finished = prefix / "installed"
    if not finished.exists():
        prefix.mkdir(parents=True, exist_ok=True)
        flags = ["--no-audit", "--no-fund", "--no-package-lock", "--no-save"]
        subprocess.run(["npm", "install", "--prefix", prefix, *flags, *package.split()], check=True)
        finished.touch()
    return prefix / "node_modules" / ".bin" / command


class Client:
    def __init__(self, command, api, folder):
        assert is_isolated()
        self.binary, self.api, self.folder = install(command), api, folder
        self.project, self.config = folder / "project", folder / "config"
        self.tools = folder / "bin"  # first on the client's PATH
        for path in (self.project, self.config, self.tools):
            path.mkdir(parents=True)
        (self.tools / command).symlink_to(self.binary)
        (self.tools / "node").symlink_to(shutil.which("node"))
        self.env = bare_environment(folder / "home", GIT_CEILING_DIRECTORIES=str(folder))
        self.env["PATH"] = f"{self.tools}:{self.env['PATH']}"

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return str(path)

    def run(self, *arguments):
        return self.execute(self.binary, *arguments).stdout

    def execute(self, *command):
        """Run any command in the project, with the client's environment."""
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=DEADLINE_SECONDS,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done
