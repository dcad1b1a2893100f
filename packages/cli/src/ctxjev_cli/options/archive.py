"""`--archive`."""

from pathlib import Path

import click

archive_option = click.option(
    "--archive",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of cuts.  [default: archive, in CTXJEV_STATE_DIR or ~/.local/state/ctxjev]",
)
