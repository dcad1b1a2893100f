"""Newer is better."""

from __future__ import annotations

from ctxjev_core._score.scorer import Scorer, ScoreRequest, Scores, percentiles


class Recency(Scorer):
    name, needs_goal = "recency", False

    def score(self, request: ScoreRequest) -> Scores:
        return Scores(percentiles(range(len(request.steps))))
