"""Claude Code's command hooks, which add a digest to a built-in summary and show each line."""

from __future__ import annotations

from pathlib import Path

from ctxjev_core.errors import describe
from ctxjev_plugin import losses
from ctxjev_plugin.event import Event, Json, handed_back
from ctxjev_plugin.settings import DIGEST_MODE
from ctxjev_plugin.terminal import counted, one_line

NO_MOD = "the mod did not compact (mods are off, or Claude Code is older than 2.1.287)"

# Claude Code replaces more than 10,000 characters with a preview.
_DIGEST_CHARS = 9600


def before_summary(event: Event) -> Json:
    """PreCompact, which fires only when the built-in summary is about to run."""
    # Not above: the other hook follows every compaction, and needs none of this.
    from ctxjev_core.digest import goal_of
    from ctxjev_core.transcripts import load_transcript
    from ctxjev_plugin.excerpts import add_digest

    run = event.last_run()
    if run is None or run.stage != "declined":
        run = event.new_run()
        run.reason, run.can_recall = DIGEST_MODE if event.settings.digest_only else NO_MOD, False
    try:
        log, archive = load_transcript(_transcript_path(event)), None
        with losses.noting_failure(run):
            losses.put_away(event, log)
            archive = event.state.archive
        run.goal = event.goal(goal_of(log.messages), event.request.get("custom_instructions"))
        add_digest(run, event, log.messages, archive, _DIGEST_CHARS)
    except Exception as error:  # the summary must run regardless
        run.notices.append(f"No digest: {describe(error)}")
    excerpts = counted(len(run.kept), "excerpt")
    run.stage = "digested"
    run.line = one_line(f"Used the built-in summary and {excerpts}: {run.reason}.", 400)
    event.save(run)
    return {}


def after_compaction(event: Event) -> Json:
    """SessionStart(compact), which also follows the mod's own compactions."""
    event.state.add_transcript(Path(event.request["transcript_path"]))
    run = event.last_run()
    if run is None or run.stage not in ("replaced", "digested"):
        return {}
    about_search = losses.summary_lines(event, recallable=run.can_recall)
    answer = handed_back("" if run.is_shown else run.line, about_search, run.digest)
    run.stage, run.digest = "reported", ""
    event.save(run)
    return answer


def _transcript_path(event: Event) -> Path:
    path = Path(event.request["transcript_path"])
    if not event.agent_id:
        return path
    name, folder = f"agent-{event.agent_id}.jsonl", path.with_suffix("") / "subagents"
    return next(folder.rglob(name), folder / name)
