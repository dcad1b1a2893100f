"""Every test gets throwaway folders, no Jev key, and no network beyond loopback.

Suites that run in other environments load this too, so it imports nothing but pytest.
"""

import ipaddress
import os
import socket

import pytest


@pytest.fixture(autouse=True)
def state_dir(tmp_path_factory, monkeypatch):
    """The state folder, which does not exist until something is stored in it."""
    home = tmp_path_factory.mktemp("state")
    for name in list(os.environ):
        if name.startswith(("CTXJEV_", "TYPESAFE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CTXJEV_STATE_DIR", str(home / "ctxjev"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    return home / "ctxjev"


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Fails a test whose own process looks up or connects to another machine."""

    def guard(owner, name, host_of):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if not is_local(host := host_of(*arguments, **options)):
                # Not an `Exception`, so that no retry or fallback can swallow it.
                pytest.fail(f"a test tried to reach {host}")
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    def peer(_, address):
        return address[0] if isinstance(address, tuple) else None

    guard(socket, "getaddrinfo", lambda host, *_, **__: host)
    guard(socket.socket, "connect", peer)
    guard(socket.socket, "connect_ex", peer)
