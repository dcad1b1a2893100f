"""What a proxy is started with. Nothing that a client sends can change it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxjev_core.archive import ArchiveChoice
from ctxjev_proxy.routes import Route

MEGABYTE = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    routes: Sequence[Route] = ()
    """The first that matches a request takes it."""
    trigger_tokens: int | None = None
    """It holds unless a route's window calls for less."""
    largest_window: int | None = None
    """With no trigger given, a larger window is used only this far."""
    target_tokens: int | None = None
    archive: ArchiveChoice | None = None
    token: str | None = None
    """What a client has to present, if anything."""
    separates_keys: bool = True
    """False where every client is the same person, whose cuts go straight into their archive."""
    certificates: str | None = None
    """A file of more authorities to trust."""
    max_body_bytes: int = 100 * MEGABYTE
    memory_bytes: int = 256 * MEGABYTE
