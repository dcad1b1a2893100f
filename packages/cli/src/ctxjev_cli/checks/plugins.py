"""Each host, and its ctxjev plugin, as the host's own settings describe it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ctxjev_cli.checks.finding import Finding
from ctxjev_core.files import claude_home, codex_home

_MARKETPLACE = "ctxjev-plugins"
_PLUGIN = f"ctxjev@{_MARKETPLACE}"
_FIRST_WITH_MODS = (2, 1, 287)
_SECONDS = 30
_TRIAL_LOG = {"type": "response_item", "payload": {"role": "user", "content": "A trial."}}


def claude_code() -> Iterator[Finding]:
    name, found = "Claude Code", _version_of("claude")
    if found and found < _FIRST_WITH_MODS:
        detail = f"{_dotted(found)} lets no plugin replace its summary"
        yield Finding(name, "problem", detail, "claude update")
    else:
        yield _host(name, "claude", found)
    yield from _plugin(f"{name} plugin", _claude_plugin)


def codex() -> Iterator[Finding]:
    yield _host("Codex", "codex", _version_of("codex"))
    yield from _plugin("Codex plugin", _codex_plugin)


def _host(name: str, command: str, found: tuple[int, ...] | None) -> Finding:
    if found:
        return Finding(name, "ok", _dotted(found))
    if not shutil.which(command):
        return Finding(name, "absent", f"{command} is not on PATH")
    return Finding(name, "absent", f"`{command} --version` gives no version")


def _plugin(name: str, check: Callable[[str], Iterator[Finding]]) -> Iterator[Finding]:
    try:
        yield from check(name)
    except (OSError, ValueError, LookupError, AttributeError, TypeError) as error:
        yield Finding(name, "problem", f"the host's settings cannot be read: {error}")


def _claude_plugin(name: str) -> Iterator[Finding]:
    home, install = claude_home(), f"claude plugin install {_PLUGIN}"
    installed = _settings(home / "plugins/installed_plugins.json").get("plugins", {}).get(_PLUGIN)
    if not installed:
        yield Finding(name, "absent", "not installed", f"add the marketplace, then: {install}")
        return
    settings = _settings(home / "settings.json")
    market = _settings(home / "plugins/known_marketplaces.json").get(_MARKETPLACE, {})
    if settings.get("enabledPlugins", {}).get(_PLUGIN) is False:
        yield Finding(name, "problem", "it is disabled", f"claude plugin enable {_PLUGIN}")
    elif settings.get("disableAllHooks"):
        remedy = f"remove disableAllHooks from {home / 'settings.json'}"
        yield Finding(name, "problem", "all hooks are turned off", remedy)
    elif (source := market.get("installLocation")) and not Path(source).is_dir():
        remedy = f"add the marketplace again, then: {install}"
        yield Finding(name, "problem", f"its marketplace, {source}, is gone", remedy)
    else:
        folder, number = Path(installed[0]["installPath"]), installed[0]["version"]
        yield _engine(name, folder, number, f"claude plugin update {_PLUGIN}")


def _codex_plugin(name: str) -> Iterator[Finding]:
    home, install = codex_home(), f"codex plugin add {_PLUGIN}"
    settings = _settings(home / "config.toml")
    copies = list(home.glob(f"plugins/cache/{_MARKETPLACE}/ctxjev/*"))
    if not (copies and _PLUGIN in settings.get("plugins", {})):
        yield Finding(name, "absent", "not installed", f"add the marketplace, then: {install}")
        return
    folder = max(copies, key=os.path.getmtime)
    if settings["plugins"][_PLUGIN].get("enabled") is False:
        yield Finding(name, "problem", "it is disabled", install)
        return
    yield _engine(name, folder, folder.name, install)
    if not any(hook.startswith(_PLUGIN) for hook in settings.get("hooks", {}).get("state", {})):
        remedy = 'start codex, and accept it at "Hooks need review"'
        yield Finding(name, "problem", "its hook is not trusted yet, so Codex skips it", remedy)
    command = _settings(folder / ".mcp.json")["mcpServers"]["ctxjev"]["command"]
    if not shutil.which(command):
        yield Finding(name, "problem", f"it starts {command}, which is not on PATH", "install it")


def _engine(name: str, folder: Path, number: str, update: str) -> Finding:
    """Runs the installed engine as a hook would, offline, on a log of one line."""
    if not shutil.which("sh"):
        return Finding(name, "ok", f"{number}; with no sh here, its engine was not tried")
    launcher = folder / "engine/launch.sh"
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "trial.jsonl")
        log.write_text(json.dumps(_TRIAL_LOG))
        event = json.dumps({"session_id": "trial", "transcript_path": str(log)})
        apart = dict.fromkeys(("CTXJEV_STATE_DIR", "CLAUDE_PLUGIN_DATA"), scratch)
        answer = _output(
            ["sh", str(launcher), "after-codex-summary"], event, CTXJEV_SCORER="reuse", **apart
        )
    if "no Python" in answer:
        remedy = "install one, or name it in CTXJEV_PYTHON"
        return Finding(name, "problem", "it finds no Python 3.9 or newer", remedy)
    if "systemMessage" not in answer:
        last_line = answer.strip().rpartition("\n")[2]
        return Finding(
            name, "problem", f"its engine failed: {last_line}", "install the plugin again"
        )
    own = version("ctxjev-cli")
    if number == own:
        return Finding(name, "ok", f"{number}, and its engine runs")
    return Finding(name, "ok", f"{number}, and its engine runs; this command is {own}", update)


def _settings(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    text = path.read_text("utf-8-sig")
    try:
        settings: dict[str, Any] = (tomllib if path.suffix == ".toml" else json).loads(text)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    return settings


def _version_of(command: str) -> tuple[int, ...] | None:
    program = shutil.which(command)
    found = program and re.search(r"(\d+)\.(\d+)\.(\d+)", _output([program, "--version"]))
    return tuple(map(int, found.groups())) if found else None


def _dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def _output(command: list[str], stdin: str = "", **variables: str) -> str:
    """What a program printed, or why it could not be run."""
    try:
        done = subprocess.run(
            command,
            input=stdin,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return done.stdout + done.stderr
