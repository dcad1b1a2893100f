"""Thinking as the providers sign it, and the checks that they make when it comes back."""

import base64
import hashlib
import json

from tests.request_rules import THINKING, blocks, format_of, in_common_terms, listed

BINDING_MODELS = ("claude-opus-5-5", "gpt-6.2-sol", "us.anthropic.claude-opus-5-5")
_JOINT = "++++"  # a signature has to be base64, since some frameworks decode it
NEEDS_REASONING = ("deepseek-v4-pro", "kimi-k2.6")


def in_anthropics_terms(body):
    is_bedrock = format_of(listed(body)) == "bedrock"
    return {"model": body["model"], "messages": in_common_terms(body)} if is_bedrock else body


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _signed(value):
    """Less what no signature covers: markers, ids of items, and whether text is a block."""
    if isinstance(value, list):
        return [_signed(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "tool_result":
        value = {**value, "content": blocks(value)}
    return {key: _signed(item) for key, item in value.items() if key != "cache_control"}


def _pieces(body):
    body = in_anthropics_terms(body)
    if "input" in body:
        return body["input"]
    return [{**block, "role": m["role"]} for m in body["messages"] for block in blocks(m)]


def _seal_of(piece):
    is_thinking = piece.get("type") in (*THINKING, "reasoning")
    return piece.get("signature", piece.get("encrypted_content", "?")) if is_thinking else None


def signature(body, pieces=None):
    """Covers all but the thinking before it, and names the thinking just before it."""
    pieces = _pieces(body) if pieces is None else pieces
    seals = list(filter(None, map(_seal_of, pieces)))
    body = in_anthropics_terms(body)
    tools = sorted(_digest(_signed(tool)) for tool in body.get("tools", ()))
    rest = [piece for piece in pieces if not _seal_of(piece)]
    prefix = _digest(
        [_signed(blocks(body, "system")), body.get("instructions"), tools, _signed(rest)]
    )
    return prefix + _JOINT + (seals[-1].partition(_JOINT)[0] if seals else "")


def seals_in(body):
    return list(filter(None, map(_seal_of, _pieces(body))))


def thinking_problems(body):
    if "gemini" in body["model"]:
        for call in _first_calls(body):
            signed = call.get("thoughtSignature") or call.get("extra_content", {}).get(
                "google", {}
            ).get("thought_signature", "")
            if not base64.urlsafe_b64decode(signed + "==").startswith(b"signed"):
                yield "a step opens with an unsigned call"
    elif body["model"] in NEEDS_REASONING and format_of(listed(body)) == "chat":
        if any(m.get("tool_calls") and not m.get("reasoning_content") for m in listed(body)):
            yield "a call lacks its reasoning"
    elif format_of(listed(body)) == "chat":
        return
    elif body["model"] in BINDING_MODELS:
        pieces = _pieces(body)
        for place, piece in enumerate(pieces):
            if seal := _seal_of(piece):
                prefix, _, previous = signature(body, pieces[:place]).partition(_JOINT)
                # Thinking may be removed from the start, but not from the middle.
                if not seal.startswith(prefix + _JOINT + previous):
                    yield "a thinking block is bound to a different conversation"
    elif "claude" in body["model"] and any(b["type"] not in THINKING for b in open_turn(body)[:1]):
        yield "the turn in progress does not open with its thinking"


def _first_calls(body):
    for message in listed(body):
        parts = [part for part in message.get("parts", ()) if "functionCall" in part]
        yield from (message.get("tool_calls") or parts)[:1]


def open_turn(body):
    """The blocks since the user last spoke."""
    pieces = _pieces(body)
    spoke = max(n for n, p in enumerate(pieces) if p["role"] == "user" and p["type"] == "text")
    return pieces[spoke + 1 :]
