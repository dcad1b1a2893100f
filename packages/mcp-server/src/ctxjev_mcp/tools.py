"""The tools but recall. A method's docstring is what the agent reads about it."""

from functools import cached_property
from typing import Any

from ctxjev_core import (
    Analysis,
    CompactResult,
    PruningPolicy,
    analyze_history,
    compact_transcript,
    redact_secrets,
)
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError
from ctxjev_core.jev import Jev
from ctxjev_core.transcripts import Transcript, load_transcript
from ctxjev_core.transcripts.saving import save_copy
from ctxjev_mcp import schemas
from ctxjev_mcp.project import Project
from ctxjev_mcp.recall import Recall

_EXCERPT_CHARS = 120


class Tools:
    def __init__(self, project: Project, *, jev_for_files: bool) -> None:
        self._project = project
        self._jev_for_files = jev_for_files
        self.recall = Recall(project)

    def score_relevance(self, given: schemas.ScoreArguments) -> schemas.ScoreReply:
        """Score history entries from 0 to 1 for their relevance to a goal. For a history that is
        in a file, analyze_transcript saves you from writing the entries out."""
        analysis = self._analyzed(given, PruningPolicy(recency_weight=given.recency_weight))
        return schemas.ScoreReply.model_validate({**vars(analysis), "scored": analysis.decisions})

    def prune_history(self, given: schemas.PruneArguments) -> schemas.PruneReply:
        """Decide which history entries to keep, summarize or drop for a goal, and count the tokens
        under each verdict. It only advises: it protects no entry and cannot shrink your context."""
        policy = PruningPolicy(given.drop_below, given.summarize_below, given.recency_weight)
        return schemas.PruneReply.model_validate(self._analyzed(given, policy))

    def analyze_transcript(self, given: schemas.AnalyzeArguments) -> schemas.AnalyzeReply:
        """Show what fills the context of a transcript file: its largest entries, each with its
        tokens and a keep, summarize or drop verdict. Reads this project's Claude Code and Codex
        session logs, and Anthropic or OpenAI messages in a JSON file."""
        scorer = self._file_scorer(given.scorer)
        transcript = load_transcript(self._project.transcript(given.path))
        analysis = analyze_history(
            transcript.messages, given.goal or transcript.goal, scorer=scorer
        )
        sized = zip(analysis.sizes, analysis.entries, analysis.decisions, strict=True)
        largest = sorted(sized, key=lambda row: -row[0])[given.offset :][: given.limit]
        rows = [
            schemas.EntryRow(
                id=entry.id,
                role=entry.role,
                tool_name=entry.tool_name,
                action=decision.action,
                score=round(decision.combined_score, 2),
                tokens=size,
                excerpt=redact_secrets(entry.content)[:_EXCERPT_CHARS],
            )
            for size, entry, decision in largest
        ]
        return schemas.AnalyzeReply.model_validate(
            {**vars(analysis), **_about(transcript, analysis), "entries": rows}
        )

    def compact_transcript(self, given: schemas.CompactArguments) -> schemas.CompactReply:
        """Write a compacted copy of a transcript file, by default this project's latest session:
        older tool output shrinks to verbatim passages, text stays unless fold is set, and every
        cut can be recalled. A session log becomes a new session to resume. The original, and your
        current context, do not change."""
        scorer = self._file_scorer(given.scorer)
        transcript = load_transcript(self._project.transcript(given.path))
        options = given.model_dump(exclude={"path", "scorer"})
        result = compact_transcript(transcript, scorer=scorer, archive=Archive(), **options)
        reply = {**vars(result), **_about(transcript, result), "cuts": len(result.cuts)}
        # The agent does not choose the name, so it cannot plant a file that a program obeys.
        if saved := save_copy(transcript, result.replacements):
            reply |= {"out": str(saved.path), "resume": saved.resume}
            reply["notices"] += saved.notices
            self.recall.latest_copy = saved.path
        return schemas.CompactReply.model_validate(reply)

    def _analyzed(self, given: schemas.ScoreArguments, policy: PruningPolicy) -> Analysis:
        history = given.model_dump(by_alias=True, include={"entries"})
        return analyze_history(
            history, given.goal, scorer=self._scorer(given.scorer), policy=policy
        )

    @cached_property
    def _jev(self) -> Jev:
        """One for the life of the server, since it remembers its answers."""
        return Jev()

    def _scorer(self, name: str) -> str | Jev:
        return self._jev if name == "jev" else name

    def _file_scorer(self, name: str) -> str | Jev:
        if name == "jev" and not self._jev_for_files:
            raise OptionError(
                "files are scored offline unless the server was started with --allow-jev-for-files"
            )
        return self._scorer(name)


def _about(transcript: Transcript, result: Analysis | CompactResult) -> dict[str, Any]:
    notices = [*transcript.notices, *result.notices]
    kind = transcript.host or result.format
    return {"path": str(transcript.path), "format": kind, "notices": notices}
