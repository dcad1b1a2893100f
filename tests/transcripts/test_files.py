"""Files as editors, shells and crashes leave them."""

import gzip
import io
import json
import lzma
import sys
from importlib import import_module
from pathlib import Path

import pytest

from ctxjev_core.errors import FormatError, StorageError
from ctxjev_core.transcripts import load_transcript
from ctxjev_core.transcripts.source import MAX_BYTES
from tests.histories import Reply, claude_code_log, jsonl, openai_chat, session
from tests.invariants import checked

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")

SAMPLES = sorted((Path(__file__).parents[2] / "examples/sample-transcripts").glob("*.json*"))
SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "xz of UTF-16": lambda text: lzma.compress(text.encode("utf-16")),
}


def load(data):
    return load_transcript(io.BytesIO(data))


def log_text():
    records = claude_code_log(["Go.", Reply("One\u2028two."), "More.", Reply("Done 😀")])
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize("form", SAVED_AS)
def test_an_ordinary_way_of_saving_gives_the_clean_result(sample, form, tmp_path):
    data = SAVED_AS[form](sample.read_text("utf-8"))
    (tmp_path / "saved").write_bytes(data)

    for transcript in (load(data), load_transcript(tmp_path / "saved")):
        assert transcript.messages == load_transcript(sample).messages
        assert not transcript.notices


@pytest.mark.parametrize("name", ["gzip", "zstd"])
def test_a_compressed_file_that_is_cut_short_is_named_as_such(name):
    with pytest.raises(FormatError, match=f"this {name} file is damaged"):
        load(SAVED_AS[name](log_text())[:-20])


def test_without_an_unpacker_the_error_names_what_to_install(monkeypatch):
    data = SAVED_AS["zstd"](log_text())
    for module in ("compression.zstd", "backports.zstd"):
        monkeypatch.setitem(sys.modules, module, None)

    with pytest.raises(FormatError, match=r"with zstd: unpack it, or install backports\.zstd"):
        load(data)


@pytest.mark.parametrize("render", [jsonl, lambda records: json.dumps(records).encode()])
@pytest.mark.parametrize("history", [openai_chat, claude_code_log])
def test_numbers_are_written_back_as_they_were(history, render):
    numbers = b"[1e400,-1E-400,1234567.123456789012345678,0.10,2.5,12345678901234567890123]"
    first, *rest = history(session())
    data = render([{**first, "extra": "NUMBERS"}, *rest]).replace(b'"NUMBERS"', numbers)

    copy = load(data).copy({})

    assert numbers in b"".join(copy.data.split())


def test_a_log_can_be_a_json_array():
    records = claude_code_log(session())

    assert load(json.dumps(records, indent=1).encode()).messages == load(jsonl(records)).messages


def test_messages_saved_one_to_a_line_come_back_that_way():
    transcript = load(jsonl(openai_chat(session())))

    result = checked(transcript.messages)

    lines = transcript.copy(result.replacements).data.splitlines()
    assert list(map(json.loads, lines)) == result.messages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_log_that_is_being_written_can_end_at_any_byte(encoding):
    text = log_text()
    data = text.encode(encoding)
    start = len(text[: text.rindex("\n{") + 2].encode(encoding))

    for end in range(start, len(text[:-2].encode(encoding))):
        transcript = load(data[:end])

        assert len(transcript.messages) == 3
        assert transcript.notices == ["line 4, the last, is incomplete and was left out"]


@pytest.mark.parametrize(
    "damaged", [b'{"role": "us', b"{}, {}", b'{"role": "user"\n"content": ""}']
)
@pytest.mark.parametrize("line", [2, 65, 66, 67, 299])
def test_damage_anywhere_in_a_long_log_is_named_by_line(line, damaged):
    rows = [b'{"role": "user", "content": "%b"}' % (b"a" * 970)] * 300
    rows[line - 1] = damaged

    with pytest.raises(FormatError, match=f"line {line} is not valid JSON"):
        load(b"\n".join(rows))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "the input is empty"),
        (b'[\n {"role": "user",\n  "content": "Hi"},\n]', r"line [34] is not valid JSON"),
        (b'[\n {"role": "user", "content": "Hi"}\n]\n[]', "line 4 is not valid JSON: Extra data"),
        (b'{"messages": [\n {"role": "us', "line 2 is not valid JSON: Unterminated string"),
        (b"\x89PNG\r\n", "line 1 is not valid UTF-8 text"),
        (b"[" * 1_000_000, "nested too deeply"),
        (b"[" + b"1" * 10_000 + b"]", "a number too long to read"),
    ],
    ids=range(7),
)
def test_a_broken_document_is_refused_with_the_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        load(data)


@pytest.mark.parametrize("name", ["missing.json", "."])
def test_a_file_that_cannot_be_read_is_named(name, tmp_path):
    with pytest.raises(StorageError, match="cannot read"):
        load_transcript(tmp_path / name)


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)

    with pytest.raises(FormatError, match="over the limit of 200 MB"):
        load_transcript(tmp_path / "huge.json")


def test_a_stream_that_never_ends_is_refused():
    class Endless:
        def read(self, size):
            return bytes(size)

    with pytest.raises(FormatError, match="over the limit of 200 MB"):
        load_transcript(Endless())
