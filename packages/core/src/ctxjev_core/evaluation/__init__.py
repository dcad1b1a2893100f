"""Replaying recorded runs to see how much of what the agent needed next a pruner keeps."""

from ctxjev_core.evaluation.cases import MIN_HISTORY_TOKENS
from ctxjev_core.evaluation.long_sessions import (
    LongRetention,
    LongSessions,
    Period,
    evaluate_long_sessions,
)
from ctxjev_core.evaluation.measures import Estimate
from ctxjev_core.evaluation.retention import Evaluation, Retention, evaluate
from ctxjev_core.evaluation.runs import logs_under

__all__ = [
    "MIN_HISTORY_TOKENS", "Estimate", "Evaluation", "LongRetention", "LongSessions", "Period",
    "Retention", "evaluate", "evaluate_long_sessions", "logs_under",
]  # fmt: skip
