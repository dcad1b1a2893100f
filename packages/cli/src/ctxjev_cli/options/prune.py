"""The flags that `analyze` and `prune` share, and the run that they describe."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from ctxjev_cli.options.scorer import Command, Scoring, scorer_options
from ctxjev_core import (
    Analysis,
    PrunedEntries,
    PruneResult,
    PruningPolicy,
    analyze_history,
    is_entry_list,
    prune_entries,
    prune_messages,
)
from ctxjev_core.errors import OptionError
from ctxjev_core.transcripts import Transcript

_FOR_ENTRIES = ("no_protect_first",)
_FOR_MESSAGES = (
    "no_protect_last_turn",
    "target_tokens",
    "summarize_excerpts",
    "drop_user_text",
    "no_marker",
    "min_saved_tokens",
    "model",
    "thinking",
)


def _share(flag: str, text: str) -> Any:
    return click.option(flag, type=click.FloatRange(0, 1), metavar="SHARE", help=text)


def _count(flag: str, text: str, default: int | None = None) -> Any:
    kind = click.IntRange(min=0)
    return click.option(flag, type=kind, default=default, show_default=True, metavar="N", help=text)


def _switch(flag: str, text: str) -> Any:
    return click.option(flag, is_flag=True, help=text)


def prune_options(command: Command) -> Command:
    options = (
        click.option("--goal", help="What the agent is after.  [default: taken from SESSION]"),
        scorer_options(default="recency"),
        _switch("--offline", "The same as --scorer local."),
        _share("--drop-below", "Drop what scores less.  [default: 0.3]"),
        _share("--summarize-below", "Mark what scores less to be summarized.  [default: 0.6]"),
        _share("--recency-weight", "The share of a score that comes from time.  [default: 0.1]"),
        _count("--protect-last", "How many of the last entries or messages stay.", default=2),
        _switch("--no-protect-first", "Entry lists: let the first user entry go."),
        _switch("--no-protect-last-turn", "Messages: prune after the latest instruction too."),
        _count("--target-tokens", "Messages: remove more, lowest score first, to fit this size."),
        _switch("--summarize-excerpts", "Messages: shorten what is marked summarize."),
        _switch("--drop-user-text", "Messages: let the user's own words go."),
        _switch("--no-marker", "Messages: leave no note of what was removed."),
        _count("--min-saved-tokens", "Messages: change nothing for a smaller saving.", default=0),
        click.option("--model", help="Messages: the model that will read the result."),
        click.option(
            "--thinking",
            type=click.Choice(["auto", "strip", "keep"]),
            default="auto",
            show_default=True,
            help="Messages: what to do with thinking after the first edit.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def run(
    transcript: Transcript, flags: dict[str, Any]
) -> tuple[Analysis, PruneResult | PrunedEntries]:
    return _scoring(flags).run(partial(_pruned, transcript, flags))


def policy_of(flags: dict[str, Any]) -> PruningPolicy:
    shares = ("drop_below", "summarize_below", "recency_weight")
    return PruningPolicy(**{name: flags[name] for name in shares if flags[name] is not None})


def _pruned(
    transcript: Transcript, flags: dict[str, Any], scorer: Any
) -> tuple[Analysis, PruneResult | PrunedEntries]:
    goal = flags["goal"] or transcript.goal
    policy = policy_of(flags)
    if is_entry_list(transcript.messages):
        _refuse(_FOR_MESSAGES, "messages, and this is an entry list")
        analysis = analyze_history(transcript.messages, goal, scorer=scorer, policy=policy)
        return analysis, prune_entries(
            analysis.entries,
            analysis.decisions,
            protect_first_user_entry=not flags["no_protect_first"],
            protect_last=flags["protect_last"],
        )
    _refuse(_FOR_ENTRIES, "entry lists, and these are messages")
    result = prune_messages(
        transcript.messages,
        goal,
        scorer=scorer,
        policy=policy,
        protect_last_turn=not flags["no_protect_last_turn"],
        protect_last=flags["protect_last"],
        keep_user_text=not flags["drop_user_text"],
        marker=not flags["no_marker"],
        summarize="excerpt" if flags["summarize_excerpts"] else None,
        target_tokens=flags["target_tokens"],
        min_saved_tokens=flags["min_saved_tokens"],
        model=flags["model"] or transcript.model,
        thinking=flags["thinking"],
    )
    return result.analysis, result


def _is_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


def _scoring(flags: dict[str, Any]) -> Scoring:
    scoring: Scoring = flags["scoring"]
    if flags["offline"] and _is_given("scorer") and scoring.scorer != "local":
        raise OptionError("--offline means --scorer local, so it cannot go with another scorer")
    return replace(scoring, scorer="local") if flags["offline"] else scoring


def _refuse(names: tuple[str, ...], meant_for: str) -> None:
    for name in filter(_is_given, names):
        raise OptionError(f"--{name.replace('_', '-')} is for {meant_for}")
