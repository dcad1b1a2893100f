"""Where a compaction's tokens were and are, for the terminal and the page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ctxjev_core import CompactResult, Decision


class Total(NamedTuple):
    name: str
    before: int
    after: int


def by_tool(result: CompactResult) -> list[Total]:
    calls = (decision for decision in result.decisions if decision.role == "tool")
    return _largest_first((call.tool_name or "tool", call) for call in calls)


def by_file(result: CompactResult) -> list[Total]:
    return _largest_first((each.path, each) for each in result.decisions if each.path)


def outside_calls(result: CompactResult) -> list[Total]:
    """The texts, and what is in no entry: thinking, attachments, tool definitions and framing."""
    texts = _largest_first(("text", each) for each in result.decisions if each.role != "tool")
    before = result.tokens_before - sum(each.tokens_before for each in result.decisions)
    after = result.tokens_after - sum(each.tokens_after for each in result.decisions)
    return [*texts, Total("thinking, attachments and the rest", before, after)]


def _largest_first(named: Iterable[tuple[str, Decision]]) -> list[Total]:
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for name, decision in named:
        before[name] += decision.tokens_before
        after[name] += decision.tokens_after
    return [Total(name, size, after[name]) for name, size in before.most_common()]
