"""The recall tool searches what its own conversation lost. tests/hosts has the real client."""

import json

import pytest
from click.testing import CliRunner

from ctxjev_cli.main import cli
from ctxjev_core.archive import Archive, tool
from scripts import build_zipapp
from tests.histories import Reply, Tool, bash, claude_code_log, edit, jsonl, lines, png, write
from tests.plugin.events import GOAL, assistant, compaction, exchange, reading, user

WORK = [
    "Never touch migrations/.",
    Reply("The ledger is the cause.", bash("make", "error E4815", failed=True)),
    Reply(write("a.py", lines("written")), edit("a.py", "limit=7)", "limit=8)")),
    Reply(Tool("post", {"list": lines("posted"), "a b": lines("spaced")}, "", image=png())),
    Reply(lines("said")),
]


@pytest.fixture
def summarize(engine, home):
    """Runs the hooks around a summary of a script, and gives the text that follows it."""

    def run(script):
        (path := home / "log.jsonl").write_bytes(jsonl(claude_code_log(script)))
        event = {"transcript_path": str(path), "trigger": "auto"}
        engine("before-summary", event)
        return engine("after-compaction", event)["hookSpecificOutput"]["additionalContext"]

    return run


@pytest.fixture
def search(engine):
    return lambda query, **fields: engine("recall", {"query": query, **fields}).get("result")


def test_the_mods_definition_is_the_cores():
    written = (build_zipapp.ROOT / "plugins/claude-code/hooks/recall-tool.js").read_text()

    assert json.loads(written.partition(" = ")[2]) == {
        "description": tool.DESCRIPTION,
        "inputSchema": tool.schema(),
    }


def test_each_conversation_has_its_own_losses(engine, search):
    engine("compact", compaction([user(GOAL), *reading(range(20))]))
    engine("compact", compaction([user(GOAL), *reading(range(20, 40))], agent_id="helper"))

    assert "read_1.py" in search(" 1-30 is over")
    assert "read_21.py" not in search("21-30 is over")
    assert "read_21.py" in search("21-30 is over", agent_id="helper")
    assert engine("recall", {"query": "1-30", "session_id": "other"}) == {"needs": "api"}


@pytest.mark.parametrize(
    "text",
    ["migrations/", "is the cause", "E4815", "limit=8)"]
    + [f"{topic}_item_30 = " for topic in ("written", "posted", "spaced", "said")],
)
def test_all_that_a_summary_replaced_is_found_after_the_next_summary(summarize, search, text):
    summarize(WORK)
    summarize(["A summary.", Reply(bash("ls", "a.py"))])

    assert text in search(text)


def test_a_fork_inherits_by_the_digest_which_no_tool_or_model_can_stand_in_for(summarize, search):
    digest = summarize(WORK)
    copies = [user("Go."), *exchange("cat", digest), assistant(digest)]

    assert "E4815" in search("E4815", session_id="fork", api=[user("A summary.", digest)])
    assert "E4815" not in search("E4815", session_id="other", api=copies)


def test_search_is_offered_only_where_the_mod_has_given_the_tool(summarize, engine):
    assert "recall" not in summarize(WORK)

    engine("compact", compaction([user(GOAL)]))
    assert "recall tool a query" in summarize(WORK)


def test_the_digest_comes_though_the_history_cannot_be_archived(summarize, status, home):
    (home / ".claude/ctxjev").mkdir(parents=True)
    (home / ".claude/ctxjev/cuts").touch()

    assert "[ctxjev: before" not in summarize(WORK)
    assert "cannot be searched" in status()


@pytest.mark.parametrize("setting", ["default", "option", "variable"])
def test_the_default_archive_finds_the_plugins_cuts(engine, home, monkeypatch, setting):
    options = {"state_dir": "my state"} if setting == "option" else {}
    (home / ".claude").mkdir()
    settings = {"pluginConfigs": {"ctxjev@ctxjev-plugins": {"options": options}}}
    (home / ".claude/settings.json").write_text(json.dumps(settings))
    if setting == "variable":
        monkeypatch.setenv("CTXJEV_STATE_DIR", str(home / "shared"))
    engine("compact", compaction([user(GOAL), *reading(range(20))], options=options))

    path = next(home.glob("**/cuts/c*.txt"))
    assert Archive().recall(path.stem) == path.read_text()
    assert Archive().path(path.stem) == path


def test_a_copy_of_a_session_does_not_depend_on_the_plugins_cuts(summarize, home):
    later = ["A summary.\n" + summarize(WORK), *(Reply(bash("cat", lines(n))) for n in range(9))]
    (home / "log.jsonl").write_bytes(jsonl(claude_code_log(later)))
    place, out = ["--archive", str(home / "own")], str(home / "copy.jsonl")
    CliRunner().invoke(cli, ["compact", str(home / "log.jsonl"), "--out", out, *place])
    Archive(home / ".claude/ctxjev/cuts").delete()

    assert "error E4815" in CliRunner().invoke(cli, ["search", "E4815", out, *place]).stdout
