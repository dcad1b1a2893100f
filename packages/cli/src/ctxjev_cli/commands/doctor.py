"""`ctxjev doctor`."""

from __future__ import annotations

from collections.abc import Iterator

import click

from ctxjev_cli.checks import basics, plugins
from ctxjev_cli.checks.finding import Finding
from ctxjev_cli.streams import camel_case, emit_json
from ctxjev_cli.terminal import printable, show

_CHECKS = (basics.packages, basics.archive, basics.latest_log, plugins.claude_code, plugins.codex)
_COLOURS = {"ok": "green", "absent": None, "problem": "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(as_json: bool) -> None:
    """Say what is installed, whether it works, and how to mend what does not.

    It changes no setting and sends nothing. The exit status is 1 if it finds a problem.
    """
    findings = [finding for check in _CHECKS for finding in check()]
    if as_json:
        emit_json(list(map(camel_case, findings)))
    else:
        show(line for finding in findings for line in _lines(finding))
    if any(finding.status == "problem" for finding in findings):
        raise click.exceptions.Exit(1)


def _lines(finding: Finding) -> Iterator[str]:
    status = click.style(f"{finding.status:8}", _COLOURS[finding.status])
    yield f"{status} {finding.subject}: {printable(finding.detail)}"
    if finding.remedy:
        yield f"{'':8} → {printable(finding.remedy)}"
