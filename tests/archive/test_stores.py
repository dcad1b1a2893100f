"""An archive behaves alike in a folder, at a URL and in a user's own store."""

import os
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctxjev_core import Compactor, compact_messages
from ctxjev_core.archive import Archive, archive_for, tool
from ctxjev_core.errors import OptionError, StorageError
from tests.histories import Reply, anthropic, lines, png, read, session


class DictStore:
    def __init__(self):
        self.held = {}

    def read(self, names):
        return {name: self.held[name][0] for name in names if name in self.held}

    def write(self, files, overwrite):
        for name, data in files.items():
            (self.held.__setitem__ if overwrite else self.held.setdefault)(
                name, (data, time.time())
            )

    def files(self, prefix):
        return [(n, len(data), at) for n, (data, at) in self.held.items() if n.startswith(prefix)]

    def delete(self, names):
        for name in names:
            self.held.pop(name, None)


@pytest.fixture(params=["folder", "url", "store"])
def place(request, tmp_path):
    url = f"memory://{uuid.uuid4()}/cu[t]s"
    return {"folder": tmp_path / "cuts", "url": url, "store": DictStore()}[request.param]


def compacted(archive, topic="a"):
    """The compacted history, and the id of each original."""
    script = session(Reply(read("a.py", lines(topic))), Reply(read("a.png", "", image=png())))
    result = compact_messages(anthropic(script), keep=0, archive=archive)
    return result.messages, {cut.content: cut.id for cut in result.cuts.values()}


def test_what_one_process_stored_another_recalls(place):
    messages, ids = compacted(place)
    archive, scope = Archive(place), tool.scope_of(messages)

    assert {archive.recall(cut_id): cut_id for cut_id in ids.values()} == ids
    assert tool.answer(archive, scope, {"id": ids[lines("a")]}) == lines("a")
    assert tool.answer(archive, scope, {"id": ids[png()]}).media_type == "image/png"
    assert not archive.holds("c" + "0" * 18)


@pytest.mark.parametrize("other", ["Acme", "acme2", "../acme", "acme/", "a" * 300, "商店"])
def test_a_namespace_is_apart_from_the_others_and_can_be_deleted_whole(place, other):
    ours, theirs = Archive(place, namespace="acme"), Archive(Archive(place), namespace=other)
    our_id = compacted(ours, "ours")[1][lines("ours")]
    their_id = compacted(theirs, "theirs")[1][lines("theirs")]
    ours.set_record("summaries", our_id, "Ours.")
    assert not theirs.holds(our_id) and not Archive(place).holds(our_id)

    ours.delete()

    assert not ours.holds(our_id) and not ours.record("summaries", our_id)
    assert theirs.holds(their_id)
    assert len(Archive(place).files()) == len(theirs.files())
    assert not (ours.folder and ours.folder.exists())


def test_cleaning_spares_what_is_young(place):
    archive = Archive(place)
    _, ids = compacted(archive)

    assert archive.clean(1) == []
    assert len(archive.clean(0, dry_run=True)) == len(archive.files()) == len(ids)
    assert len(archive.clean(0)) == len(ids)
    assert archive.files() == []


def test_the_first_writer_of_a_record_wins(place):
    with ThreadPoolExecutor(8) as pool:
        texts = [f"text {n} \ud83d" for n in range(8)]
        standing = set(pool.map(lambda text: Archive(place).set_record("k", "../y", text), texts))

    assert standing == {Archive(place).record("k", "../y")} <= set(texts)
    assert Archive(place).record("k", "y") is None


@pytest.mark.parametrize("damage", [lambda _: b"", lambda d: d[:-3], lambda d: bytes(len(d))])
def test_a_damaged_record_is_no_record_and_is_replaced(damage, tmp_path):
    archive = Archive(tmp_path)
    archive.set_record("summaries", "key", "We chose SQLite.")
    (path,) = (tmp_path / "summaries").iterdir()
    path.write_bytes(damage(path.read_bytes()))

    assert archive.record("summaries", "key") is None
    archive.set_record("summaries", "key", "We chose it again.")
    assert archive.record("summaries", "key") == "We chose it again."


