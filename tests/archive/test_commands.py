"""`ctxjev search` and `ctxjev archive`."""

import json
import os

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core import compact_messages
from ctxjev_core.archive import Archive
from ctxjev_core.errors import OptionError, RecallError
from tests.histories import Reply, anthropic, bash, lines, session


def ctxjev(*arguments):
    run = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert run.exit_code == 0, run.stderr
    return run.stdout


def compacted(path, topic, archive):
    script = session(Reply(bash("cat log", lines(topic))))
    path.write_text(
        json.dumps(compact_messages(anthropic(script), keep=0, archive=archive).messages)
    )
    return path


def test_search_prints_one_sessions_passages_and_recall_their_lines(tmp_path):
    ours, _ = (compacted(tmp_path / f"{t}.json", t, Archive()) for t in ("ours", "theirs"))

    heading, _, text = ctxjev("search", "ours_item_30", ours).partition("\n")

    *_, cut_id, _, numbers, _, _ = heading.replace(",", "").split()
    assert "ours_item_30 = " in text
    assert ctxjev("recall", cut_id, "--lines", numbers) == text
    with pytest.raises(RecallError, match="Nothing"):
        ctxjev("search", "theirs_item_30", ours)


def test_the_plugins_cuts_are_searched_counted_and_cleaned_with_no_flag(tmp_path, state_dir):
    compacted(tmp_path / "new.json", "new", Archive())
    history = compacted(tmp_path / "old.json", "old", state_dir / "cuts")
    old = list((state_dir / "cuts").iterdir())
    for path in old:
        os.utime(path, (0, 0))
    size = sum(path.stat().st_size for path in old)
    row = {"place": str(state_dir / "cuts"), "files": len(old), "bytes": size}

    assert "old_item_30 = " in ctxjev("search", "old_item_30", history)
    assert json.loads(ctxjev("archive", "--json"))[1] == row
    assert ctxjev("archive", "clean", "--dry-run").startswith("Would delete")
    own, plugins = json.loads(ctxjev("archive", "clean", "--json"))
    assert (own["files"], plugins) == (0, row)
    assert not any(path.exists() for path in old)
    assert "new_item_30 = " in ctxjev("search", "new_item_30", tmp_path / "new.json")


def test_one_tenant_is_searched_and_erased(tmp_path):
    for name in ("acme", "other"):
        compacted(tmp_path / f"{name}.json", name, Archive(tmp_path / "all", namespace=name))
    place = ["--archive", tmp_path / "all", "--namespace", "acme"]

    assert "acme_item_3 " in ctxjev("search", "acme_item_3", tmp_path / "acme.json", *place)
    ctxjev("archive", "clean", "--older-than", 0, *place)

    assert [path.name for path in (tmp_path / "all/namespaces").iterdir()] == ["other"]


def test_showing_an_archive_that_does_not_exist_makes_none(state_dir):
    assert ctxjev("archive").split("\n")[1].split()[0] == "0"
    assert not state_dir.exists()


@pytest.mark.parametrize("flags", [["--older-than", 3], ["clean", "--older-than", "nan"]])
def test_an_age_that_would_be_ignored_is_an_error(flags):
    with pytest.raises(OptionError):
        ctxjev("archive", *flags)
