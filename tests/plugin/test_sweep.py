"""State is bounded, and no cut goes that a transcript still leads to."""

import gzip
import os
import shutil

import pytest

NAMED, LISTED, ORPHAN = (f"c{digit * 18}" for digit in "123")


@pytest.fixture
def cuts(home, engine):
    """Three cuts from long ago. A transcript names one, which lists another."""
    folder = home / ".claude/ctxjev/cuts"
    folder.mkdir(parents=True)
    for name, text in {NAMED: f"removed: {LISTED}", LISTED: "output", ORPHAN: "output"}.items():
        (folder / f"{name}.txt").write_text(text)
    transcript = home / ".claude/projects/shop/alive.jsonl"
    subagent = transcript.with_suffix("") / "subagents/agent-1.jsonl"
    subagent.parent.mkdir(parents=True)
    subagent.write_bytes(b"\xff torn " + NAMED.encode())
    transcript.touch()
    engine("after-compaction", {"transcript_path": str(transcript)})
    for session in ("alive", "deleted"):
        request = {"command_name": "ctxjev:set-goal", "command_args": f"goal of {session}"}
        engine("command", request | {"session_id": session})
    for path in folder.parent.rglob("*"):
        os.utime(path, (0, 0))
    return folder


def saved(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def names(folder):
    return {path.stem for path in folder.iterdir()}


def test_only_what_no_transcript_leads_to_is_deleted(engine, status, cuts):
    engine("sweep", {})

    assert names(cuts) == {NAMED, LISTED}
    assert "goal of alive" in status(session_id="alive")
    assert "goal of" not in status(session_id="deleted")


def test_a_young_cut_stays_though_nothing_names_it(engine, cuts):
    os.utime(cuts / f"{ORPHAN}.txt")
    engine("sweep", {})

    assert ORPHAN in names(cuts)


def test_sessions_of_another_config_folder_count(engine, cuts, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "other"))
    monkeypatch.setenv("CTXJEV_STATE_DIR", str(cuts.parent))
    engine("after-compaction", {"transcript_path": saved(home / "other/projects/shop/new.jsonl")})
    engine("sweep", {})

    assert names(cuts) == {NAMED, LISTED}


def test_a_fork_of_a_session_that_was_resumed_from_any_path_counts(engine, cuts, home):
    engine("after-compaction", {"transcript_path": saved(home / "saved.jsonl")})
    (home / "its-fork.jsonl").write_text(ORPHAN)
    engine("sweep", {})

    assert ORPHAN in names(cuts)


def test_nothing_is_deleted_if_a_transcript_cannot_be_read(engine, cuts, home):
    (home / ".claude/projects/shop/offline.jsonl").symlink_to(home / "unmounted")

    with pytest.raises(SystemExit, match="offline"):
        engine("sweep", {})
    assert ORPHAN in names(cuts)


def test_transcripts_are_read_once_a_week_at_most(engine, cuts, home):
    engine("sweep", {})
    next(home.rglob("agent-1.jsonl")).unlink()
    engine("sweep", {})
    assert NAMED in names(cuts)

    os.utime(cuts.parent / "last-sweep", (0, 0))
    engine("sweep", {})
    assert not names(cuts)


def test_a_list_in_the_command_lines_archive_leads_on(engine, cuts, home):
    listing = f"c{'4' * 18}"
    saved(home / f".local/state/ctxjev/archive/{listing}.txt", f"removed: {ORPHAN}")
    saved(home / ".claude/projects/shop/copy.jsonl", listing)
    engine("sweep", {})

    assert ORPHAN in names(cuts)


def test_a_compressed_transcript_counts(engine, cuts, home):
    (home / ".claude/projects/shop/old.jsonl.gz").write_bytes(gzip.compress(ORPHAN.encode() * 9))
    engine("sweep", {})

    assert ORPHAN in names(cuts)


@pytest.mark.parametrize("name", ["disk/saved.jsonl", "disk/projects/shop/saved.jsonl"])
@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_missing_place_stops_it_until_the_place_is_back_or_forgotten(
    engine, status, cuts, home, monkeypatch, name, leaves_mount_point
):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("CLAUDE_CONFIG_DIR", str(home / "disk"))
        elsewhere.setenv("CTXJEV_STATE_DIR", str(cuts.parent))
        engine("after-compaction", {"transcript_path": saved(home / name, ORPHAN)})
    shutil.rmtree(home / "disk")
    if leaves_mount_point:
        (home / name).parent.mkdir(parents=True)

    engine("sweep", {})
    assert ORPHAN in names(cuts)

    os.unlink(status().partition("If it is gone, delete ")[2].split("\n")[0])  # noqa: PTH108
    engine("sweep", {})
    assert ORPHAN not in names(cuts)


def test_a_project_on_a_disk_that_is_not_there_stops_it(engine, cuts, home):
    (home / ".claude/projects/away").symlink_to(home / "unmounted")

    with pytest.raises(SystemExit, match="away"):
        engine("sweep", {})
    assert ORPHAN in names(cuts)


def test_a_damaged_note_of_a_place_stops_it_and_the_status_says_so(engine, status, cuts):
    next((cuts.parent / "transcript-places").iterdir()).write_text("")

    with pytest.raises(SystemExit):
        engine("sweep", {})
    assert ORPHAN in names(cuts)
    assert "No clean-up" in status()


def test_the_transcript_of_the_event_counts_before_the_other_hook_has_run(engine, cuts, home):
    engine("sweep", {"transcript_path": saved(home / "elsewhere/saved.jsonl", ORPHAN)})

    assert ORPHAN in names(cuts)


def test_files_that_the_plugin_did_not_write_stay(engine, cuts):
    foreign = ["cuts/holiday.mp4", "sessions/2026/a.jsonl", f"sessions/{'a' * 24}/notes.json"]
    for name in foreign:
        saved(cuts.parent / name)
    for path in cuts.parent.rglob("*"):
        os.utime(path, (0, 0))
    engine("sweep", {})

    assert ORPHAN not in names(cuts)
    assert all((cuts.parent / name).exists() for name in foreign)
