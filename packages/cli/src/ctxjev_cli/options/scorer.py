"""The flags that choose and set up a scorer, shared by the commands that score."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

import click

from ctxjev_cli.streams import emit_json
from ctxjev_core import SCORER_NAMES
from ctxjev_core.errors import OptionError

Result = TypeVar("Result")
Command = TypeVar("Command", bound=Callable[..., Any])

_JEV = "jev"
_JEV_OPTIONS = (
    click.option("--no-cache", is_flag=True, help="Neither read nor write Jev's score cache."),
    click.option(
        "--show-requests",
        is_flag=True,
        help="Print what --scorer jev would send, as JSON, and stop. Nothing is sent.",
    ),
)
_THRESHOLD_OPTION = click.option(
    "--keep-threshold",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="The probability at which Jev's answer is yes. With no budget, it alone decides.",
)


@dataclass(frozen=True)
class Scoring:
    """The scorer that the flags describe."""

    scorer: str
    no_cache: bool
    show_requests: bool
    keep_threshold: float | None

    def __post_init__(self) -> None:
        if self.scorer != _JEV and (self.show_requests or self.keep_threshold is not None):
            flag = "--show-requests" if self.show_requests else "--keep-threshold"
            raise OptionError(f"{flag} needs --scorer jev")

    def run(self, job: Callable[..., Result]) -> Result:
        """`job(scorer=...)`. With --show-requests, prints what it would send and exits."""
        if self.scorer != _JEV:
            return job(scorer=self.scorer)
        from ctxjev_core.jev import Jev, default_cache_path  # slow to load, and seldom chosen

        cache = None if self.no_cache else default_cache_path()
        jev = Jev(keep_threshold=self.keep_threshold, cache=cache)
        if self.show_requests:
            emit_json([{"url": url, "body": json.loads(body)} for url, body in jev.preview(job)])
            raise click.exceptions.Exit
        return job(scorer=jev)


def scorer_options(default: str, *, keep_threshold: bool = False) -> Callable[[Command], Command]:
    """Adds the flags, and passes the command one `scoring` argument in their place."""
    choice = click.option(
        "--scorer",
        type=click.Choice(SCORER_NAMES),
        default=default,
        show_default=True,
        help="What judges relevance. Only jev sends anything.",
    )
    options = [choice, *([_THRESHOLD_OPTION] if keep_threshold else []), *_JEV_OPTIONS]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_scorer(
            scorer: str,
            no_cache: bool,
            show_requests: bool,
            keep_threshold: float | None = None,
            **flags: Any,
        ) -> None:
            command(scoring=Scoring(scorer, no_cache, show_requests, keep_threshold), **flags)

        for option in reversed(options):
            option(with_scorer)
        return cast("Command", with_scorer)

    return decorate
