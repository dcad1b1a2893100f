"""Every feature, timed through the library, the CLI, the MCP server and the plugins' zipapp."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed_inputs import Input, messages_in
from benchmarks.speed_peers import CTXJEV, new_home
from benchmarks.speed_timing import Sample, repeated, require, timed, timed_process
from ctxjev_core import analyze_history, compact_messages, messages_to_entries, prune_messages
from ctxjev_core._formats.entry_list import entry_to_json
from ctxjev_core.archive import Archive
from ctxjev_core.evaluation import evaluate
from ctxjev_core.transcripts import load_transcript
from ctxjev_plugin.blocks import blocks_of, text_of
from tests.mcp_server.client import serving
from tests.plugin.events import compaction

Runs = dict[str, Callable[[], Sample]]

_MOST_MCP_ENTRIES = 500


def rows(through: str, name: str, runs: Runs) -> Iterator[dict[str, Any]]:
    for feature, run in runs.items():
        # One run of the slowest is enough to show how a feature grows.
        (timing,) = repeated(run, fewest=1)
        yield {"feature": feature, "through": through, "input": name, **timing}


def _checked(call: Callable[[], object]) -> Callable[[], Sample]:
    return partial(timed, lambda: require(call(), "a call gave an empty result"))


def _largest_cut(given: Input, archive: Archive) -> str:
    cuts = compact_messages(load_transcript(given.log).messages, archive=archive).cuts.values()
    return max((cut for cut in cuts if isinstance(cut.content, str)), key=lambda c: len(c.data)).id


def command(*arguments: object) -> Sample:
    with new_home() as env:
        return timed_process([CTXJEV, *arguments], env)[0]


def evaluating(name: str, logs: list[Path]) -> Iterator[dict[str, Any]]:
    yield from rows("library", name, {"eval": _checked(lambda: evaluate(logs).cases)})
    yield from rows("cli", name, {"eval": partial(command, "eval", *logs)})


def starting(scratch: Path) -> Iterator[dict[str, Any]]:
    def connect() -> Sample:
        with ExitStack() as stack:
            listed = _checked(lambda: stack.enter_context(serving(scratch, scratch)).tools())()
        return Sample(listed.seconds)

    yield from rows("cli", "none", {"--help": partial(command, "--help")})
    yield from rows("mcp", "none", {"start and list the tools": connect})


def features(given: Input, scratch: Path, launcher: Path) -> Iterator[dict[str, Any]]:
    state = scratch / f"state-{given.name}"
    cut = _largest_cut(given, Archive(state / "archive"))
    yield from rows("library", given.name, _library(given, state, cut))
    yield from rows("cli", given.name, _cli(given, state, cut))
    yield from rows("zipapp", given.name, _zipapp(given, state, cut, launcher))
    yield from _mcp(given, state, cut)  # last, since it empties the archive


def _library(given: Input, state: Path, cut: str) -> Runs:
    messages = messages_in(given.request)

    def archiving() -> Sample:
        with new_home() as env:
            return _checked(lambda: compact_messages(messages, archive=Archive(env["HOME"])).cuts)()

    return {
        "load_transcript": _checked(lambda: load_transcript(given.log).messages),
        "compact": _checked(lambda: compact_messages(messages).replacements),
        "compact with an archive": archiving,
        "prune": _checked(lambda: prune_messages(messages, protect_last_turn=False).removed),
        "analyze": _checked(lambda: analyze_history(messages).decisions),
        "analyze with masked excerpts": _checked(lambda: analyze_history(messages).entries),
        "recall": _checked(lambda: Archive(state / "archive").recall(cut)),
    }


def _cli(given: Input, state: Path, cut: str) -> Runs:
    on_log = (
        "compact --out out.jsonl",
        "compact --dry-run",
        "compact --dry-run --json",
        "compact --dry-run --html page.html",
        "prune --no-protect-last-turn --out out.jsonl",
        "analyze",
        "analyze --json",
        "analyze --html page.html",
    )
    runs: Runs = {line: partial(command, *line.split(), given.log) for line in on_log}
    return runs | {"recall": partial(command, "recall", cut, "--archive", state / "archive")}


def _mcp(given: Input, state: Path, cut: str) -> Iterator[dict[str, Any]]:
    """Round trips over stdio to a running server, with the SDK's client."""
    entries = messages_to_entries(messages_in(given.request))[:_MOST_MCP_ENTRIES]
    listed = {"goal": "Make the tests pass.", "entries": list(map(entry_to_json, entries))}
    calls: dict[str, dict[str, Any]] = {
        "recall": {"id": cut},
        "compact_transcript": {"path": given.log.name},
        "analyze_transcript": {"path": given.log.name},
        "score_relevance": listed,
        "prune_history": listed,
    }
    with serving(state, given.log.parent, CTXJEV_STATE_DIR=str(state)) as server:
        server.reply("score_relevance", **listed)

        def run(tool: str) -> Sample:
            if tool == "compact_transcript":  # so that it pays for writing every cut
                shutil.rmtree(state / "archive")
            return Sample(_checked(lambda: server.reply(tool, **calls[tool]))().seconds)

        yield from rows("mcp", given.name, {tool: partial(run, tool) for tool in calls})


def _zipapp(given: Input, state: Path, cut: str, launcher: Path) -> Runs:
    session = {"session_id": "session", "trigger": "auto", "transcript_path": str(given.log)}

    def run(sign: bytes, *steps: tuple[str, dict[str, Any]], **variables: str) -> Sample:
        """`sign` is what the last answer holds if the verbs did their work."""
        with new_home() as env:
            done = [
                timed_process(["sh", launcher, verb], env | variables, json.dumps(event).encode())
                for verb, event in steps
            ]
        require(sign in done[-1][1], f"the zipapp's {steps[-1][0]} answered {done[-1][1][:200]!r}")
        seconds, cpu, peaks = zip(*(sample for sample, _ in done), strict=True)
        return Sample(sum(seconds), sum(cpu), max(peaks))

    messages = messages_in(given.request)
    for result in blocks_of(messages, "tool_result"):  # a row holds its result as one text
        result["content"] = text_of(result)
    compacting = compaction(messages, threshold=10_000_000)
    digest = (("before-summary", session), ("after-compaction", session))
    status = session | {"command_name": "ctxjev:status"}
    recalling = ("recall", session | {"id": cut})
    return {
        "compact": partial(run, b"[ctxjev", ("compact", compacting)),
        "digest, both hooks": partial(run, b"<ctxjev-excerpts>", *digest),
        "recall": partial(run, b'{"result"', recalling, CTXJEV_STATE_DIR=str(state)),
        "status": partial(run, b"Scorer:", ("command", status)),
    }
