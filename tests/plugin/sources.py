"""Files for an agent to read: distinct, repeatable, and shaped like code."""

import random
import struct
import zlib

WORDS = "order refund ledger batch retry quota tenant cursor invoice webhook signer shard".split()  # noqa: SIM905


def module(number, functions=60):
    """About 55 tokens a function."""
    rng = random.Random(number)
    parts = [f'"""Module {number} of the billing service."""\n']
    for index in range(functions):
        noun, verb, field = rng.sample(WORDS, 3)
        parts.append(
            f"def {verb}_{noun}_{number}_{index}({noun}, limit={rng.randrange(900)}):\n"
            f"    # The {field} of each {noun} is checked before the {verb} is written.\n"
            f"    if {noun}.{field} > limit:\n"
            f'        raise ValueError("{noun} {number}-{index} is over its {field}")\n'
            f"    return {noun}.{verb}({field}={rng.randrange(9000)})\n"
        )
    return "\n".join(parts)


def png(side):
    """A square picture of grey stripes."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    pixels = b"".join(b"\0" + bytes([row % 256]) * side for row in range(side))
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    chunks = map(chunk, [header, b"IDAT" + zlib.compress(pixels), b"IEND"])
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def server_log(lines):
    """About 20 tokens a line, with one error."""
    rng = random.Random(lines)
    rows = [
        f"10:{n // 60 % 60:02}:{n % 60:02} INFO {rng.choice(WORDS)} request {47_700 + n} took "
        f"{rng.randrange(900)} ms"
        for n in range(lines)
    ]
    rows[lines // 3] = "ERROR the ledger refused the batch"
    return "\n".join(rows)
