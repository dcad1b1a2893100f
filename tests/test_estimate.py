import base64
import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctxjev_core import estimate_tokens
from ctxjev_core._support.estimate import class_pairs, estimate

SESSION = Path(__file__).parent.parent / "examples" / "session.json"
DIGESTS = [hashlib.sha256(bytes([number])).digest() for number in range(100)]
ORDERS = [{"id": n * 7919, "total": n * 3.25, "paid": n % 3 == 0, "note": None} for n in range(80)]

KINDS = {
    "Chinese": "用户在结账时被扣了两次款。我们查看了日志，发现第一次请求超时以后，"
    "客户端又发送了一次，而服务器其实已经处理完了。请先写一个能够重现问题的测试，然后再修改代码。",
    "Japanese": "決済がタイムアウトすると、同じ注文に二回請求されます。ログを確認したところ、"
    "再試行のたびに新しいキーが作られていました。まず問題を再現するテストを書いてください。",
    "Korean": "결제 요청이 시간 초과되면 같은 주문에 요금이 두 번 청구됩니다. 로그를 확인해 보니 "
    "재시도할 때마다 새로운 키가 만들어지고 있었습니다. 먼저 테스트를 작성해 주세요.",
    "Russian": "Если запрос на оплату завершается по тайм-ауту, деньги списываются дважды. "
    "В журнале видно, что при каждой повторной попытке создаётся новый ключ.",
    "hashes": "\n".join(digest.hex() for digest in DIGESTS),
    "base64": base64.b64encode(b"".join(DIGESTS)).decode(),
    "compact JSON": json.dumps(ORDERS, separators=(",", ":")),
    "indented JSON": json.dumps(ORDERS, indent=2),
    "emoji": "🚀 shipped 🎉🎉 🐛 fixed 🔧 📦 packed 🔒 👀 👍 🧪 tested 🔥",
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_text_is_within_a_quarter_of_tiktoken(kind):
    assert estimate(KINDS[kind]) == pytest.approx(estimate_tokens(KINDS[kind]), rel=0.25)


def test_a_coding_session_is_within_a_tenth_of_tiktoken():
    messages = json.loads(SESSION.read_bytes())["messages"]
    blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
    texts = [b.get("text") or b.get("content") or json.dumps(b.get("input")) for b in blocks]

    assert sum(map(estimate, texts)) == pytest.approx(sum(map(estimate_tokens, texts)), rel=0.1)


@pytest.mark.parametrize("character", "axA0 \n\t=-./─あ的😀")
def test_a_run_of_one_character_is_within_a_factor_of_two(character):
    run = character * 2_000

    assert 0.5 <= estimate(run) / estimate_tokens(run) <= 2


def test_only_the_empty_text_is_free():
    assert [estimate(text) for text in ("", " ", "a", "\n")] == [0, 1, 1, 1]


def test_a_lone_surrogate_is_counted():
    assert estimate("cut in half \ud83d") > estimate("cut in half")


def test_a_pair_holds_the_class_before_and_its_own():
    assert class_pairs(b"7 A").hex(" ") == "02 21 13"


@settings(derandomize=True, max_examples=50)
@given(st.text(min_size=1, max_size=40), st.integers(1, 300))
def test_a_long_text_costs_what_its_lines_do(line, count):
    whole = estimate(f"{line}\n" * count)

    assert whole == pytest.approx(estimate(f"{line}\n") * count, abs=count)
