"""Things that an agent does in Codex."""

from tests.plugin.sources import module

# Codex runs a plugin's hooks only once the user has accepted them at a prompt.
TRUSTED = ["--dangerously-bypass-hook-trust"]
COMPACTING = [*TRUSTED, "--config", "model_auto_compact_token_limit=30000"]


def look(codex, finding):
    return [codex.shell(f"cat {codex.write('run.log', finding)}")]


def fill_until_compacted(codex):
    """Replies that read one file after another, until there has been one more summary."""
    summaries = len(codex.api.summaries)

    def reply(_):
        if len(codex.api.summaries) > summaries:
            return ["Done."]
        codex.api.script.append(reply)
        number = len(codex.api.turns)
        return [codex.shell(f"cat {codex.write(f'{number}.py', module(number))}")]

    return reply
