"""What the proxy tells of its work: a log, a header and metrics. None holds a key or a text."""

import logging
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ctxjev_core import Compaction

HEADER = "x-ctxjev"
log = logging.getLogger("ctxjev.proxy")


def header(is_changed: bool, compactions: Sequence[Compaction], is_retry: bool) -> str:
    applied = [each for each in compactions if each.applied]
    if not applied:
        return "shortened" if is_changed else "unchanged"
    sizes = f"before={applied[-1].tokens_before}; after={applied[-1].tokens_after}"
    return f"compacted; {sizes}; retried" if is_retry else f"compacted; {sizes}"


class Reports:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = self._counter("requests", "Requests, by what became of them.", "outcome")
        self.replies = self._counter("replies", "The upstream's replies.", "status")
        self.refusals = self._counter("refusals", "The proxy's own errors.", "status")
        self.compactions = self._counter("compactions", "Compactions.", "kind")
        self.tokens_cut = self._counter("tokens_cut", "Tokens that compactions removed.", "kind")
        self.bytes_received = self._counter("history_received_bytes", "Histories, as they came.")
        self.bytes_sent = self._counter("history_sent_bytes", "Histories, as they went on.")
        self.retries = self._counter("retries", "Requests that were too long, and sent again.")
        self.recalls = self._counter("recalls", "Calls of the recall tool.")
        self.open = Gauge("ctxjev_open_requests", "Requests under way.", registry=self.registry)
        self.seconds = Histogram(
            "ctxjev_prepare_seconds", "Time spent on a history.", registry=self.registry
        )

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"ctxjev_{name}", description, labels, registry=self.registry)

    def compacted(self, compaction: Compaction, owner: str | None, seconds: float) -> None:
        """`seconds` is the time that the request has taken so far."""
        before, after = compaction.tokens_before, compaction.tokens_after
        kind = "futile" if not compaction.applied else "replayed" if compaction.replayed else "new"
        self.compactions.labels(kind).inc()
        self.tokens_cut.labels(kind).inc(max(before - after, 0))
        details = ", ".join(filter(None, [kind, owner and owner[:12], f"{seconds:.2f} s"]))
        log.info("compacted %s tokens to %s (%s)", f"{before:,}", f"{after:,}", details)

    def savings(self) -> str:
        """The line with which a run ends."""

        def total(name: str, **labels: str) -> int:
            return int(self.registry.get_sample_value(f"ctxjev_{name}_total", labels) or 0)

        received, sent = total("history_received_bytes"), total("history_sent_bytes")
        if not received:
            return "no conversation passed through the proxy"
        count, tokens = total("compactions", kind="new"), total("tokens_cut", kind="new")
        saved = max(round(100 - 100 * sent / received), 0)
        if not count and not saved:
            return "nothing was compacted"
        made = f"{count} compaction{'s' * (count != 1)} cut {tokens:,} tokens; " if count else ""
        return f"{made}requests were {saved}% smaller in all"
