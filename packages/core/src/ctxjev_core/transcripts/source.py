"""A file or a stream as UTF-8 bytes that can be read in any order, however it was packed."""

from __future__ import annotations

import codecs
import io
import os
import stat
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ctxjev_core.errors import FormatError, StorageError
from ctxjev_core.files import reading
from ctxjev_core.transcripts.unpacking import CHUNK_BYTES, is_plain, utf8_chunks

MAX_BYTES = 200_000_000
"""Of what must be parsed in one piece: a document, or one line of a log."""
TOO_LARGE = f"over the limit of {MAX_BYTES // 10**6} MB"

_IN_MEMORY_BYTES = 1 << 25
_MAX_UNPACKED_BYTES = 20_000_000_000


class Source:
    """Plain UTF-8 files are read in place. All else is converted into a temporary file first."""

    def __init__(
        self, path: Path | None, converted: IO[bytes] | None, start: int, size: int
    ) -> None:
        self.path, self.start, self.size = path, start, size
        self._converted = converted
        self._absolute = path and path.absolute()
        self._counted = 0, 1  # an offset, and the number of its line

    @contextmanager
    def opened(self, offset: int) -> Iterator[IO[bytes]]:
        if self._converted is not None:
            self._converted.seek(offset)
            yield self._converted
        elif self._absolute:
            with reading(self._absolute), self._absolute.open("rb", CHUNK_BYTES) as file:
                file.seek(offset)
                yield file

    def read(self, start: int, end: int) -> bytes:
        with self.opened(start) as file:
            return file.read(end - start)

    def lines(self, start: int, end: int) -> Iterator[tuple[int, bytes]]:
        """Each line with its offset. One over the limit comes in pieces."""
        with self.opened(start) as file:
            while line := file.readline(min(end - start, MAX_BYTES + 1)):
                yield start, line
                start = file.seek(start + len(line))  # others may have read it meanwhile

    def lines_backwards(self, end: int, holding: bytes = b"") -> Iterator[tuple[int, bytes]]:
        """The lines before `end` that hold some bytes, last first, each with its offset."""
        size = CHUNK_BYTES
        while end > self.start:
            start = max(end - size, self.start)
            block = self.read(start, end)
            first = block.find(b"\n", 0, -1) + 1 if start > self.start else 0
            if not first and start > self.start:  # one line fills the block
                end, size = (end, size * 2) if size < MAX_BYTES else (start, size)
                continue
            stop = len(block)
            while stop > first and (found := block.rfind(holding, first, stop - 1)) >= 0:
                line_start = block.rfind(b"\n", 0, found) + 1
                yield start + line_start, block[line_start : block.find(b"\n", found) + 1 or None]
                stop = line_start
            end, size = start + first, CHUNK_BYTES

    def line_number(self, offset: int) -> int:
        """It reads all that lies before, so it is asked only to name damage."""
        start, number = self._counted if self._counted[0] <= offset else (0, 1)
        for at in range(start, offset, CHUNK_BYTES):
            number += self.read(at, min(at + CHUNK_BYTES, offset)).count(b"\n")
        self._counted = offset, number
        return number


def of_bytes(data: bytes, path: Path | None) -> Source:
    return Source(path, io.BytesIO(data), 0, len(data))


def of_file(
    path: Path, may_be_large: Callable[[Source], object] = bool, *, opening: int | None = None
) -> Source:
    """With `opening`, about that many bytes are enough, where the file has to be converted."""
    with reading(path), path.open("rb") as file:
        status, head = os.fstat(file.fileno()), file.peek(8)[:8]
        if stat.S_ISREG(status.st_mode) and is_plain(head):
            start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
            return Source(path, None, start, status.st_size)
        return of_stream(file, may_be_large, path, opening)


def of_stream(
    stream: IO[bytes],
    may_be_large: Callable[[Source], object],
    path: Path | None = None,
    opening: int | None = None,
) -> Source:
    """`may_be_large` is shown the first `MAX_BYTES`, and says whether to go on."""
    import tempfile

    spool = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (closed with `source`)
    source = Source(path, spool, 0, 0)
    weakref.finalize(source, spool.close)
    limit = MAX_BYTES
    for chunk in utf8_chunks(stream):
        try:
            spool.seek(source.size)
            spool.write(chunk)
        except OSError as error:
            raise StorageError(f"cannot write a temporary file: {error.strerror}") from error
        source.size += len(chunk)
        if opening and source.size >= opening:
            break
        if limit == MAX_BYTES < source.size and may_be_large(source):
            limit = _MAX_UNPACKED_BYTES
        if source.size > limit:
            raise FormatError(f"the input is over the limit of {limit // 10**6:,} MB")
    return source
