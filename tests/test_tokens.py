"""Token counts where tiktoken is installed."""

import base64
import hashlib
import pkgutil
import subprocess
import sys
from pathlib import Path

import tiktoken
from tiktoken_ext import openai_public

from ctxjev_core import estimate_tokens

SESSION = Path(__file__).parents[1] / "examples/session.json"
SPACING = ["a  b", "a \t\n  b", "x   ", "\r\n \r\n  y", "He'LL  12345 \u00a0 漢字 !/\n\n  😀"]


THREADS = """
import tiktoken
from concurrent.futures import ThreadPoolExecutor
from ctxjev_core import estimate_tokens

built, real = [], tiktoken.Encoding
tiktoken.Encoding = lambda *given, **named: built.append(1) or real(*given, **named)
with ThreadPoolExecutor(8) as pool:
    print(set(pool.map(estimate_tokens, ["two words"] * 8)), len(built))
"""


def bundled_ranks(_address, expected_hash):
    """The bundled vocabulary, which must give tiktoken's own file again, byte for byte."""
    tokens = pkgutil.get_data("ctxjev_core", "data/o200k_base.bin").split(b"\xfe\xff")
    rows = (b"%b %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(tokens))
    assert hashlib.sha256(b"".join(rows)).hexdigest() == expected_hash
    return {token: rank for rank, token in enumerate(tokens)}


def test_threads_that_arrive_together_share_one_vocabulary():
    assert subprocess.check_output([sys.executable, "-c", THREADS], text=True) == "{2} 1\n"


def test_counts_are_those_of_tiktokens_own_o200k(monkeypatch):
    """Ours is built from the bundled vocabulary, with the pattern regrouped for speed."""
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", bundled_ranks)
    encode = tiktoken.Encoding(**openai_public.o200k_base()).encode_ordinary
    session = SESSION.read_text("utf-8").replace("\\n", "\n")
    texts = [*SPACING, *(session[start : start + 1000] for start in range(0, len(session), 1000))]

    assert list(map(estimate_tokens, texts)) == [len(encode(text)) for text in texts]
