"""The state that an earlier or a later release wrote still opens."""

import json
import re
import shutil
from pathlib import Path

import pytest

from ctxjev_core.archive import cut_ids_in
from tests.histories import SESSION_ID, calls_in
from tests.plugin.events import compaction, reading

SAMPLES = sorted((Path(__file__).parents[1] / "stored").glob("*/plugin"))


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.parent.name)
def sample(request, home):
    shutil.copytree(request.param / "state", home / ".claude/ctxjev")
    names = ("original", "compacted")
    return [json.loads((request.param / f"{name}.json").read_bytes()) for name in names]


def test_the_goal_and_the_last_compactions_are_shown(sample, status):
    shown = status(session_id=SESSION_ID)

    assert "Goal: Stop paying twice." in shown
    assert len(re.findall(r"Compacted from about 18,070 to 15,\d{3} tokens", shown)) == 2


def test_a_field_that_this_release_does_not_know_hides_nothing(sample, status, home):
    path = next(home.rglob("run.json"))
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"novelty": 1}))

    assert "Last compaction (manual" in status(session_id=SESSION_ID)


def test_the_session_compacts_further_and_its_cuts_come_back(sample, engine, status):
    original, compacted = sample
    (cut_id,) = cut_ids_in(calls_in(compacted)["call_2"].output)

    assert "rows" in engine(
        "compact", compaction(compacted + reading(range(20)), session_id=SESSION_ID)
    )
    assert "This session: 2 compactions" in status(session_id=SESSION_ID)
    answer = engine("recall", {"session_id": SESSION_ID, "id": cut_id})
    assert answer == {"result": calls_in(original)["call_2"].output}
