"""Content counts as it is billed."""

import base64
import random
import struct

import pytest

from ctxjev_core import estimate_tokens
from tests.formats.edits import read
from tests.histories import Reply, Tool, all_formats, png

NOISE = base64.b64encode(random.Random(0).randbytes(30_000)).decode()
PNG = base64.b64encode(png(1920, 1080) + random.Random(0).randbytes(30_000)).decode()
FULL_HD = 69 * 39


def size(item):
    start = [{"role": "user", "content": "Go."}]
    return read([*start, item]).tokens - read(start).tokens - 3


def part_size(part):
    return size({"role": "user", "content": [part]})


def webp(chunk, header):
    return b"RIFF\0\0\0\0WEBP" + chunk + bytes(4) + header + bytes(9)


@pytest.mark.parametrize(
    "image",
    [
        png(1920, 1080),
        b"GIF89a" + struct.pack("<HH", 1920, 1080) + bytes(30),
        b"\xff\xd8\xff\xe1\x13\x8a"
        + bytes(5000)
        + b"\xff\xc2\0\x11\x08\x04\x38\x07\x80"
        + bytes(9),
        webp(b"VP8X", bytes(4) + (1919).to_bytes(3, "little") + (1079).to_bytes(3, "little")),
        webp(b"VP8L", b"\x2f" + struct.pack("<I", 1919 | 1079 << 14)),
        webp(b"VP8 ", bytes(6) + struct.pack("<HH", 1920, 1080)),
    ],
    ids=["png", "gif", "jpeg", "extended webp", "lossless webp", "lossy webp"],
)
def test_an_image_counts_by_its_patches(image):
    source = {"type": "base64", "data": base64.b64encode(image).decode()}

    assert part_size({"type": "image", "source": source}) == FULL_HD


@pytest.mark.parametrize("data", ["", "/9j/", "/9j/" + "A" * 4000, "not base64 ✗", NOISE])
def test_an_image_of_unknown_size_counts_as_a_middling_one(data):
    assert part_size({"type": "image", "source": {"data": data}}) == 1600


@all_formats
def test_a_results_image_counts_the_same_in_every_format(render):
    def total(**image):
        return read(render(["Go.", Reply(Tool("shot", {}, "x", **image))])).tokens

    assert total(image=png(1920, 1080)) - total() == FULL_HD


@pytest.mark.parametrize(
    "item",
    [
        {"type": "image_generation_call", "result": PNG},
        {
            "type": "computer_call_output",
            "output": {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{PNG}"},
        },
        {"type": "hologram", "frames": [{"still": f"data:image/png;base64,{PNG}"}]},
        {"role": "user", "content": "", "images": [PNG]},
    ],
)
def test_base64_of_an_image_counts_as_the_image_wherever_it_is(item):
    assert size(item) == FULL_HD


def test_other_base64_is_not_counted_as_text_unless_the_model_reads_it_as_text():
    audio = {"type": "input_audio", "audio_url": f"data:audio/wav;base64,{NOISE}"}

    assert part_size(audio) == len(NOISE) // 30
    assert part_size({"type": "text", "text": NOISE}) == estimate_tokens(NOISE)


def test_a_text_document_without_spaces_is_text():
    text = "这是一个很长的中文文档没有任何空格。" * 100

    document = {"type": "document", "source": {"type": "text", "data": text}}

    assert part_size(document) == estimate_tokens(text)


def test_a_file_that_is_only_pointed_at_counts_as_a_page():
    assert part_size({"type": "document", "source": {"type": "file", "file_id": "f"}}) >= 3000


@pytest.mark.parametrize("shown", ["", "A summary of the thinking."])
def test_hidden_thinking_counts_by_its_signature(shown):
    thinking = {"type": "thinking", "thinking": shown, "signature": NOISE}

    assert size({"role": "assistant", "content": [thinking]}) == len(NOISE) // 5
