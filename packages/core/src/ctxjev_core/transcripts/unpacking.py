"""From a stream, compressed or not and in any Unicode encoding, to chunks of UTF-8."""

from __future__ import annotations

import codecs
import io
import json
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import chain
from typing import IO, Any

from ctxjev_core.errors import FormatError

CHUNK_BYTES = 1 << 18
PACKED_SUFFIXES = (".gz", ".zst", ".xz")
# By their first bytes: the format's name, and the modules that can open it.
_PACKINGS = {
    b"\x1f\x8b": ("gzip", ["gzip"]),
    b"\x28\xb5\x2f\xfd": ("zstd", ["compression.zstd", "backports.zstd"]),
    b"\xfd7zXZ\x00": ("xz", ["lzma"]),
}


def is_plain(head: bytes) -> bool:
    """Whether a file that starts with `head` is UTF-8 as it stands."""
    return not _packing(head) and _encoding(head).startswith("utf-8")


def utf8_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    file: IO[bytes] = io.BufferedReader(_Raw(stream))
    head = file.read(8)
    if not (packing := _packing(head)):
        yield from _decoded(head, file)
        return
    name, modules = packing
    with _unpacker(name, modules).open(io.BufferedReader(_Raw(file, head))) as unpacked:
        try:
            yield from _decoded(unpacked.read(8), unpacked)
        except (FormatError, MemoryError):
            raise
        except Exception as error:  # each unpacker has errors of its own
            raise FormatError(f"this {name} file is damaged: {error}") from error


class _Raw(io.RawIOBase):
    """Anything that has `read`, as a file, with the bytes already taken from it put back."""

    def __init__(self, stream: IO[bytes], taken: bytes = b"") -> None:
        self._stream, self._taken = stream, io.BytesIO(taken)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._taken.read(len(buffer)) or self._stream.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _packing(head: bytes) -> tuple[str, list[str]] | None:
    return next((packing for magic, packing in _PACKINGS.items() if head.startswith(magic)), None)


def _encoding(head: bytes) -> str:
    # No text opens with four NULs, but a file that a crash damaged can.
    return "utf-8" if head.startswith(bytes(4)) else json.detect_encoding(head[:4])


def _unpacker(name: str, modules: list[str]) -> Any:
    for module in modules:
        try:
            return import_module(module)
        except ImportError:
            continue
    raise FormatError(f"this file is compressed with {name}: unpack it, or install {modules[-1]}")


def _decoded(head: bytes, rest: IO[bytes]) -> Iterator[bytes]:
    encoding, chunks = _encoding(head), iter(partial(rest.read, CHUNK_BYTES), b"")
    if encoding.startswith("utf-8"):
        yield from chain([head.removeprefix(codecs.BOM_UTF8)], chunks)
        return
    # Incremental, since a log that is being written can end inside a character.
    decode = codecs.getincrementaldecoder(encoding)("surrogatepass").decode
    try:
        for chunk in chain([head], chunks):
            yield decode(chunk).encode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise FormatError(f"the input is not valid {encoding.upper()} text") from None
