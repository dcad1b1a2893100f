import json
import subprocess

import pytest

from tests.mcp_server.client import COMMAND, environment

GOAL = "double charge"
ENTRIES = [
    {"id": "a", "role": "user", "content": "a double charge", "timestamp": 0, "sourceTokens": 5},
    {"id": "b", "role": "tool", "content": "fonts", "timestamp": 1, "sourceTokens": 70, "x": 1},
    {"id": "c", "role": "tool", "content": "charge()", "timestamp": 4, "sourceTokens": 9},
]
NO_USAGE = {"inputTokens": 0, "outputTokens": 0}


def with_entry(**fields):
    return {"entries": [{**ENTRIES[0], **fields}]}


def test_every_tool_has_schemas_and_says_what_it_does_to_the_world(server):
    tools = server.tools()

    assert {name: tool.annotations.read_only_hint for name, tool in tools.items()} == {
        "score_relevance": True,
        "prune_history": True,
        "analyze_transcript": True,
        "compact_transcript": False,
        "recall": True,
    }
    for tool in tools.values():
        assert tool.input_schema["additionalProperties"] is False
        assert tool.output_schema["required"]
        assert tool.annotations.destructive_hint is tool.annotations.open_world_hint is False


def test_score_relevance_ranks_by_keywords_unless_told_otherwise(server):
    reply = server.reply("score_relevance", goal=GOAL, entries=ENTRIES, recencyWeight=0.5)

    assert reply == {
        "scored": [
            {"entryId": "a", "relevance": 1, "recency": 0, "combinedScore": 0.5},
            {"entryId": "b", "relevance": 0, "recency": 0.25, "combinedScore": 0.125},
            {"entryId": "c", "relevance": 0.5, "recency": 1, "combinedScore": 0.75},
        ],
        "usage": NO_USAGE,
    }
    by_position = server.reply("score_relevance", goal=GOAL, entries=ENTRIES, scorer="recency")
    assert [row["relevance"] for row in by_position["scored"]] == [0, 0.5, 1]


def test_prune_history_gives_verdicts_and_savings_and_protects_nothing(server):
    reply = server.reply("prune_history", goal=GOAL, entries=ENTRIES)

    assert [row["action"] for row in reply["decisions"]] == ["keep", "drop", "summarize"]
    assert reply["savings"] == {
        "totalEntries": 3,
        "keptEntries": 1,
        "droppedEntries": 1,
        "summarizedEntries": 1,
        "totalTokens": 84,
        "droppedTokens": 70,
        "summarizableTokens": 9,
    }
    strict = server.reply(
        "prune_history", goal=GOAL, entries=ENTRIES, dropBelow=1, summarizeBelow=1
    )
    assert strict["savings"]["droppedEntries"] == 3


def test_a_tie_is_marked(server):
    assert server.reply("score_relevance", goal="zebra", entries=ENTRIES)["scored"][0]["tied"]


def test_a_call_at_every_limit_is_served(server):
    entry = {"role": "tool", "toolName": "t" * 256, "content": "word " * 800}
    entries = [{**entry, "id": str(n).zfill(256), "timestamp": n} for n in range(500)]

    assert len(server.reply("prune_history", goal="g" * 2000, entries=entries)["decisions"]) == 500


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"drop_below": 0.5}, "drop_below"),
        ({"dropBelow": 1.5}, "dropBelow"),
        ({"dropBelow": "0.5"}, "dropBelow"),
        ({"dropBelow": 0.7}, "may not exceed"),
        ({"scorer": "best"}, "scorer"),
        ({"scorer": "jev"}, "TYPESAFE_API_KEY"),
        ({"goal": ""}, "goal"),
        ({"goal": "g" * 2001}, "goal"),
        ({"entries": "all"}, "entries"),
        ({"entries": ENTRIES * 2}, "used twice"),
        ({"entries": ENTRIES * 167}, "at most 500"),
        (with_entry(id=""), "entries.0.id"),
        (with_entry(id="i" * 257), "entries.0.id"),
        (with_entry(role="system"), "entries.0.role"),
        (with_entry(toolName="t" * 257), "entries.0.toolName"),
        (with_entry(content="c" * 4001), "entries.0.content"),
        (with_entry(timestamp=None), "entries.0.timestamp"),
        (with_entry(sourceTokens=-1), "entries.0.sourceTokens"),
    ],
)
def test_a_bad_call_is_named_and_the_next_is_served(server, arguments, cause):
    good = {"goal": GOAL, "entries": ENTRIES}

    assert cause in server.error("prune_history", **{**good, **arguments})
    assert server.reply("prune_history", **good)["usage"] == NO_USAGE


def test_missing_arguments_are_errors(server):
    assert "goal: Field required" in server.error("score_relevance")


def test_broken_lines_on_the_wire_do_not_stop_the_server(home):
    def line(number, method, **params):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        return json.dumps(message).encode()

    def scoring(number, goal):
        arguments = {"goal": goal, "entries": ENTRIES}
        return line(number, "tools/call", name="score_relevance", arguments=arguments)

    client = {"name": "test", "version": "1"}
    lines = [
        line(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client),
        b'{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        b"not json",
        b"\xff\xfe",
        scoring(2, "half a pair \ud83d"),
        scoring(3, GOAL),
    ]
    pipe, replies = subprocess.PIPE, {}
    with subprocess.Popen([COMMAND], stdin=pipe, stdout=pipe, env=environment(home)) as process:
        process.stdin.write(b"\n".join(lines) + b"\n")
        process.stdin.flush()
        while not {2, 3} <= replies.keys():
            reply = json.loads(process.stdout.readline())
            replies[reply.get("id")] = reply

    assert replies[3]["result"]["structuredContent"]["usage"] == NO_USAGE
    assert process.returncode == 0
