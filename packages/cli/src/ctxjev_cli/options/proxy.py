"""What `serve` and `run` share."""

from importlib.util import find_spec

import click

from ctxjev_core.errors import OptionError

TOKENS = click.IntRange(min=1)
target_option = click.option(
    "--target-tokens",
    type=TOKENS,
    metavar="N",
    help="Compact to this size.  [default: 0.3 of the trigger]",
)


def require_proxy() -> None:
    if find_spec("ctxjev_proxy") is None:
        raise OptionError(
            "this command needs ctxjev-proxy: install ctxjev-cli with its proxy extra"
        )
