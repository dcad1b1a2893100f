"""The folders of cuts on this machine, which the CLI, the MCP server and the plugins all read."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ctxjev_core.archive.folder_store import FolderStore
from ctxjev_core.errors import StorageError
from ctxjev_core.files import claude_home, plugin_state_dir, state_dir

# The plugin sweeps its cuts, so it does not write among the others even where they share a folder.
DEFAULT_FOLDER, PLUGIN_FOLDER = "archive", "cuts"


class LocalStore(FolderStore):
    """It writes in one folder. What is not there, it reads from the others."""

    def read(self, names: Sequence[str]) -> dict[str, bytes]:
        found = super().read(names)
        for folder in local_folders() if len(found) < len(names) else ():
            if folder != self.folder:
                found.update(FolderStore(folder).read([n for n in names if n not in found]))
        return found

    def path(self, name: str) -> Path:
        paths = (folder / name for folder in (self.folder, *local_folders()))
        return next(filter(os.path.isfile, paths), self.folder / name)


def local_folders() -> list[Path]:
    """The default archive, and the Claude Code plugin's. They need not exist."""
    folders = []
    with suppress(StorageError):  # with no home folder, there are fewer places to look
        folders.append(state_dir() / DEFAULT_FOLDER)
    with suppress(StorageError):
        # The variable wins over the plugin's option.
        chosen = os.environ.get("CTXJEV_STATE_DIR", "").strip()
        choices = [chosen] if chosen else [*_plugin_options(), ""]
        folders += [plugin_state_dir(choice) / PLUGIN_FOLDER for choice in choices]
    return list(dict.fromkeys(folders))


def _plugin_options() -> Iterator[str]:
    """The state folders that Claude Code's settings give the plugin."""
    with suppress(AttributeError, OSError, ValueError):
        settings = json.loads((claude_home() / "settings.json").read_bytes())
        yield settings.get("env", {}).get("CTXJEV_STATE_DIR", "").strip()
        for name, plugin in settings.get("pluginConfigs", {}).items():
            if name.partition("@")[0] == "ctxjev":
                yield plugin.get("options", {}).get("state_dir", "").strip()
