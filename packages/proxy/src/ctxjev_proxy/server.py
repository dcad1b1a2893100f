"""Listening: in the foreground for `serve`, or on a thread beside a host for `run`."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from ctxjev_core.errors import OptionError
from ctxjev_proxy.app import Proxy
from ctxjev_proxy.guards import check_exposure
from ctxjev_proxy.reports import log
from ctxjev_proxy.settings import Settings

LOOPBACK = "127.0.0.1"
_BACKLOG = 2048
# Longer than any client keeps an idle connection, so that none is closed as a request sets out.
_KEEP_ALIVE_SECONDS = 660
_DRAIN_SECONDS = 25


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise OptionError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit it. Without it, a small piece of a stream can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _server(proxy: Proxy, drain_seconds: int) -> uvicorn.Server:
    config = uvicorn.Config(
        proxy,
        ws="none",
        lifespan="on",
        # Its logs would hold paths, and with them tokens and keys.
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=drain_seconds,
    )
    return uvicorn.Server(config)


def serve(settings: Settings, host: str, port: int) -> None:
    """Runs until a signal comes, and then lets the replies under way finish."""
    check_exposure(host, settings.token)
    proxy = Proxy(settings)
    proxy.warm_up()
    with listen(host, port) as listener:
        log.info("listening on %s", url_of(listener))
        _server(proxy, _DRAIN_SECONDS).run([listener])


@contextmanager
def serving(proxy: Proxy, listener: socket.socket) -> Iterator[None]:
    server = _server(proxy, drain_seconds=1)

    def run() -> None:
        proxy.warm_up()
        server.run([listener])

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
