"""What both hosts' hooks do after a built-in summary: choose a digest, and archive its cuts."""

from __future__ import annotations

from ctxjev_core.archive import Archive
from ctxjev_core.digest import Digest, digest_of
from ctxjev_core.errors import CtxjevError
from ctxjev_plugin.event import Event, Json, scorer_notices
from ctxjev_plugin.settings import DEFAULT_SCORER
from ctxjev_plugin.state import Run

_MOST_TOKENS = 10_000


def add_digest(
    run: Run, event: Event, messages: list[Json], archive: Archive | None, max_chars: int
) -> None:
    """With no `archive`, the digest gives no ids."""
    wants_jev = event.settings.scorer == "jev"

    def scored(offline: bool) -> Digest:
        run.scorer = DEFAULT_SCORER if offline else event.settings.scorer
        return digest_of(
            messages,
            run.goal,
            max_tokens=_MOST_TOKENS,
            max_chars=max_chars,
            scorer=DEFAULT_SCORER if offline else event.scorer(),
            limit=event.settings.preserve_limit,
            earlier_rules=run.rules,
            with_ids=archive is not None,
            recallable=run.can_recall,
        )

    try:
        # Jev does not get a second deadline in one compaction.
        digest = scored(offline=wants_jev and run.failed)
    except CtxjevError as error:
        if not wants_jev:
            raise
        run.notices.append(f"Scored offline: {error}")
        digest = scored(offline=True)
    if archive is not None:
        archive.store(digest.cuts)
    run.notices += scorer_notices(digest)
    run.digest, run.rules = digest.text, digest.rules
    run.kept = [f"{source}: {lines}" for source, lines in digest.excerpts]
