from ctxjev_core._history.steps import Entry as Entry
from ctxjev_core._jobs.analyze import Analysis as Analysis
from ctxjev_core._jobs.analyze import aanalyze_history as aanalyze_history
from ctxjev_core._jobs.analyze import analyze_history as analyze_history
from ctxjev_core._jobs.analyze import is_entry_list as is_entry_list
from ctxjev_core._jobs.analyze import messages_to_entries as messages_to_entries
from ctxjev_core._jobs.claude_code_entries import (
    parse_claude_code_transcript as parse_claude_code_transcript,
)
from ctxjev_core._jobs.claude_code_entries import (
    resolve_claude_code_goal as resolve_claude_code_goal,
)
from ctxjev_core._jobs.compact import acompact_messages as acompact_messages
from ctxjev_core._jobs.compact import compact_messages as compact_messages
from ctxjev_core._jobs.compact_result import CompactResult as CompactResult
from ctxjev_core._jobs.compact_result import Decision as Decision
from ctxjev_core._jobs.compact_transcript import compact_transcript as compact_transcript
from ctxjev_core._jobs.prune import aprune_messages as aprune_messages
from ctxjev_core._jobs.prune import prune_messages as prune_messages
from ctxjev_core._jobs.prune_entries import PrunedEntries as PrunedEntries
from ctxjev_core._jobs.prune_entries import aprune_context as aprune_context
from ctxjev_core._jobs.prune_entries import ascore_entries as ascore_entries
from ctxjev_core._jobs.prune_entries import prune_context as prune_context
from ctxjev_core._jobs.prune_entries import prune_entries as prune_entries
from ctxjev_core._jobs.prune_entries import score_entries as score_entries
from ctxjev_core._jobs.prune_entries import summarize_savings as summarize_savings
from ctxjev_core._jobs.prune_result import PruneResult as PruneResult
from ctxjev_core._loop.compaction import Compaction as Compaction
from ctxjev_core._loop.compactor import Compactor as Compactor
from ctxjev_core._plan.prune.verdicts import PruneDecision as PruneDecision
from ctxjev_core._plan.prune.verdicts import PruningPolicy as PruningPolicy
from ctxjev_core._plan.prune.verdicts import Savings as Savings
from ctxjev_core._plan.prune.verdicts import ScoredEntry as ScoredEntry
from ctxjev_core._score.table import SCORER_NAMES as SCORER_NAMES
from ctxjev_core._score.terms import local_relevance as local_relevance
from ctxjev_core._support.masking import redact_secrets as redact_secrets
from ctxjev_core._support.tokens import estimate_tokens as estimate_tokens
from ctxjev_core.errors import CtxjevError as CtxjevError
