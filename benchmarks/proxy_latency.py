"""What a proxy adds to the time to the first byte, at 100,000 tokens: proxy_latency CORPUS"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import accumulate
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks import speed_peers
from benchmarks.saved import machine, save
from benchmarks.speed_inputs import Corpus, messages_in, tokens_in
from benchmarks.speed_timing import require
from ctxjev_core import Compactor, _formats
from ctxjev_proxy.server import LOOPBACK, listen
from tests.hosts.anthropic_server import message_response
from tests.isolation import isolate
from tests.loopback import LoopbackServer
from tests.proxy.command import served

PEER = speed_peers.ROOT / ".cache/peer_proxy"
SMALLEST, LARGEST, TRIGGER = 85_000, 115_000, 120_000
LIMIT_MS, LIMIT_SHARE = 10, 0.5
HEADERS = {"content-type": "application/json", "x-api-key": "a", "anthropic-version": "2023-06-01"}
BODY = {"model": "claude-sonnet-4-6", "max_tokens": 4096, "stream": True}
HOW = (
    "Real Claude Code sessions, joined, are sent turn by turn to an upstream that answers at once: "
    "directly, and through each proxy. A figure is the time through it less the direct time. "
    "headroom-ai has its defaults, without the rate limit or its text model."
)


class Upstream(LoopbackServer):
    def post(self, exchange: Any, raw: bytes) -> None:
        usage = {"input_tokens": len(raw) // 4, "output_tokens": 1}
        *_, events = message_response(BODY, "msg_1", [{"type": "text", "text": "Hi"}], usage)
        exchange.reply(200, {"content-type": "text/event-stream"}, ["".join(events).encode()])


def stretches(messages: list[Any]) -> dict[str, list[bytes]]:
    """Runs of requests that reach the model at about 100,000 tokens, with no compaction due."""
    compactions: list[object] = []
    compactor = Compactor(trigger_tokens=TRIGGER, on_compaction=compactions.append)
    found: dict[str, list[bytes]] = {"before any compaction": [], "after a compaction": []}
    totals = accumulate(_formats.read(messages).message_tokens)
    for end, total in enumerate(totals, 1):
        if messages[end - 1]["role"] == "user" and total >= SMALLEST:
            body = {
                **BODY,
                "tools": [Compactor.recall_tool("anthropic")],
                "messages": messages[:end],
            }
            size = tokens_in(compactor.apply(body))
            if len(compactions) > 1:
                break
            if SMALLEST <= size <= LARGEST:
                [*found.values()][len(compactions)].append(json.dumps(body).encode())
    return found


def first_byte_ms(connection: HTTPConnection, body: bytes) -> float:
    started = time.perf_counter()
    connection.request("POST", "/v1/messages", body, HEADERS)
    reply = connection.getresponse()
    reply.read(1)
    taken = time.perf_counter() - started
    require(b"message_stop" in (rest := reply.read()), f"a request failed: {rest[:300]!r}")
    return taken * 1000


@contextmanager
def headroom(upstream: str, environment: dict[str, str]) -> Iterator[str]:
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    options = f"--port {port} --anthropic-api-url {upstream} --no-rate-limit --no-telemetry"
    command = [PEER / "bin/headroom", "proxy", *options.split(), "--no-subscription-tracking"]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, cwd=environment["HOME"], **quiet) as process:
        try:
            while process.poll() is None:
                with suppress(OSError):
                    HTTPConnection(LOOPBACK, port).connect()
                    break
                time.sleep(0.2)
            yield f"http://{LOOPBACK}:{port}"
        finally:
            process.terminate()


def measure(name: str, requests: list[bytes], urls: dict[str, str]) -> dict[str, Any]:
    require(len(requests) > 10, f"too few requests {name}")
    connections = {key: HTTPConnection(url.removeprefix("http://")) for key, url in urls.items()}
    added: dict[str, list[float]] = {"ctxjev": [], "headroom-ai": []}
    for body in requests:
        times = {}
        for key, connection in connections.items():
            time.sleep(0.25)  # what the one before does after its reply should not slow this one
            times[key] = first_byte_ms(connection, body)
        for key, values in added.items():
            values.append(times[key] - times["direct"])
    # The first request of a stretch has a history to catch up on.
    medians = {key: round(median(values[1:]), 1) for key, values in added.items()}
    share = round(medians["ctxjev"] / medians["headroom-ai"], 3)
    return {
        "case": name,
        "requests": len(requests) - 1,
        "medianBodyBytes": int(median(map(len, requests))),
        "medianMs": medians,
        "ninetiethMs": {key: round(quantiles(v[1:], n=10)[-1], 1) for key, v in added.items()},
        "loadAverage": round(os.getloadavg()[0], 1),
        "shareOfPeer": share,
        "met": medians["ctxjev"] <= LIMIT_MS and share <= LIMIT_SHARE,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="CORPUS")
    corpus = Corpus(parser.parse_args().corpus.resolve())
    version = speed_peers.sync(PEER, speed_peers.ROOT / "requirements/peer_proxy.txt")[
        "headroom-ai"
    ]
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        messages = messages_in(corpus.write_inputs(Path(scratch))["huge"].request)
    with (
        Upstream() as upstream,
        speed_peers.new_home(PEER) as environment,
        served("--upstream", upstream.url, "--trigger-tokens", TRIGGER, env=environment) as ours,
        headroom(upstream.url, environment) as theirs,
    ):
        urls = {"direct": upstream.url, "ctxjev": ours.url, "headroom-ai": theirs}
        cases = [measure(name, requests, urls) for name, requests in stretches(messages).items()]
    results = {"machine": machine(), "headroom-ai": version, "how": HOW, "cases": cases}
    print(save("proxy_latency", results))


if __name__ == "__main__":
    main()
