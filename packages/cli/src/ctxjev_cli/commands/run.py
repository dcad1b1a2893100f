"""`ctxjev run`."""

import logging

import click

from ctxjev_cli.options.archive import archive_option
from ctxjev_cli.options.proxy import TOKENS, require_proxy, target_option
from ctxjev_cli.terminal import printable, show

_WARNINGS_SHOWN = 5


class _Held(logging.Handler):
    """The first few different warnings, which have to wait while the host has the screen."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[object, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.messages) < _WARNINGS_SHOWN:
            self.messages.setdefault(record.msg, record.getMessage())


def _hosts_starting_with(
    _context: click.Context, _argument: click.Parameter, typed: str
) -> list[str]:
    """The proxy is optional and slow to load, so it is not asked."""
    return [host for host in ("codex", "gemini", "opencode") if host.startswith(typed)]


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--trigger-tokens",
    type=TOKENS,
    metavar="N",
    help="Compact past this size, if that is sooner.  [default: before the host would]",
)
@target_option
@archive_option
@click.argument("host", shell_complete=_hosts_starting_with)
@click.argument("arguments", metavar="[ARGS]...", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def run(
    context: click.Context,
    trigger_tokens: int | None,
    target_tokens: int | None,
    archive: str | None,
    host: str,
    arguments: tuple[str, ...],
) -> None:
    """Start HOST behind a proxy that compacts its requests, with recall attached.

    HOST is codex, opencode or gemini. All that follows it is passed to it.
    """
    require_proxy()
    from ctxjev_proxy import running
    from ctxjev_proxy.settings import Settings

    settings = Settings(trigger_tokens=trigger_tokens, target_tokens=target_tokens, archive=archive)
    logging.getLogger().addHandler(held := _Held())
    ending = running.run(host, arguments, settings)
    lines = [*held.messages.values(), ending.savings]
    show((f"ctxjev: {printable(line)}" for line in lines), stderr=True)
    context.exit(ending.status)
