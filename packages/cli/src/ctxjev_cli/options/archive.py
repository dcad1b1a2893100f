"""`--archive`, and `--namespace` for the commands that read or clean one."""

import click

archive_option = click.option(
    "--archive",
    metavar="PLACE",
    help="A folder or URL of cuts.  [default: in CTXJEV_STATE_DIR or ~/.local/state/ctxjev]",
)
namespace_option = click.option("--namespace", metavar="NAME", help="One tenant of the archive.")
