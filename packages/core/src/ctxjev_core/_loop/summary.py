"""The user's summariser, as one way to stand in for the words that fold."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Union

from ctxjev_core._history.cuts import cut
from ctxjev_core._history.notes import owner_of, split_text
from ctxjev_core._history.steps import Text
from ctxjev_core._plan.compact.brief import Brief
from ctxjev_core._plan.compact.traces import transcript_of
from ctxjev_core._support.waiting import Work, wait
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError

Summarizer = Callable[[str], Union[str, Awaitable[str]]]

# Words that take less of the room than this are not worth a model's time.
_LEAST_SHARE, _LEAST_TOKENS = 0.25, 200
_MOST_SHARE = 0.5  # of the room under the trigger


def summarizing(brief: Brief, summarize: Summarizer, archive: Archive | None) -> Work[None]:
    """Gives the brief a summary of the conversation that folds, to follow the first request."""
    folding, leaving = brief.folding, brief.folding.leaving
    words = [
        step
        for step in brief.history.steps
        if isinstance(step, Text)
        and step in leaving
        and (step.role == "assistant" or step in brief.facts.prompts)
    ]
    least = max(folding.room * _LEAST_SHARE, _LEAST_TOKENS)
    if not folding.holders or sum(text.tokens for text in words) < least:
        return
    opening = folding.holders[0]
    transcript = transcript_of((text, text.text) for text in dict.fromkeys([opening, *words]))
    # A model never writes the same summary twice, so a new process has to find the first.
    key = cut(transcript, owner_of(split_text(opening.text).words)).id
    if not (summary := archive and archive.record("summaries", key)):
        summary = yield from wait(summarize(transcript))
        if not isinstance(summary, str) or not summary.strip():
            raise OptionError(f"summarize must return some text, not {summary!r:.60}")
        summary = archive.set_record("summaries", key, summary) if archive else summary
    size, most = brief.history.count(summary), (brief.ceiling - brief.overhead) * _MOST_SHARE
    if size > most:
        raise OptionError(f"the summary has {size:,} tokens, and there is room for {most:,.0f}")
    folding.transcript, folding.summary = transcript, summary
