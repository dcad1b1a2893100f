"""`ctxjev archive` and `ctxjev archive clean`."""

from __future__ import annotations

import time
from collections.abc import Sequence

import click

from ctxjev_cli.options.archive import archive_option, namespace_option
from ctxjev_cli.reports.columns import file_size, table
from ctxjev_cli.streams import emit_json
from ctxjev_cli.terminal import printable, show
from ctxjev_core.archive import Archive, StoredFile
from ctxjev_core.archive.local import local_folders
from ctxjev_core.errors import OptionError

_DAY_SECONDS = 24 * 3600
_DEFAULT_DAYS = 30


@click.command()
@click.argument("action", required=False, type=click.Choice(["clean"]), metavar="[clean]")
@click.option(
    "--older-than",
    "days",
    type=click.FloatRange(min=0),
    metavar="DAYS",
    help=f"The age at which clean deletes a file.  [default: {_DEFAULT_DAYS}]",
)
@click.option("--dry-run", is_flag=True, help="Show what clean would delete.")
@archive_option
@namespace_option
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def archive(
    action: str | None,
    days: float | None,
    dry_run: bool,
    archive: str | None,
    namespace: str | None,
    as_json: bool,
) -> None:
    """Show where cuts are kept and how much room they take. With `clean`, delete the old ones.

    Both cover the plugin's cuts too. A cut that is deleted can no longer be recalled.
    """
    if not action and (dry_run or days is not None):
        raise OptionError("--older-than and --dry-run go with `ctxjev archive clean`")
    days = _DEFAULT_DAYS if days is None else days
    found = {
        str(each): each.clean(days, dry_run=dry_run) if action else each.files()
        for each in _archives(archive, namespace)
    }
    if as_json:
        emit_json([{"place": p, "files": len(f), "bytes": _bytes(f)} for p, f in found.items()])
        return
    rows = [_row(place, files) for place, files in found.items()]
    verb = "Would delete" if dry_run else "Deleted"
    heading = [f"{verb} the files that are over {days:g} days old:"] if action else []
    show([*heading, *table(("files", "size", "oldest", "place"), rows, right=(0, 1, 2))])


def _archives(place: str | None, namespace: str | None) -> list[Archive]:
    """The one that was named, or else the default one and each other that exists."""
    chosen = Archive(place)
    others = (f for f in local_folders() if place is None and f != chosen.folder and f.is_dir())
    return [Archive(each, namespace=namespace) for each in (chosen, *map(Archive, others))]


def _bytes(files: Sequence[StoredFile]) -> int:
    return sum(file.size for file in files)


def _row(place: str, files: Sequence[StoredFile]) -> tuple[str, ...]:
    ages = (max(time.time() - file.time, 0) // _DAY_SECONDS for file in files)
    oldest = f"{max(ages):.0f} d" if files else "-"
    return f"{len(files):,}", file_size(_bytes(files)), oldest, printable(place)
