"""The zipapp's entry point: `ctxjev.pyz VERB` reads a host's JSON and writes the answer."""

from __future__ import annotations

import json
import sys
from importlib import import_module

from ctxjev_core.errors import describe
from ctxjev_plugin.event import Event

# Each verb is a function of that name, in a module that is loaded only when it is needed.
_MODULES = {
    "compact": "replacement",
    "compact-failed": "replacement",
    "recall": "recall",
    "command": "commands",
    "before-summary": "claude_hooks",
    "after-compaction": "claude_hooks",
    "after-codex-summary": "codex_hook",
    "sweep": "sweep",
}


def main() -> None:
    verb = " ".join(sys.argv[1:])
    if verb not in _MODULES:
        sys.exit(f"usage: ctxjev.pyz {{{','.join(_MODULES)}}} < event.json")
    handler = getattr(import_module(f"ctxjev_plugin.{_MODULES[verb]}"), verb.replace("-", "_"))
    try:
        answer = handler(Event(json.load(sys.stdin.buffer)))
    except Exception as error:
        sys.exit(f"ctxjev: {describe(error)}")
    # Claude Code echoes whatever PreCompact prints to the model.
    if answer:
        sys.stdout.write(json.dumps(answer))
