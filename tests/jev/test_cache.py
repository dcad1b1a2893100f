import json
import os
import re
import stat
import time
from dataclasses import replace

import pytest

from ctxjev_core import analyze_history
from ctxjev_core._score.jev import cache
from ctxjev_core.errors import ScorerError
from ctxjev_core.jev import Jev, default_cache_path
from tests.jev.fake_server import Response
from tests.jev.scenes import GOAL, entries, history, relevance


@pytest.fixture
def path(tmp_path):
    return tmp_path / "folder" / "scores.json"


def test_a_second_run_asks_nothing_and_costs_nothing(server, path):
    first = analyze_history(history(3), GOAL, scorer=Jev(cache=path))
    second = analyze_history(history(3), GOAL, scorer=Jev(cache=path))

    assert second.decisions == first.decisions
    assert (len(server.requests), second.usage.requests, second.usage.cost_usd) == (1, 0, 0)


def test_without_a_file_answers_last_as_long_as_the_scorer(server):
    jev = Jev()
    for scorer in (jev, jev, Jev()):
        relevance(entries(2), scorer)

    assert len(server.requests) == 2
    assert not default_cache_path().exists()


def test_only_what_changed_is_asked_again(server, path):
    given = entries(20)
    relevance(given, Jev(cache=path))

    relevance([replace(given[0], content="new"), *given[1:]], Jev(cache=path))

    assert list(server.requests[1].subjects) == ["e0"]


def test_another_model_server_goal_or_latest_activity_is_asked_anew(server, path):
    relevance(entries(2), Jev(cache=path))
    relevance(entries(2), Jev(cache=path, model="jev-preview"))
    relevance(entries(2), Jev(cache=path, base_url=f"{server.url}/other"))
    relevance(entries(2), Jev(cache=path), goal="Something else")
    relevance(entries(3), Jev(cache=path))

    assert [len(request.subjects) for request in server.requests] == [2, 2, 2, 2, 3]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_the_file_is_private(server, path):
    relevance(entries(1), Jev(cache=path))

    assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]


def test_the_file_holds_only_hashes_and_numbers(server, path):
    relevance(entries(3), Jev(cache=path))

    assert re.fullmatch(r'\{("[\da-f]{64}":\[\d+,0\.9\],?){3}\}', path.read_text())
    assert list(path.parent.iterdir()) == [path]


def test_the_least_recently_used_answers_make_room(server, path, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_ON_DISK", 2)
    for goal in "abaca":
        relevance(entries(1), Jev(cache=path), goal=goal)

    assert [request.body["state"]["goal"] for request in server.requests] == list("abc")
    assert len(json.loads(path.read_text())) == 2


def test_answers_expire_however_often_they_are_used(server, path, monkeypatch):
    start = time.time()
    for days in (0, 6, 8):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86400)
        relevance(entries(1), Jev(cache=path))

    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-5],
        lambda text: "[]",
        lambda text: text.replace(",0.9]", ",7]"),
        lambda text: text.replace(",0.9]", ",null]"),
        lambda text: text.replace(",0.9]", "]"),
    ],
)
def test_a_damaged_file_counts_as_empty(server, path, damage):
    relevance(entries(1), Jev(cache=path))
    path.write_text(damage(path.read_text()))

    assert relevance(entries(1), Jev(cache=path)) == [0.9]
    assert len(server.requests) == 2


def test_answers_before_a_failure_are_kept(server, path):
    server.script = [None, Response(402)]
    with pytest.raises(ScorerError):
        relevance(entries(4), Jev(cache=path, max_questions=2, concurrency=1))

    relevance(entries(4), Jev(cache=path))

    assert list(server.requests[-1].subjects) == ["e2", "e3"]


def test_a_cache_that_cannot_be_written_is_only_a_notice(server, path):
    path.parent.write_text("a file is in the way")

    analysis = analyze_history(history(1), GOAL, scorer=Jev(cache=path))

    assert analysis.decisions[0].relevance == 0.9
    assert "not cached" in analysis.notices[0]
