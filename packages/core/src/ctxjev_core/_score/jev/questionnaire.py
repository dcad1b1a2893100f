"""A set of questions for Jev, and its division into requests."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from ctxjev_core._score.jev.settings import Settings
from ctxjev_core._support.estimate import estimate

Json = dict[str, Any]

# Jev's tokenizer is not published. By its users' counts it runs above o200k.
_MARGIN = 1.15
_CONTEXT_SHARE = 0.6
_HEAD_SHARE = 0.6


class Scope(IntEnum):
    """How much of the conversation a state holds. The firewall may refuse the wider ones."""

    EVERYTHING = 0
    WORDS = 1
    GOAL = 2


class Question(NamedTuple):
    """A yes/no question. `{}` in its text stands for the subject's place in the state."""

    name: str
    text: str
    yes: str
    no: str


class Subject(NamedTuple):
    key: str
    """Made up, since real ids can tell something about the user."""
    record: Json


@dataclass(frozen=True)
class Questionnaire:
    """The same questions about each subject, against one shared context."""

    field: str
    subjects: Sequence[Subject]
    questions: Sequence[Question]
    context: Callable[[int, Scope], Json]
    """The shared part of the state, within a number of tokens."""

    def question_ids(self, subject: Subject) -> list[str]:
        return [f"{question.name}_{subject.key}" for question in self.questions]

    def questions_about(self, subject: Subject) -> Json:
        return {
            question_id: {
                "type": "noul",
                "instructions": question.text.format(f"`{self.field}.{subject.key}`"),
                "criteria": {"true": question.yes, "false": question.no},
            }
            for question_id, question in zip(self.question_ids(subject), self.questions)
        }

    def body(self, model: str, context: Json, subjects: Sequence[Subject]) -> Json:
        questions = {}
        for subject in subjects:
            questions.update(self.questions_about(subject))
        state = {**context, self.field: dict(subjects)}
        return {"model": model, "state": state, "questions": questions}

    def batches(
        self, context: Json, subjects: Sequence[Subject], settings: Settings
    ) -> list[list[Subject]]:
        shared, most = tokens(context), settings.max_questions // len(self.questions)
        batches: list[list[Subject]] = []
        state = request = 0
        for subject in subjects:
            shown, asked = tokens(subject), tokens(self.questions_about(subject))
            state, request = state + shown, request + shown + asked
            fits = state <= settings.max_state_tokens and request <= settings.max_request_tokens
            if not (batches and fits and len(batches[-1]) < most):
                batches.append([])
                state, request = shared + shown, shared + shown + asked
            batches[-1].append(subject)
        return batches


def context_tokens(settings: Settings) -> int:
    """The part of a state that the context may take. Its subjects get the rest."""
    return int(min(settings.max_state_tokens, settings.max_request_tokens) * _CONTEXT_SHARE)


def encode(value: object) -> bytes:
    """Half a surrogate pair, which Jev rejects, becomes a question mark."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")


def tokens(value: object) -> int:
    return int(estimate(encode(value).decode()) * _MARGIN) + 1


def abridge(text: str, chars: int) -> str:
    """The head and tail of a text that is already masked."""
    if len(text) <= chars:
        return text
    head = int(chars * _HEAD_SHARE)
    return f"{text[:head]} … {text[len(text) - chars + head :]}"


def fit(text: str, limit: int) -> str:
    """`abridge`, to a number of tokens."""
    chars = min(len(text), limit * 8)
    while chars and (size := tokens(abridge(text, chars))) > limit:
        chars = int(chars * min(0.9, limit / size))
    return abridge(text, chars)
