"""Session logs as crashes and long use leave them."""

import gzip
import io
import tracemalloc

import pytest

from ctxjev_core.errors import FormatError
from ctxjev_core.transcripts import load_transcript, loading, source
from tests.histories import Reply, claude_code_log, codex_record, codex_rollout, jsonl, words_in

BOUNDARY = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "parentUuid": None}
WORDS = ["One é.", "Two.", "Three.", "Four."]
DAMAGED = "line {} is damaged, and what could not be read was left out"


def script(words):
    return [Reply(text) if place % 2 else text for place, text in enumerate(words)]


class Claude:
    compaction = jsonl([BOUNDARY])

    @staticmethod
    def rows(words):
        return jsonl(claude_code_log(script(words), parent="b", prefix=words[0])).splitlines(True)


class Codex:
    compaction = jsonl([codex_record("compacted", replacement_history=[])])

    @staticmethod
    def rows(words):
        records = codex_rollout(script(words))
        return jsonl(r for r in records if r["type"] == "response_item").splitlines(True)


@pytest.fixture(params=[Claude, Codex])
def host(request):
    return request.param


def load(*pieces):
    return load_transcript(io.BytesIO(b"".join(pieces)))


def said(transcript):
    return [text for _, text in words_in(transcript.messages)]


@pytest.mark.parametrize(
    "damage",
    [
        b'{"type": "us\n',
        b'{"type": "us',
        bytes(5000),
        b"caf\xe9\xff\n",
        b"7\n",
        b'{"type": "user"}\n{"type": "response_item", "payload": 1}\n',
        b'{"type": "user", "message": {"content": "Lost its newline."}}',
        b'{"a":' * 100_000 + b"1}\n",
    ],
    ids=range(8),
)
def test_damage_before_the_last_compaction_makes_no_difference(host, damage):
    earlier = host.rows(["Old.", "Older."])

    transcript = load(damage, *earlier, damage, host.compaction, *host.rows(WORDS))

    assert (said(transcript), transcript.notices) == (WORDS, [])


@pytest.mark.parametrize(
    ("damage", "lost", "notices"),
    [
        (lambda row: row.rstrip(), [], []),
        (lambda row: bytes(300) + row, [], [DAMAGED.format(5)]),
        (lambda row: row[:40] + b"\n", ["Two."], [DAMAGED.format(5)]),
        (lambda row: row[:40], ["Two."], [DAMAGED.format(5)]),
        (lambda row: row[: row.index(b"Two")] + b"\xc3", ["Two."], [DAMAGED.format(5)]),
        (lambda row: row[:40] + bytes(300), ["Two."], [DAMAGED.format(5)]),
    ],
    ids=["no newline", "NULs", "torn", "written onto", "torn in a character", "torn by NULs"],
)
def test_damage_in_the_live_part_is_named_and_the_rest_is_read(host, damage, lost, notices):
    first, second, *rest = host.rows(WORDS)

    transcript = load(*host.rows(["Old.", "Older."]), host.compaction, first, damage(second), *rest)

    assert said(transcript) == [text for text in WORDS if text not in lost]
    assert transcript.notices == notices


def test_nuls_at_either_end_cost_no_record(host):
    transcript = load(bytes(64), *host.rows(WORDS), bytes(4096))

    assert said(transcript) == WORDS
    assert transcript.notices == ["lines 1, 5 are damaged, and what could not be read was left out"]


def test_two_whole_records_on_the_last_line_are_both_read(host):
    *rows, third, fourth = host.rows(WORDS)

    transcript = load(*rows, third.rstrip(), fourth)

    assert (said(transcript), transcript.notices) == (WORDS, [])


def test_a_whole_record_in_another_encoding_is_an_error_and_not_a_loss(host):
    with pytest.raises(FormatError, match="line 1 is not valid UTF-8 text"):
        load(*(row.replace(b"\\u00e9", b"\xe9") for row in host.rows(WORDS)))


def test_text_about_a_compaction_is_not_one(host):
    words = [host.compaction.decode(), "compact_boundary", "compacted"]

    assert said(load(*host.rows(WORDS + words))) == WORDS + words


def test_each_earlier_stretch_can_be_reached(host):
    first, second, third = (b"".join(host.rows([text])) for text in WORDS[:3])

    latest = load(first, host.compaction, second, host.compaction, third)

    assert said(latest.before_compaction()) == ["Two."]
    assert said(latest.before_compaction().before_compaction()) == ["One é."]
    assert latest.before_compaction().before_compaction().before_compaction() is None


@pytest.mark.parametrize("chunk", [1, 7, 300])
def test_lines_are_found_wherever_the_blocks_end(host, chunk, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", chunk)

    transcript = load(*host.rows(["Old."]), b"\n\n", host.compaction, *host.rows(WORDS))

    assert (said(transcript), said(transcript.before_compaction())) == (WORDS, ["Old."])


def test_memory_follows_the_live_part_of_a_log_over_the_limit_for_documents(host, tmp_path):
    log = tmp_path / "log.jsonl"
    with log.open("wb") as file:
        file.writelines(host.rows(["Start."]))
        for _ in range(210):  # holes, which take no room on the disk
            file.seek(1_000_000, io.SEEK_CUR)
            file.write(b"\n")
        file.writelines([host.compaction, *host.rows(["Old."]), host.compaction, *host.rows(WORDS)])

    tracemalloc.start()
    transcript = load_transcript(log)
    found = said(transcript), said(transcript.before_compaction())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert found == (WORDS, ["Old."])
    assert peak < 10_000_000


def test_a_compressed_log_may_be_over_that_limit_too(host, monkeypatch):
    for module in (source, loading):
        monkeypatch.setattr(module, "MAX_BYTES", 5000)
    data = b"".join([*host.rows(["Old."]) * 5000, host.compaction, *host.rows(WORDS)])

    assert said(load(gzip.compress(data))) == WORDS
