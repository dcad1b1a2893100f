"""Checks on the options that callers pass. `None` passes, as an option that was not given."""

from __future__ import annotations

from collections.abc import Collection

from ctxjev_core.errors import OptionError


def check_share(**options: object) -> None:
    for name, value in options.items():
        is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
        if value is not None and not (is_number and 0 <= value <= 1):  # type: ignore[operator]
            raise OptionError(f"{name} must be a number from 0 to 1, not {value!r}")


def check_whole(**options: object) -> None:
    for name, value in options.items():
        if value is not None and (type(value) is not int or value < 0):
            raise OptionError(f"{name} must be a whole number, 0 or more, not {value!r}")


def globs(pin: Collection[str]) -> tuple[str, ...]:
    """The `pin` option, which may also be one name."""
    names = (pin,) if isinstance(pin, str) else tuple(pin)
    if not all(isinstance(name, str) for name in names):
        raise OptionError(f"pin must hold names or ids as text, not {pin!r:.60}")
    return names
