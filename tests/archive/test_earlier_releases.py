"""What an earlier release stored still opens, recalls and compacts further.

Add a folder to tests/stored when a stored format changes. Never edit or regenerate one.
"""

import json
import shutil
from pathlib import Path

import pytest

from ctxjev_core import Compactor, compact_messages
from ctxjev_core.archive import Archive, cut_ids_in
from ctxjev_core.transcripts import load_transcript
from tests.histories import calls_in

STORED = Path(__file__).parents[1] / "stored"
HISTORIES = {
    "messages": ("", "json", "archive"),
    "claude-code": ("claude-code", "jsonl", "archive"),
    "codex": ("codex", "jsonl", "archive"),
    "plugin": ("plugin", "json", "state/cuts"),
}


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


@pytest.fixture(params=HISTORIES)
def sample(request, release):
    """The original history, the compacted one, and its archive."""
    folder, suffix, cuts = HISTORIES[request.param]
    files = (release / folder / f"{name}.{suffix}" for name in ("original", "compacted"))
    return *(load_transcript(file).messages for file in files), Archive(release / folder / cuts)


def ask(archive, history, **arguments):
    call = {"type": "tool_use", "id": "r", "name": Compactor.recall_tool_name, "input": arguments}
    return Compactor(archive=archive).recall(history, call)["content"]


def within_reach(archive, history):
    """The text of the history, and of every answer that the recall tool gives to it."""
    found, waiting = {}, cut_ids_in(json.dumps(history))
    while waiting:
        cut_id = waiting.pop()
        found[cut_id] = str(ask(archive, history, id=cut_id))
        assert not found[cut_id].startswith("Error")
        waiting |= cut_ids_in(found[cut_id]) - found.keys()
    return "\n".join([*found.values(), *(call.output for call in calls_in(history).values())])


def test_every_output_can_be_recalled(sample):
    original, compacted, archive = sample

    text = within_reach(archive, compacted)

    assert [name for name, call in calls_in(original).items() if call.output not in text] == []


def test_nothing_is_lost_when_it_is_compacted_further(sample):
    original, compacted, archive = sample

    tighter = compact_messages(compacted, keep=0, archive=archive)

    assert tighter.tokens_after < tighter.tokens_before
    text = within_reach(archive, tighter.messages)
    assert [name for name, call in calls_in(original).items() if call.output not in text] == []


def test_the_words_behind_a_summary_can_be_recalled_after_the_next_summary(release):
    original, compacted = (
        json.loads((release / f"summary/{name}.json").read_bytes())
        for name in ("original", "compacted")
    )
    archive = Archive(release / "summary/archive")
    more = [{**message, "content": f"More. {message['content']}"} for message in original[1:]]
    compactor = Compactor(trigger_tokens=600, archive=archive, summarize=lambda _: "Still SQLite.")

    for history in (compacted, compactor.apply([*compacted, *more])):
        text = within_reach(archive, history) + json.dumps(history)
        assert all(message["content"] in text for message in original)
