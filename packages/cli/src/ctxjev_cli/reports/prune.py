"""What a prune did, or would do, in sentences."""

from __future__ import annotations

from collections.abc import Iterator

from ctxjev_cli.terminal import printable
from ctxjev_core import Analysis, PrunedEntries, PruneResult
from ctxjev_core.transcripts import Transcript

KEPT_BECAUSE = {
    "first_message": "in the first message",
    "latest_turn": "in the latest turn (--no-protect-last-turn)",
    "last_messages": "in the last messages (--protect-last)",
    "user_text": "in the user's words (--drop-user-text)",
    "no_net_saving": "that would save less than the note costs",
    "below_min_saved": "that would save less than --min-saved-tokens",
    "provider_rule": "that the provider requires",
    "first_user_entry": "as the first user entry (--no-protect-first)",
    "last_entries": "among the last entries (--protect-last)",
}


def entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def outcome(
    transcript: Transcript, analysis: Analysis, pruned: PruneResult | PrunedEntries, *, done: bool
) -> Iterator[str]:
    yield _headline(analysis, pruned, done)
    kept = vars(pruned.kept_drops).items()
    if reasons := [f"{len(ids):,} {KEPT_BECAUSE[reason]}" for reason, ids in kept if ids]:
        yield f"Marked drop but kept: {'; '.join(reasons)}."
    if isinstance(pruned, PruneResult):
        yield from _message_details(pruned)
    elif pruned.first_user_entry_removed:
        yield "Warning: the first user entry goes, and it usually states the task."
    elif pruned.first_entry_removed_without_user_entry:
        yield "Warning: the first entry goes. It may state the task, and no entry is the user's."
    for notice in notices(transcript, analysis, pruned):
        yield f"Note: {printable(notice).removesuffix('.')}."
    yield _what_was_sent(analysis)


def notices(
    transcript: Transcript, analysis: Analysis, pruned: PruneResult | PrunedEntries
) -> list[str]:
    return [*transcript.notices, *(pruned if isinstance(pruned, PruneResult) else analysis).notices]


def _headline(analysis: Analysis, pruned: PruneResult | PrunedEntries, done: bool) -> str:
    if not pruned.replacements:
        return "Nothing was removed." if done else "prune would remove nothing."
    line = "Removed" if done else "prune would remove"
    line += f" {len(pruned.removed):,} of {entries(len(analysis.decisions))}"
    if isinstance(pruned, PruneResult) and pruned.summarized:
        line += f" and {'shortened' if done else 'shorten'} {len(pruned.summarized):,}"
    return f"{line}, saving {pruned.saved_tokens:,} of {analysis.savings.total_tokens:,} tokens."


def _message_details(pruned: PruneResult) -> Iterator[str]:
    if pruned.held_back:
        yield f"Held back: a saving of {pruned.held_back:,} tokens is under --min-saved-tokens."
    if pruned.over_budget:
        left = pruned.analysis.savings.total_tokens - pruned.saved_tokens
        yield f"Over the target: {left:,} tokens are left."
    if pruned.note_omitted:
        yield "No unprotected message can take the note that tells the model of the removal."
    if pruned.thinking_tokens_removed:
        yield f"{pruned.thinking_tokens_removed:,} tokens of thinking go with the edits."
    if pruned.replacements:
        cache = pruned.cache
        yield (
            f"Prompt cache: {cache.invalidated_tokens:,} tokens to write again, "
            f"from message {cache.first_changed_message}."
        )


def _what_was_sent(analysis: Analysis) -> str:
    usage = analysis.usage
    if not usage.requests:
        return f"Scored by {analysis.scorer}. Nothing was sent anywhere."
    return (
        f"Scored by {analysis.scorer}. Masked excerpts were sent in {usage.requests:,} requests: "
        f"{usage.input_tokens:,} tokens, ${usage.cost_usd:.4f}."
    )