def test_a_check_leaves_nothing_behind(place, tmp_path):
    Archive(place).check()

    assert Archive(place).files() == list(tmp_path.iterdir()) == []


def test_a_compactor_refuses_an_archive_that_cannot_be_written(tmp_path):
    class Offline(DictStore):
        def write(self, files, overwrite):
            raise TimeoutError("no\nanswer")

    (tmp_path / "file").touch()

    with pytest.raises(StorageError, match="cannot write"):
        Compactor(archive=tmp_path / "file/cuts")
    with pytest.raises(StorageError, match="TimeoutError: no answer"):
        Compactor(archive=Offline())


def test_with_no_home_nothing_goes_to_a_folder_named_tilde(monkeypatch):
    monkeypatch.delenv("CTXJEV_STATE_DIR")
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setattr(os.path, "expanduser", os.fspath)

    with pytest.raises(StorageError, match="no home folder"):
        Compactor()


@pytest.mark.parametrize("choice", [7, True, b"cuts", "", "a\0b", {}, object()], ids=type)
def test_what_is_no_archive_is_named(choice):
    with pytest.raises(OptionError, match="a folder, a URL"):
        archive_for(choice)


@pytest.mark.parametrize("url", ["s3://key:hunter2@bucket/cuts", Path("s3://bucket/cuts")])
def test_a_url_never_becomes_a_folder(url, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)

    with pytest.raises(OptionError, match=r"open s3://bucket/cuts .*ctxjev-core\[s3\]"):
        Archive(url)


def test_a_file_url_is_a_folder(tmp_path):
    assert Archive((tmp_path / "my cuts").as_uri()).folder == tmp_path / "my cuts"


def test_a_subclass_can_keep_its_cuts_elsewhere(state_dir):
    held = {}

    class InMemory(Archive):
        def store(self, cuts):
            held.update({cut.id: cut.content for cut in cuts})

        def recall(self, cut_id):
            return held[cut_id]

    messages, ids = compacted(InMemory())

    for original in (lines("a"), lines("filler0")):
        assert tool.answer(InMemory(), tool.scope_of(messages), {"id": ids[original]}) == original
    assert not state_dir.exists()


def test_a_cut_that_is_stored_again_is_young_again(tmp_path):
    compacted(tmp_path)
    for path in tmp_path.iterdir():
        os.utime(path, (0, 0))

    compacted(tmp_path)

    assert Archive(tmp_path).clean(1) == []


def test_only_what_ctxjev_wrote_is_deleted(tmp_path):
    compacted(tmp_path)
    names = ["holiday.mp4", "notes/todo.txt", "summaries/mine.txt", f"old/c{'1' * 18}.txt"]
    for path in (foreign := {tmp_path / name for name in names}):
        path.parent.mkdir(exist_ok=True)
        path.touch()

    Archive(tmp_path).delete()

    assert {path for path in tmp_path.rglob("*") if path.is_file()} == foreign


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux syncs a whole disk")
def test_contents_reach_the_disk_before_names_at_a_few_syncs(tmp_path, monkeypatch):
    import ctypes

    events = []
    for name, event in (("fsync", "sync"), ("replace", "name")):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *a, r=real, e=event: events.append(e) or r(*a))
    monkeypatch.setattr(ctypes.CDLL, "syncfs", lambda *_: events.append("sync") or 0, raising=False)

    _, ids = compacted(tmp_path)

    assert events == ["sync", *["name"] * len(ids), "sync"]


def test_the_model_is_never_shown_where_the_archive_is(tmp_path):
    messages, ids = compacted(folder := tmp_path / "cuts")
    scope = tool.scope_of(messages)
    text = folder / f"{ids[lines('a')]}.txt"

    for damage in (lambda: text.write_text("x"), text.unlink, text.mkdir):
        damage()
        answer = tool.answer(Archive(folder), scope, {"id": ids[lines("a")]})
        assert answer.startswith("Error: ") and tmp_path.name not in answer
