"""One compaction within a loop, where a failure is reported and the request still goes out."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ctxjev_core._history.steps import History
from ctxjev_core._jobs.compact import planned, scored
from ctxjev_core._jobs.compact_result import CompactResult, result_of
from ctxjev_core._loop.outbox import Outbox
from ctxjev_core._loop.summary import Summarizer, summarizing
from ctxjev_core._plan.compact.brief import Options, outline
from ctxjev_core._score.scorer import Scorer
from ctxjev_core._score.table import scorer_for
from ctxjev_core._support.waiting import Work
from ctxjev_core._understand.facts import understand
from ctxjev_core.archive import Archive
from ctxjev_core.errors import describe

log = logging.getLogger("ctxjev")


@dataclass(frozen=True)
class Compaction:
    """The report on one compaction in a loop."""

    tokens_before: int
    tokens_after: int
    target_tokens: int
    over_budget: bool
    """Whether what has to stay exceeds the target."""
    applied: bool
    """False where the history was left as it was: too little could be freed, or stored."""
    summarized: bool
    replayed: bool
    """Whether it belongs to an earlier request, which this instance had to catch up on."""
    result: CompactResult = field(repr=False)
    """The decisions, cuts and scorer usage, whether applied or not."""
    errors: tuple[str, ...] = ()
    """The failures of the archive, the scorer or the summariser that it had to do without."""


class Parties(NamedTuple):
    """What a loop calls on, each of which can fail."""

    scorer: Scorer
    archive: Archive | None
    outbox: Outbox
    summarize: Summarizer | None
    on_compaction: Callable[[Compaction], object] | None


class Attempt(NamedTuple):
    result: CompactResult
    after: History
    summarized: bool


def report_failure(what: str, error: Exception, errors: list[str]) -> None:
    errors.append(f"{what} failed: {describe(error)}")
    log.warning("%s", errors[-1])


def attempting(
    history: History, options: Options, parties: Parties, errors: list[str]
) -> Work[Attempt]:
    """Without `fold`, a summariser still stands in for words that alone outgrow the target."""
    made = yield from _attempting(history, options, parties, errors)
    if parties.summarize and not options.fold and made.result.over_budget:
        folded = yield from _attempting(history, options._replace(fold=True), parties, errors)
        return folded if folded.summarized else made
    return made


def attempting_unstored(
    history: History, options: Options, parties: Parties, errors: list[str]
) -> Work[Attempt]:
    """While the archive is down, no word goes and no note promises recall."""
    options = options._replace(recallable=False, fold=False)
    made = yield from _attempting(
        history, options, parties._replace(archive=None, summarize=None), errors
    )
    parties.outbox.hold(made.result.cuts.values())
    return made


def _attempting(
    history: History, options: Options, parties: Parties, errors: list[str]
) -> Work[Attempt]:
    brief, scorer = outline(history, understand(history), options), parties.scorer
    try:
        if parties.summarize:
            yield from summarizing(brief, parties.summarize, parties.archive)
    except Exception as error:
        report_failure("summarize", error, errors)
    try:
        scores = yield from scored(brief, scorer)
    except Exception as error:
        report_failure("the scorer", error, errors)
        scores = yield from scored(brief, scorer := scorer_for("reuse"))
    plan = planned(brief, scores)
    result = result_of(history.messages, brief, plan, scorer, scores, parties.archive)
    return Attempt(result, plan.after, bool(brief.folding.summary))
