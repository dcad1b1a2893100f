"""The commands by name. Each is imported only when it is chosen, which keeps start-up short."""

from __future__ import annotations

from importlib import import_module
from typing import NamedTuple

import click
from click.shell_completion import CompletionItem


class Listed(NamedTuple):
    module: str
    """A module of this folder, which holds a click command of the same name."""
    summary: str
    is_brief: bool = True
    """Whether it does one job and ends. `main` cuts corners for such a command."""


COMMANDS = {
    "analyze": Listed("analyze", "Show a verdict for each entry, and what `prune` would remove."),
    "archive": Listed("archive", "Show where cuts are kept, or delete the old ones."),
    "compact": Listed("compact", "Shrink the tool traffic to what the agent is likely to need."),
    "doctor": Listed("doctor", "Say what is installed, and whether it works."),
    "eval": Listed("evaluate", "See what each pruner would keep of your sessions.", is_brief=False),
    "prune": Listed("prune", "Remove the entries that score low."),
    "recall": Listed("recall", "Print something that was cut, exactly as it was."),
    "run": Listed("run", "Start Codex, OpenCode or Gemini CLI behind the proxy.", is_brief=False),
    "search": Listed("search", "Find text in all that a session has lost."),
    "serve": Listed("serve", "Compact any client's requests, as a proxy.", is_brief=False),
    "sessions": Listed("sessions", "List this project's sessions."),
}


class LazyGroup(click.Group):
    """A group that lists and completes the names in `COMMANDS` without importing them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = COMMANDS[cmd_name].module
        command: click.Command = getattr(import_module(f"{__package__}.{module}"), module)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, COMMANDS[name].summary) for name in sorted(COMMANDS)])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = (name for name in sorted(COMMANDS) if name.startswith(incomplete))
        commands = [CompletionItem(name, help=COMMANDS[name].summary) for name in names]
        return commands + click.Command.shell_complete(self, ctx, incomplete)
