"""200 streaming conversations at once through `ctxjev serve`, which is restarted in mid-run."""

import argparse
import json
import mmap
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.saved import machine, save
from benchmarks.speed_timing import require
from ctxjev_core import Compactor
from ctxjev_proxy.server import LOOPBACK, listen
from tests.histories import Reply, openai_chat, read
from tests.isolation import bare_environment, isolate
from tests.loopback import LoopbackServer
from tests.plugin.sources import module
from tests.proxy.command import served

CONVERSATIONS, KEYS, TURNS, TRIGGER = 200, 2, 20, 16_000
MEMORY_MB = 64  # scaled down like the trigger, so that it fills early in the run
EVENTS = [b"data: %d\n\n" % number for number in range(10)]
SECONDS_PER_EVENT = 0.8
_CUT = re.compile(rb"recall full output (c[0-9]{18})")
_RETRY_SECONDS, _RETRIES = 0.5, 120


class Upstream(LoopbackServer):
    """It ends each reply with a cut's id, if the request had one, as a model might."""

    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__()
        self.streaming: set[object] = set()
        self.most_at_once = self.largest = 0

    def post(self, exchange: Any, raw: bytes) -> None:
        self.streaming.add(exchange)
        self.most_at_once = max(self.most_at_once, len(self.streaming))
        self.largest = max(self.largest, len(raw))
        exchange.reply(200, {"content-type": "text/event-stream"}, self._events(raw))
        self.streaming.discard(exchange)

    @staticmethod
    def _events(raw: bytes) -> Iterator[bytes]:
        for event in EVENTS:
            yield event
            time.sleep(SECONDS_PER_EVENT)
        yield from _CUT.findall(raw)[-1:]


class Client:
    """One conversation after another. Like the SDKs, it tries again if it cannot connect."""

    def __init__(self, number: int, port: int, stop: threading.Event) -> None:
        self._number, self._stop = number, stop
        self._connection = HTTPConnection(LOOPBACK, port, timeout=300)
        self.tally: Counter[str] = Counter()

    def run(self) -> None:
        time.sleep(self._number * SECONDS_PER_EVENT * len(EVENTS) / CONVERSATIONS)
        for serial in count(self._number, CONVERSATIONS):
            script: list[Any] = [f"Review the billing service, part {serial}."]
            # The first are of different lengths, so that they do not all compact together.
            for turn in range(TURNS if serial >= CONVERSATIONS else 1 + serial % TURNS):
                if self._stop.is_set():
                    return
                text = module(serial * TURNS + turn, 40)
                script.append(Reply(read(f"src/module_{turn}.py", text)))
                try:
                    self._turn(script)
                except (HTTPException, OSError, ValueError):
                    self.tally["errors"] += 1
                    self._connection.close()

    def _turn(self, script: list[Any]) -> None:
        body = {"messages": openai_chat(script), "tools": [Compactor.recall_tool("openai-chat")]}
        report, reply = self._post("/v1/chat/completions", body)
        if not reply.startswith(expected := b"".join(EVENTS)) or report == "unreadable":
            raise ValueError(reply)
        self.tally["requests"] += 1
        self.tally["requestsCompacted"] += report.startswith("compacted")
        if cut := reply.removeprefix(expected):
            if b"def " not in self._post("/ctxjev/recall", {"id": cut.decode()})[1]:
                raise ValueError(cut)
            self.tally["recalls"] += 1

    def _post(self, path: str, body: object) -> tuple[str, bytes]:
        key = {"authorization": f"Bearer {self._number % KEYS}"}
        for _ in range(_RETRIES):
            try:
                self._connection.request("POST", path, json.dumps(body), key)
                reply = self._connection.getresponse()
            except ConnectionError:
                self.tally["reconnections"] += 1
                self._connection.close()
                time.sleep(_RETRY_SECONDS)
            else:
                return reply.getheader("x-ctxjev", ""), reply.read()
        raise ValueError("the proxy did not come back")


def memory_of(pid: int, minutes: float) -> list[int]:
    """Resident megabytes, at ten even steps."""
    samples = []
    for _ in range(10):
        time.sleep(minutes * 6)
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        samples.append(pages * mmap.PAGESIZE // 10**6)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=8, help="for each of the two processes")
    minutes = parser.parse_args().minutes
    isolate()
    with listen(LOOPBACK, 0) as free:
        port = free.getsockname()[1]
    stop = threading.Event()
    clients = [Client(number, port, stop) for number in range(CONVERSATIONS)]
    with (
        Upstream() as upstream,
        tempfile.TemporaryDirectory() as home,
        ThreadPoolExecutor(CONVERSATIONS) as pool,
    ):
        sizes = ("--trigger-tokens", TRIGGER, "--memory-mb", MEMORY_MB)
        options = ("--upstream", upstream.url, "--port", port, *sizes)
        with served(*options, env=bare_environment(home)) as first:
            running = [pool.submit(client.run) for client in clients]
            before = memory_of(first.pid, minutes)
            first.terminate()  # it frees the port at once, and finishes its replies
            with served(*options, env=bare_environment(home)) as second:
                after = memory_of(second.pid, minutes)
                stop.set()
                for each in running:
                    each.result()
    tally = sum((client.tally for client in clients), Counter())
    results = {
        "machine": machine(),
        "conversations": CONVERSATIONS,
        "triggerTokens": TRIGGER,
        "memoryMb": MEMORY_MB,
        "minutes": 2 * minutes,
        "errors": 0,
        **tally,
        "mostStreamsAtOnce": upstream.most_at_once,
        "largestSentBytes": upstream.largest,
        "megabytesBeforeRestart": before,
        "megabytesAfterRestart": after,
    }
    print(save("proxy_load", results))
    require(not tally["errors"], "some requests failed")


if __name__ == "__main__":
    main()
