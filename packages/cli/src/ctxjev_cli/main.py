"""The `ctxjev` command. It turns every way of ending into an exit status."""

from __future__ import annotations

import gc
import os
import signal
import sys

import click
from click.shell_completion import shell_complete

from ctxjev_cli.commands.table import COMMANDS, LazyGroup
from ctxjev_cli.terminal import printable
from ctxjev_core.errors import CtxjevError

_COMPLETION_VARIABLE = "_CTXJEV_COMPLETE"
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_TERMINATED = 143


@click.group(
    cls=LazyGroup,
    commands=list(map(click.Command, COMMANDS)),  # only names, for click to suggest after a typo
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ctxjev-cli", message="%(version)s")
def cli() -> None:
    """Shrink an AI agent's history by selecting from it.

    Data goes to stdout and reports go to stderr. Nothing leaves this machine unless you choose
    the jev scorer.
    """


def main() -> None:
    if request := os.environ.get(_COMPLETION_VARIABLE):
        sys.exit(shell_complete(cli, {}, "ctxjev", _COMPLETION_VARIABLE, request))
    # An exit, unlike the default death, removes a file that was being written.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_TERMINATED))
    for stream in (sys.stdout, sys.stderr):
        if stream is None:
            sys.exit("ctxjev: stdout or stderr is closed")
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    arguments = sys.argv[1:]
    chosen = COMMANDS.get(arguments[0]) if arguments else None
    is_brief = chosen is not None and chosen.is_brief
    if is_brief:
        gc.disable()  # a history is a great many objects with no cycles
    status = _run(arguments)
    if is_brief and status == 0:
        os._exit(0)  # freeing the vocabulary, object by object, takes a tenth of a second
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    try:
        with cli.make_context("ctxjev", arguments) as context:
            cli.invoke(context)
        sys.stdout.flush()
        sys.stderr.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:
        _discard_output()
        return _fail(f"cannot write the output: {error.strerror or error}")
    except MemoryError:
        return _fail("out of memory: the input is too large for this machine")
    except CtxjevError as error:
        return _fail(str(error))
    return 0


def _discard_output() -> None:
    """Or Python would try to flush it again at exit, and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(cause: str) -> int:
    click.echo(f"ctxjev: {printable(cause)}", err=True)
    return 1
