"""What a host's module is given, what it answers, and the steps that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ctxjev_proxy.routes import Route


class Start(NamedTuple):
    program: str
    arguments: Sequence[str]
    base_url: str
    """The proxy's, to which a route's prefix is added."""
    mcp_url: str


@dataclass(frozen=True)
class Launch:
    routes: Sequence[Route]
    arguments: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    """What to add to the user's."""
    certificates_variable: str = "NODE_EXTRA_CA_CERTS"
    """It names the file of any more authorities that the host trusts."""


def option_values(arguments: Sequence[str], short: str, long: str) -> Iterator[tuple[int, str]]:
    """Each value given for an option, with the index of the argument after it."""
    for index, argument in enumerate(arguments):
        if argument == "--":
            return
        if argument in (short, long):
            yield from ((index + 2, value) for value in arguments[index + 1 : index + 2])
        elif argument.startswith(f"{long}="):
            yield index + 1, argument.partition("=")[2]
        elif argument.startswith(short):
            yield index + 1, argument.removeprefix(short).removeprefix("=")


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Nested settings, of which the later win."""
    result: dict[str, Any] = {}
    for key, value in (pair for layer in layers for pair in layer.items()):
        is_nested = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if is_nested else value
    return result


def nested(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings
