"""Words shared with the goal, ranked within the history."""

from __future__ import annotations

from ctxjev_core._score.scorer import Scorer, ScoreRequest, Scores, percentiles
from ctxjev_core._score.terms import overlap, terms


class Local(Scorer):
    name = "local"

    def score(self, request: ScoreRequest) -> Scores:
        wanted = terms(request.goal)
        overlaps = [overlap(wanted, entry.content) for entry in request.entries]
        return Scores(percentiles(overlaps), unranked=overlaps)
