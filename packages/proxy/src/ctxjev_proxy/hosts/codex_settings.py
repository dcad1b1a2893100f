"""The settings and the account that Codex would run with, as its app server tells them."""

import json
import subprocess
import threading
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ctxjev_core.errors import CtxjevError, OptionError
from ctxjev_core.files import codex_home
from ctxjev_proxy.bodies import serialised
from ctxjev_proxy.hosts.asking import DEADLINE_SECONDS, output_of, settings_at, settings_in
from ctxjev_proxy.hosts.launch import merged, nested, option_values

Ask = Callable[[str, object], dict[str, Any]]

_HELLO = {
    "clientInfo": {"name": "ctxjev", "version": "1"},
    "capabilities": {"experimentalApi": True},
}
_ABOVE_PROFILE = ("project", "sessionFlags")


def overrides_in(arguments: Sequence[str]) -> Iterator[tuple[int, str]]:
    return option_values(arguments, "-c", "--config")


def settings_of(ask: Ask, arguments: Sequence[str]) -> dict[str, Any]:
    folders = [".", *(value for _, value in option_values(arguments, "-C", "--cd"))]
    question = {"cwd": str(Path(folders[-1]).resolve()), "includeLayers": True}
    return _effective(ask("config/read", question), arguments)


def models_of(program: str, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """The catalog that it ships, then the user's or the last that it fetched."""
    catalogs = [settings_in(output_of(program, "debug", "models", "--bundled"), "Codex's catalog")]
    with suppress(CtxjevError):  # Codex does without a damaged cache too
        path = settings.get("model_catalog_json") or "models_cache.json"
        catalogs.append(settings_at(codex_home() / path))
    return [model for catalog in catalogs for model in catalog.get("models", ())]


def _effective(read: dict[str, Any], arguments: Sequence[str]) -> dict[str, Any]:
    """The app server takes neither `--profile` nor `--ignore-user-config`."""
    settings = read["config"]
    layers = [layer for layer in reversed(read["layers"]) if not layer.get("disabledReason")]
    if "--ignore-user-config" in arguments:
        return merged(*(layer["config"] for layer in layers if layer["name"]["type"] != "user"))
    above = [layer["config"] for layer in layers if layer["name"]["type"] in _ABOVE_PROFILE]
    for _, name in option_values(arguments, "-p", "--profile"):
        path = codex_home() / f"{name}.config.toml"
        try:
            settings = merged(settings, tomllib.loads(path.read_text("utf-8")), *above)
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            raise OptionError(f"cannot read {path}: {error}") from None
    return dict(settings)


@contextmanager
def app_server(program: str, arguments: Sequence[str]) -> Iterator[Ask]:
    overrides = [part for _, value in overrides_in(arguments) for part in ("-c", value)]
    command = [program, "app-server", *overrides, "--disable", "plugins"]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    try:
        with subprocess.Popen(command, **pipes, stderr=subprocess.DEVNULL) as server:
            deadline = threading.Timer(DEADLINE_SECONDS, server.terminate)
            deadline.daemon = True
            deadline.start()
            _ask(server, "initialize", _HELLO)
            yield partial(_ask, server)
    except (EOFError, OSError, json.JSONDecodeError):
        raise OptionError("Codex did not start with these settings; run it to see why") from None


def _ask(server: subprocess.Popen[bytes], method: str, parameters: object) -> dict[str, Any]:
    assert server.stdin and server.stdout
    server.stdin.write(serialised({"id": method, "method": method, "params": parameters}) + b"\n")
    server.stdin.flush()
    for answer in map(json.loads, server.stdout):
        if answer.get("id") == method:
            if "error" in answer:
                raise OptionError(f"Codex says: {nested(answer, 'error', 'message')}")
            return dict(answer["result"])
    raise EOFError
