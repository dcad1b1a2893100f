"""The types that public signatures use, for annotations and for scorers of your own."""

from ctxjev_core._formats import Messages
from ctxjev_core._formats.thinking import Thinking
from ctxjev_core._history.cuts import Cut
from ctxjev_core._history.steps import Action, CacheCost, Image, Replacements
from ctxjev_core._jobs.passages import Passage
from ctxjev_core._jobs.prune_entries import KeptEntryDrops
from ctxjev_core._jobs.prune_result import KeptDrops
from ctxjev_core._score.scorer import Scorer, ScoreRequest, Scores, Usage, Valuation, ValuedLines
from ctxjev_core._score.table import ScorerChoice

__all__ = [
    "Action", "CacheCost", "Cut", "Image", "KeptDrops", "KeptEntryDrops", "Messages", "Passage",
    "Replacements", "ScoreRequest", "Scorer", "ScorerChoice", "Scores", "Thinking", "Usage",
    "Valuation", "ValuedLines",
]  # fmt: skip
