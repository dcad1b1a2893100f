"""`ctxjev run`: a proxy of the host's own, for as long as the host runs."""

import os
import secrets
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ctxjev_core.errors import OptionError
from ctxjev_proxy.app import MCP_PATH, Proxy
from ctxjev_proxy.guards import TOKEN_PATH
from ctxjev_proxy.hosts import codex, gemini, opencode
from ctxjev_proxy.hosts.launch import Start
from ctxjev_proxy.server import LOOPBACK, listen, serving, url_of
from ctxjev_proxy.settings import MEGABYTE, Settings

HOSTS = {"codex": codex.launch, "gemini": gemini.launch, "opencode": opencode.launch}
_LARGEST_WINDOW = 250_000  # its trigger is under 200,000 tokens, past which some prices double
# A host sends all that it has ever seen, screenshots included.
_MAX_BODY_BYTES = 1000 * MEGABYTE
_SIGNALS = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP")
_FROM_THE_KEYBOARD = _SIGNALS[:2]


class Ending(NamedTuple):
    status: int
    savings: str


def run(host: str, arguments: Sequence[str], settings: Settings) -> Ending:
    if host not in HOSTS:
        other = "Claude Code has a plugin" if host == "claude" else "for others, use `serve`"
        raise OptionError(f"the host must be one of {', '.join(HOSTS)}; {other}")
    if not (program := shutil.which(host)):
        raise OptionError(f"{host} is not on the PATH")
    token = secrets.token_hex(16)  # the machine's other users can reach loopback too
    with listen(LOOPBACK, 0) as listener:
        base_url = url_of(listener) + TOKEN_PATH + token
        with HOSTS[host](Start(program, arguments, base_url, base_url + MCP_PATH)) as launch:
            proxy = Proxy(
                replace(
                    settings,
                    routes=launch.routes,
                    largest_window=_LARGEST_WINDOW,
                    token=token,
                    separates_keys=False,
                    certificates=os.environ.get(launch.certificates_variable),
                    max_body_bytes=_MAX_BODY_BYTES,
                )
            )
            with serving(proxy, listener):
                environment = {**os.environ, **_direct_to_loopback(), **launch.environment}
                status = _status_of([program, *launch.arguments], environment)
    return Ending(status, proxy.reports.savings())


def _direct_to_loopback() -> dict[str, str]:
    """Or a host would ask the network's own proxy for ours."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    value = listed if listed == "*" else ",".join(filter(None, [listed, LOOPBACK]))
    return {"no_proxy": value, "NO_PROXY": value}


def _status_of(command: list[str], environment: dict[str, str]) -> int:
    """Signals are the host's to deal with. The proxy has to outlast it."""
    host, early = None, []

    def pass_on(number: int, _: object) -> None:
        if host is None:
            early.append(number)
        elif signal.Signals(number).name not in _FROM_THE_KEYBOARD or not _has_the_terminal():
            host.send_signal(number)

    for known in (known for known in signal.Signals if known.name in _SIGNALS):
        signal.signal(known, pass_on)
    try:
        host = subprocess.Popen(command, env=environment)
    except OSError as error:
        raise OptionError(f"cannot start {command[0]}: {error.strerror}") from None
    for number in early:
        host.send_signal(number)
    status = host.wait()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # people press Ctrl+C once more than it takes
    return status if status >= 0 else 128 - status


def _has_the_terminal() -> bool:
    """If so, the host has had the key's signal already, and a second would quit it."""
    with suppress(OSError), open("/dev/tty", "rb") as terminal:  # noqa: PTH123
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return os.name == "nt"
