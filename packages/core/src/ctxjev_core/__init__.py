"""Shrink an AI agent's history by selecting from it: verbatim, offline, recallable."""

from importlib import import_module

# Each loads on first use, since the plugins compile all that they import, on every run.
# __init__.pyi lists the same names for type checkers.
_NAMES = {
    "_jobs.analyze": (
        "Analysis",
        "aanalyze_history",
        "analyze_history",
        "is_entry_list",
        "messages_to_entries",
    ),
    "_jobs.claude_code_entries": ("parse_claude_code_transcript", "resolve_claude_code_goal"),
    "_jobs.compact": ("acompact_messages", "compact_messages"),
    "_jobs.compact_result": ("CompactResult", "Decision"),
    "_jobs.compact_transcript": ("compact_transcript",),
    "_jobs.prune": ("aprune_messages", "prune_messages"),
    "_jobs.prune_entries": (
        "PrunedEntries",
        "aprune_context",
        "ascore_entries",
        "prune_context",
        "prune_entries",
        "score_entries",
        "summarize_savings",
    ),
    "_jobs.prune_result": ("PruneResult",),
    "_loop.compactor": ("Compactor",),
    "_loop.compaction": ("Compaction",),
    "_plan.prune.verdicts": ("PruneDecision", "PruningPolicy", "Savings", "ScoredEntry"),
    "_history.steps": ("Entry",),
    "_score.table": ("SCORER_NAMES",),
    "_score.terms": ("local_relevance",),
    "_support.masking": ("redact_secrets",),
    "_support.tokens": ("estimate_tokens",),
    "errors": ("CtxjevError",),
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
