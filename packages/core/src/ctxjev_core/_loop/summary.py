"""The way past the floor: the user's summariser stands in for the older words."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Union

from ctxjev_core import _formats
from ctxjev_core._history.cuts import Cut, cut
from ctxjev_core._history.notes import Noted, split_text
from ctxjev_core._history.steps import Edits, History, Replacements, Rewrite, Text
from ctxjev_core._support.waiting import Work, wait
from ctxjev_core._understand.speech import spoken
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError

Summarizer = Callable[[str], Union[str, Awaitable[str]]]


def older_words(history: History, keep_rounds: int) -> list[Text]:
    """All but the system prompt, the first request, the latest instruction and the last rounds."""
    texts = [step for step in history.steps if isinstance(step, Text)]
    prompts = [step for step in texts if step.role == "user"]
    if not prompts:
        return []
    instructions = [step for step in prompts if spoken(step.text)]
    staying = {step.message for step in (prompts[0], prompts[-1], *instructions[-1:])}
    return [
        step
        for step in texts
        if step.role in ("user", "assistant")
        and step.message > prompts[0].message
        and step.round + (step.role == "user") <= history.rounds - keep_rounds
        and not (step.message in staying or step.constraint)
    ]


def summarizing(
    history: History,
    words: list[Text],
    summarize: Summarizer,
    archive: Archive | None,
    recallable: bool,
) -> Work[tuple[Replacements, Cut]]:
    opening = next(s for s in history.steps if isinstance(s, Text) and s.role == "user")
    request = split_text(opening.text).words
    transcript = "\n\n".join(f"{step.role}: {step.text}" for step in (opening, *words))
    original = cut(transcript, request)
    summary = yield from _summary_of(original, transcript, summarize, archive)
    edits: Edits = dict.fromkeys(words)
    edits[opening] = Rewrite(
        Noted(request, summarized=original.id, summary=summary).render(recallable)
    )
    return _formats.write(history, edits), original


def _summary_of(
    original: Cut, transcript: str, summarize: Summarizer, archive: Archive | None
) -> Work[str]:
    """A model never writes the same summary twice, so a new process has to find the first."""
    if archive and (stored := archive.record("summaries", original.id)):
        return stored
    summary = yield from wait(summarize(transcript))
    if not isinstance(summary, str) or not summary.strip():
        raise OptionError(f"summarize must return some text, not {summary!r:.60}")
    return archive.set_record("summaries", original.id, summary) if archive else summary
