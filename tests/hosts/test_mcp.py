"""Both clients call `ctxjev-mcp`."""

import json
import re

from tests.hosts.anthropic_server import call, result_of
from tests.hosts.codex_scenes import COMPACTING, ask_codex, fill_until_compacted, look
from tests.hosts.scenes import explore, output_id

HISTORY = {
    "goal": "Fix the duplicate payout",
    "entries": [
        {"id": "fonts", "role": "tool", "content": "3 fonts installed", "timestamp": 1},
        {"id": "payout", "role": "tool", "content": "duplicate payout on retry", "timestamp": 2},
    ],
}


def json_in(text):
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def actions(text):
    return {row["entryId"]: row["action"] for row in json_in(text)["decisions"]}


def test_claude_code_calls_every_tool(plain_claude):
    claude = plain_claude
    claude.run("mcp", "add", "ctxjev", "--", "ctxjev-mcp")
    with claude.session() as worked:
        calls = explore(claude, worked)
    original, path = claude.api.turns[-1], str(claude.transcript(worked))

    with claude.session("--allowedTools=mcp__ctxjev") as session:

        def ask(tool, **arguments):
            asked = call(f"mcp__ctxjev__{tool}", **arguments)
            session.say("Ask.", [call("ToolSearch", query=f"select:{asked['name']}")], [asked])
            return result_of(claude.api.turns[-1], asked)

        assert len(json_in(ask("score_relevance", **HISTORY))["scored"]) == 2
        assert actions(ask("prune_history", **HISTORY)) == {"fonts": "drop", "payout": "keep"}
        assert json_in(ask("analyze_transcript", path=path))["format"] == "Claude Code"
        with claude.session(
            "--resume", json_in(ask("compact_transcript", path=path))["out"]
        ) as new:
            compacted = new.next_request()
        cut = next(each for each in calls if output_id(compacted, each))
        recalled = json_in(ask("recall", id=output_id(compacted, cut)))["text"]

    assert recalled == result_of(original, cut)


def test_codex_calls_the_server_that_the_plugin_registers(codex):
    assert actions(ask_codex(codex, "prune_history", **HISTORY)) == {
        "fonts": "drop",
        "payout": "keep",
    }
    assert json_in(ask_codex(codex, "analyze_transcript"))["format"] == "Codex"


def test_codex_passes_the_key_and_the_limits_to_the_server(codex, jev):
    codex.env |= {"TYPESAFE_API_KEY": "k3y", "TYPESAFE_BASE_URL": jev.url}
    codex.env["CTXJEV_JEV_MAX_QUESTIONS"] = "2"
    entries = [*HISTORY["entries"], {**HISTORY["entries"][0], "id": "third"}]
    answer = ask_codex(
        codex, "score_relevance", goal=HISTORY["goal"], entries=entries, scorer="jev"
    )

    assert [row["relevance"] for row in json_in(answer)["scored"]] == [0.9] * 3
    assert [request.headers["authorization"] for request in jev.requests] == ["Bearer k3y"] * 2


def test_codex_searches_what_its_own_summaries_replaced(codex):
    def summarized(finding, *options):
        replies = look(codex, finding), fill_until_compacted(codex)
        shown = codex.say("Look.", *replies, options=[*COMPACTING, *options])
        return re.search(r"session id: (\S+)", shown)[1]

    thread = summarized("failed txn_1111")
    summarized("failed txn_2222", "resume", thread)
    summarized("failed txn_3333")

    found = ask_codex(codex, "recall", "resume", thread, query="failed txn_")
    assert re.findall(r"txn_\d+", found) == ["txn_2222", "txn_1111"]
