"""Reading a compressed body, without letting a small one unpack into a huge one."""

import gzip
import io
import zlib
from collections.abc import Callable

import zstandard

from ctxjev_core.errors import FormatError


def _unzstd(data: bytes, most: int) -> bytes:
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(most)


_DECODERS: dict[str, Callable[[bytes, int], bytes]] = {
    "identity": lambda data, most: data[:most],
    "gzip": lambda data, most: gzip.GzipFile(fileobj=io.BytesIO(data)).read(most),
    "deflate": lambda data, most: zlib.decompressobj().decompress(data, most),
    "zstd": _unzstd,
}


def decoded(data: bytes, coding: str | None, most: int) -> bytes:
    """Up to `most` bytes of the content."""
    if not (decode := _DECODERS.get((coding or "identity").strip().lower())):
        raise FormatError("its content-encoding is unknown")
    try:
        return decode(data, most)
    except (EOFError, OSError, zlib.error, zstandard.ZstdError):
        raise FormatError("it cannot be decompressed") from None


def readable(accept_encoding: str) -> str:
    """The codings that a client accepts, less those in which an error could not be read."""
    offers = (offer.strip() for offer in accept_encoding.split(","))
    return ", ".join(o for o in offers if o.partition(";")[0].lower() in _DECODERS) or "identity"
