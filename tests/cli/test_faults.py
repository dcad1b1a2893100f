"""The command as a process, when the machine or the user gets in its way."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ctxjev_core import compact_messages
from ctxjev_core.archive import Archive
from tests.histories import Reply, anthropic, lines, read, session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")

# The output is about 100 kB, the cut of a.py 9 kB, and every other cut under 4 kB.
MESSAGES = anthropic(
    session("Größe 漢字\n" + lines("wish", 2000), Reply(read("a.py", lines("a", 200))))
)
WRITES = pytest.mark.parametrize("room", [5000, 50_000], ids=["a cut", "the output"])


@pytest.fixture
def history(tmp_path):
    path = tmp_path / "größe.json"
    path.write_text(json.dumps(MESSAGES, ensure_ascii=False), "utf-8")
    return path


def start(*arguments, before="", **streams):
    """`before` is Python that runs in the process ahead of the command."""
    program = (
        f"import os, resource, signal, sys\n{before}\nfrom ctxjev_cli.main import main\nmain()"
    )
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen([sys.executable, "-B", "-c", program, *arguments], **streams)


def ending(process):
    _, errors = process.communicate(timeout=60)
    return process.returncode, errors.decode()


def assert_one_line(process, cause):
    code, errors = ending(process)
    assert (code, errors.count("\n")) == (1, 1), errors
    assert errors.startswith("ctxjev: ")
    assert cause in errors


def limit(name, value):
    return f"resource.setrlimit(resource.RLIMIT_{name}, ({value}, {value}))\n"


def assert_cuts_are_whole():
    paths = list(Archive().folder.glob("c*"))
    assert all(Archive().recall(path.stem) for path in paths)


def test_a_broken_file_gets_one_line(history):
    history.write_text('[{"role": "user",\n"content": \x1b}]')

    assert_one_line(start("compact", history), "line 2 is not valid JSON")


@WRITES
def test_a_full_disk_leaves_no_half_written_file(room, history, tmp_path, state_dir):
    out = tmp_path / "out.json"
    out.write_text("earlier")

    assert_one_line(
        start("compact", history, "--out", out, before=limit("FSIZE", room)), "cannot write"
    )

    assert out.read_text() == "earlier"
    assert not [*tmp_path.rglob("*.tmp"), *state_dir.rglob("*.tmp")]
    assert_cuts_are_whole()


@WRITES
def test_a_kill_in_the_middle_of_a_write_leaves_no_note_without_its_cut(room, history, tmp_path):
    die_at_the_limit = "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n" + limit("CORE", 0)
    out = tmp_path / "out.json"

    process = start(
        "compact", history, "--out", out, before=die_at_the_limit + limit("FSIZE", room)
    )

    assert ending(process)[0] == -signal.SIGXFSZ
    assert not out.exists()
    assert_cuts_are_whole()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_being_stopped_during_a_write_is_quiet_and_tidy(stop, history, state_dir):
    hook = (
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"sys.addaudithook(lambda event, _: event == 'os.rename' and signal.raise_signal({stop:d}))"
    )

    assert ending(start("compact", history, before=hook)) == (128 + stop, "")
    assert not list(Archive().folder.iterdir())


def test_no_note_is_printed_if_its_cut_cannot_be_stored(history):
    process = start("compact", history, "--archive", history / "cuts")

    assert process.stdout.read() == b""
    assert_one_line(process, "cannot write")


def test_stdout_on_a_full_disk_gets_one_line(history):
    with Path("/dev/full").open("wb") as full:
        assert_one_line(start("compact", history, stdout=full), "No space left")


@pytest.mark.parametrize("command", ["compact", "analyze"])
def test_a_closed_pipe_ends_quietly(command, history):
    reader, writer = os.pipe()
    os.close(reader)

    code, errors = ending(start(command, history, stdout=writer))

    os.close(writer)
    assert code
    assert not errors


def test_a_redirection_cannot_make_the_input_the_output(history):
    with history.open("rb") as source, history.open("ab") as appended:
        assert_one_line(start("compact", "-", "--out", history, stdin=source), "never overwritten")
        assert_one_line(start("compact", history, stdout=appended), "never overwritten")


def test_a_closed_stdin_or_a_deleted_working_folder_gets_one_line(tmp_path):
    assert_one_line(start("compact", "-", before="sys.stdin = None"), "stdin is closed")
    assert_one_line(start("compact", cwd=tmp_path, before="os.rmdir(os.getcwd())"), "cannot read")


def test_running_out_of_memory_gets_one_line(history):
    history.write_bytes(b"[" + b"{}," * 5_000_000 + b"{}]")

    assert_one_line(start("compact", history, before=limit("AS", 200 << 20)), "out of memory")


@pytest.mark.parametrize("megabytes", [80, 100])
def test_too_little_memory_for_the_vocabulary_gets_one_line(megabytes, history):
    assert_one_line(start("compact", history, before=limit("AS", megabytes << 20)), "out of memory")


def test_an_ascii_locale_gives_the_same_bytes(history):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    output, _ = start("compact", history, env=os.environ | plain).communicate()

    assert json.loads(output) == compact_messages(MESSAGES, recallable=True).messages


def test_recall_to_a_terminal_shows_controls_as_text():
    script = ["Go.", Reply(read("a.log", "\x1b[2Jcleared\x07\n" * 40)), Reply("Done.")]
    (cut_id,) = compact_messages(anthropic(script), keep=0, archive=Archive()).cuts
    screen, terminal = os.openpty()

    assert ending(start("recall", cut_id, "--lines", "1", stdout=terminal)) == (0, "")

    assert os.read(screen, 100).decode() == "\ufffd[2Jcleared\ufffd\r\n"
    os.close(screen)
    os.close(terminal)
