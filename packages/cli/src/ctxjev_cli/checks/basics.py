"""The packages, the archive and the project's sessions."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions

from ctxjev_cli.checks.finding import Finding
from ctxjev_cli.options.session import project_folder
from ctxjev_core import CtxjevError, analyze_history
from ctxjev_core.archive import Archive
from ctxjev_core.jev import is_configured
from ctxjev_core.transcripts import load_transcript
from ctxjev_core.transcripts.sessions import sessions


def packages() -> Iterator[Finding]:
    found = {each.name: each.version for each in distributions() if "ctxjev-" in str(each.name)}
    listed = ", ".join(f"{name} {found[name]}" for name in sorted(found))
    detail = f"{listed}, on Python {platform.python_version()}"
    if len(set(found.values())) > 1:
        yield Finding("Packages", "problem", detail, "install them all at one version")
    else:
        yield Finding("Packages", "ok", detail)
    if server := shutil.which("ctxjev-mcp"):
        yield Finding("MCP server", "ok", server)
    else:
        yield Finding("MCP server", "absent", "ctxjev-mcp is not on PATH", "install ctxjev-mcp")
    if is_configured():
        yield Finding("Jev", "ok", "a key or an address is set; it was not tried")
    else:
        yield Finding("Jev", "absent", "no key is set; only --scorer jev needs one")


def archive() -> Iterator[Finding]:
    try:
        store = Archive()
        store.check()
    except CtxjevError as error:
        remedy = "set CTXJEV_STATE_DIR to a folder that you can write to"
        yield Finding("Archive", "problem", str(error), remedy)
    else:
        yield Finding("Archive", "ok", f"{store} can be written to")


def latest_log() -> Iterator[Finding]:
    """A host's update can change its log, which shows here first."""
    project = project_folder()
    if not (session := next(sessions(project), None)):
        yield Finding("Sessions", "absent", f"none in {project}")
        return
    try:
        log = load_transcript(session.path)
        analyze_history(log.messages, scorer="recency")
    except CtxjevError as error:
        detail = f"the latest, {session.path}, cannot be read: {error}"
        yield Finding("Sessions", "problem", detail, "update ctxjev, or report this message")
    else:
        detail = f"the latest in {project} can be read"
        yield Finding("Sessions", "ok", "; ".join([detail, *log.notices]))
