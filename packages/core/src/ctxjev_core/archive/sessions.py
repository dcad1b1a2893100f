"""What a host's session has lost, to ctxjev's compactions and to the host's own summaries.

A summary takes every note with it. So a plugin first archives the whole history as one list, and
the digest that follows names that list. The name then travels with the conversation, into its
resumes, forks and copies:

    [ctxjev: before the summary; list ID]

It is not tied to an owner, so it counts only in one user's own archive.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctxjev_core._history import lists
from ctxjev_core._history.cuts import CUT_ID, Cut, cut, cut_image
from ctxjev_core._history.notes import (
    LIST,
    OUTPUT,
    SHORT_ARGUMENT_CHARS,
    TEXT,
    Note,
    can_name,
    split_note,
    split_text,
)
from ctxjev_core._history.steps import Call, Step
from ctxjev_core._support.text import as_text, clip
from ctxjev_core.archive.archive import Archive
from ctxjev_core.archive.folder_store import FolderStore
from ctxjev_core.archive.layout import SUFFIXES
from ctxjev_core.archive.local import PLUGIN_FOLDER, local_folders
from ctxjev_core.archive.scope import around, branches, history_of, scope_of

if TYPE_CHECKING:
    from ctxjev_core._formats import Messages
    from ctxjev_core.transcripts import Transcript

_OPENING = "[ctxjev: before the summary; list "
_SUMMARY_NOTE = re.compile(rf"^{re.escape(_OPENING)}({CUT_ID.pattern})\]$", re.MULTILINE)
_HOOK_TEXT = "hook_additional_context"
_OWNER = "summary"


def summary_note(listing: str) -> str:
    """It counts only on a line of its own, and a host puts its own words before a hook's first."""
    return f"{_OPENING}{listing}]"


def summarized_in(messages: Messages) -> str:
    """The list that the latest `summary_note` names, or "". A tool's or a model's is only text."""
    found = [cut_id for text in _host_texts(messages) for cut_id in _SUMMARY_NOTE.findall(text)]
    return found[-1] if found else ""


def summarized_in_log(log: Transcript) -> str:
    saved = log.path if log.host and log.path and log.path.is_file() else None
    return summarized_in(log.messages) or (summarized_in_file(saved) if saved else "")


def summarized_in_file(path: Path) -> str:
    """Claude Code logs a hook's text beside the messages, and may send it inside a tool result."""
    from ctxjev_core.transcripts.records import records_in
    from ctxjev_core.transcripts.source import of_file

    source = of_file(path)
    records = records_in(source.lines_backwards(source.size, _OPENING.encode()))
    attached = (record.get("attachment") for _, record in records)
    hooks = (each for each in attached if isinstance(each, dict) and each.get("type") == _HOOK_TEXT)
    return next(filter(None, map(summarized_in, hooks)), "")


def _host_texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in _host_texts(item))
    elif isinstance(value, dict):
        is_result = value.get("role") == "tool" or value.keys() & {"tool_use_id", "call_id"}
        if not is_result and value.get("role") != "assistant":
            yield from _host_texts([value.get("content"), value.get("text")])


def session_scope(messages: Messages, summarized: str) -> list[str]:
    """The scope of a history, with the list of all that came before its summary, if any."""
    return [*([lists.link(summarized)] if summarized else []), *scope_of(messages)]


def scope_of_log(log: Transcript) -> list[str]:
    return session_scope(log.messages, summarized_in_log(log))


def put_away(archive: Archive, messages: Messages, summarized: str) -> str:
    """Archives a history that a summary is about to replace, and returns its list's id.

    summarized: the list that this returned at the summary before, or "".
    """
    lines = [lists.link(summarized)] if summarized else []
    cuts: list[Cut] = []
    for step in history_of(messages).steps:
        if isinstance(step, Call) or step.role in ("user", "assistant"):
            row, made = _row_for(step)
            lines += around(step, row)
            cuts += made
    listing = cut("\n".join(lines) + "\n", _OWNER)
    archive.store([*cuts, listing])
    return listing.id


def _row_for(step: Step) -> tuple[str, list[Cut]]:
    """A step's row, and cuts of all that is neither in the row nor archived already."""
    made: list[tuple[str, Cut]] = []
    if not isinstance(step, Call):
        named = tuple(pair for pair in split_text(step.text).named if pair[0] != LIST)
        tool, arguments, note = lists.CONVERSATION, {step.role: step.text}, Note("returned")
        note = note._replace(cuts=named)
    else:
        earlier, output = split_note(step)
        tool, arguments, earlier = step.name, dict(step.arguments), earlier or Note("")
        outcome = earlier.outcome or ("failed" if step.failed else "returned")
        note = Note(outcome, earlier.stale, earlier.cuts)
        made += [("image", cut_image(image, _OWNER)) for image in step.images]
        if output and OUTPUT not in dict(note.cuts):
            made.append((OUTPUT, cut(output, _OWNER)))
    for name, value in list(arguments.items()):
        if len(text := as_text(value)) > SHORT_ARGUMENT_CHARS:
            made.append((name if can_name(name) else TEXT, cut(text, _OWNER)))
            del arguments[name]
            if name in ("command", "cmd"):  # its start says which call this was
                arguments[name] = clip(text, SHORT_ARGUMENT_CHARS)
    note = note._replace(cuts=(*note.cuts, *((name, piece.id) for name, piece in made)))
    order = lists.Order(lists.tag(step.call_id)) if isinstance(step, Call) else None
    return lists.row(tool, arguments, note, order), [piece for _, piece in made]


def adopt(archive: Archive, log: Transcript) -> None:
    """Copies into `archive` the plugin's cuts that a session leads to.

    The plugin deletes what no transcript that it knows of leads to, and it may never see a copy.
    """
    swept = [each for each in local_folders() if each.name == PLUGIN_FOLDER and each.is_dir()]
    if not (swept and log.host):
        return
    scope = scope_of_log(log)
    rows = (row for _, _, rows in branches(Archive(), scope) for row in rows)
    ids = {cut_id for row in rows for _, cut_id in row.named}
    for folder in swept:
        files = FolderStore(folder).read([cut_id + end for cut_id in ids for end in SUFFIXES])
        archive.store(Cut(Path(name).stem, data, Path(name).suffix) for name, data in files.items())
