"""The client that talks to the upstreams."""

import httpx

from ctxjev_core.errors import OptionError

# A model may think for many minutes before its first byte. Its caller decides when to give up.
_TIMEOUT = httpx.Timeout(None, connect=30)
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=32)
_NEVER_PROXIED = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))


def upstream_client(certificates: str | None) -> httpx.AsyncClient:
    """It trusts the authorities that the system does, as the clients that it stands in for do."""
    try:
        trust = httpx.create_ssl_context()
        trust.load_default_certs()
        if certificates:
            trust.load_verify_locations(certificates)
    except OSError as error:
        raise OptionError(f"cannot read {certificates or 'SSL_CERT_FILE'}: {error}") from None
    try:
        return httpx.AsyncClient(
            verify=trust, timeout=_TIMEOUT, limits=_LIMITS, mounts=_NEVER_PROXIED
        )
    except (ImportError, ValueError, httpx.InvalidURL):
        raise OptionError(
            "HTTPS_PROXY, ALL_PROXY or NO_PROXY is not one that httpx can use"
        ) from None
