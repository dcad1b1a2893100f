"""Compaction after compaction in the real Claude Code, with old conversation folding."""

import base64
import json
import re
from itertools import pairwise

import pytest

from ctxjev_core.archive import cut_ids_in, tool
from tests.hosts.anthropic_server import blocks, call, history_size, result_of, thinking
from tests.hosts.scenes import (
    RECALL,
    RULE,
    SMALL_WINDOW,
    assert_paired,
    explore,
    one_by_one,
    reads,
    recall,
)
from tests.plugin.sources import WORDS, png, server_log

SKILL = "---\ndescription: Review\n---\n" + "Check every branch of the REVIEW SKILL.\n" * 150


def prose(topic, sentences):
    said = (f"The {WORDS[n % 12]} of {topic} is sound in case {n}." for n in range(sentences))
    return " ".join(said)


def task(claude, number):
    """A turn's replies: thinking, narration, parallel reads, an edit, a command and an answer."""
    one, two, *others = reads(claude, range(10 * number, 10 * number + 8), functions=50)
    old = f"Module {10 * number} of the billing"
    edit = call("Edit", **one["input"], old_string=old, new_string=f"{old} and refund")
    check = call("Bash", command=f"grep -n 'def refund' {one['input']['file_path']}")
    rounds = [[one, two], others[:2], [edit], others[2:4], [check], others[4:]]
    if number % 4 == 1:
        rounds[0].append(call("Skill", skill="review"))
    narrated = ([thinking(prose("it", 8)), prose(f"step {n}", 2), *r] for n, r in enumerate(rounds))
    return [*narrated, [prose(f"task {number}", 15)]]


def older_results(request):
    """The texts of the tool results before the latest three rounds."""
    responses = [m["content"] for m in request.body["messages"] if m["role"] == "assistant"]
    calls = (block for content in responses[:-3] for block in content if "input" in block)
    return [result_of(request, each) for each in calls]


def passages(request):
    lines = (line for text in older_results(request) for line in text.splitlines())
    return sum(len(line) for line in lines if not line.startswith(("[ctxjev", "[…")))


def first_after_each_compaction(claude):
    turns = pairwise(claude.api.turns)
    return [new for old, new in turns if history_size(new) < 0.9 * history_size(old)]


def assert_every_note_is_known_for_ours(request):
    """An id is tied to the words or the call that it is on, so the host must alter neither."""
    messages = [m for m in request.body["messages"] if m["role"] != "system"]
    noted = cut_ids_in("\n".join(re.findall(r"\[ctxjev: .*?\]", json.dumps(messages))))
    assert noted
    assert noted <= cut_ids_in("\n".join(tool.scope_of(messages)))


def test_the_twentieth_automatic_compaction_is_as_good_as_the_second(claude):
    claude.env |= SMALL_WINDOW
    claude.write(".claude/skills/review/SKILL.md", SKILL)
    with claude.session() as session:
        session.say(RULE, *task(claude, 0))
        number = 0
        while len(session.compactions) < 20:
            number += 1
            paste = f"\n{server_log(900)}\nWhat went wrong?" if number == 9 else ""
            session.say(
                f"  Do task {number}. It is the next in the billing plan.{paste}\n",
                *task(claude, number),
            )
        after = first_after_each_compaction(claude)
        found = [recall(session, query=q) for q in ("request 48151 ", "task 1 is sound in case 9")]
        status = session.say("/ctxjev:status")
    with claude.session("--resume", session.id) as resumed:
        last = resumed.next_request()

    assert not claude.api.summaries
    assert len(after) == len(session.compactions) == len(session.notices)
    assert passages(after[19]) >= 0.8 * passages(after[1]) > 15_000
    assert prose("task 0", 15) in after[0]
    assert all(RULE in request for request in after)
    assert all(f"Do task {n}." in last for n in range(1, number + 1))
    assert last.count("REVIEW SKILL") <= 2 * 150
    assert "request 48151 " not in after[-1]
    assert "request 48151 took" in found[0]
    assert "task 1 is sound in case 9" in found[1]
    assert f"This session: {len(after)} compactions" in status
    for request, line in zip(after, session.notices, strict=True):
        results = [result_of(request, each) for each in blocks(request, "tool_use")]
        cut = [text for text in results if re.match(r"\[ctxjev: [^]]*recall full", text)]
        bare = sum(not re.sub(r"\[ctxjev: .*", "", text).strip() for text in cut)
        assert f"{len(results) - len(cut)} whole, {len(cut) - bare} in part, {bare} only" in line
    for request in (*after, last):
        assert_paired(request)
        assert_every_note_is_known_for_ours(request)


def test_passages_add_up_over_manual_compactions_and_one_with_nothing_new_does_nothing(claude):
    sizes = []
    with claude.session() as session:
        for start in (0, 12, 24):
            narrated = (["Next.", each] for each in reads(claude, range(start, start + 12)))
            session.say(RULE, *narrated)
            session.say("/compact")
            assert "too little that is new" in session.say("/compact")
            sizes.append(passages(session.next_request()))

    assert not claude.api.summaries
    assert len(session.compactions) == 3
    assert all(later > 1.2 * earlier for earlier, later in pairwise(sizes))


@pytest.mark.parametrize("model", ["claude-opus-5-6", "claude-sonnet-4-5"])
def test_old_words_and_pictures_fold_and_what_was_hidden_beside_them_is_not_lost(claude, model):
    claude.env |= {"CTXJEV_KEEP_ROUNDS": "1"}
    claude.write("vendor/CLAUDE.md", "NESTED RULES")
    claude.write("plan.txt", "A MENTIONED FILE")
    data = base64.b64encode(png(900)).decode()
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    nested = call("Read", file_path=claude.write("vendor/lib.py", server_log(100)))
    with claude.session("--model", model) as session:

        def interrupted(_):
            session.type("Never push to main.")
            return [call("Bash", command="sleep 0.5; seq 1500")]

        session.say(RULE, [thinking("Hm."), "Reading.", nested], interrupted)
        session.say([{"type": "text", "text": "See the screenshot."}, image], ["Seen."])
        session.say(f"With @plan.txt, explain:\n{server_log(1500)}\nThanks.")
        for number in range(7):
            session.say(f"Task {number}.", [prose(f"task {number}", 150)])
        explore(claude, session, range(6), "Look around.")
    claude.env |= SMALL_WINDOW
    with claude.session("--model", model, "--resume", session.id) as session:
        session.say("/compact")
        live = session.next_request()
        found = recall(session, query="A MENTIONED FILE")
    with claude.session("--model", model, "--resume", session.id) as session:
        resumed = session.next_request()

    assert not claude.api.summaries
    assert "A MENTIONED FILE" in found
    for request in (live, resumed):
        staying = [RULE, "NESTED RULES", "Never push to main.", "See the screenshot."]
        assert [request.count(text) for text in [*staying, "Primary working directory"]] == [1] * 5
        assert not blocks(request, "image")
        assert "request 48151 " not in request
        assert prose("task 0", 1) not in request
        assert_paired(request)
    assert_every_note_is_known_for_ours(live)


def test_a_paste_in_the_first_prompt_folds_and_the_project_is_still_described(claude):
    claude.write("CLAUDE.md", "PROJECT RULES")
    with claude.session() as session:
        session.say(f"{RULE}\n{server_log(2000)}")
        for number in range(4):
            explore(claude, session, [number], f"Look at part {number}.")
    claude.env |= SMALL_WINDOW
    with claude.session("--resume", session.id) as session:
        session.say("/compact")
        after = session.next_request()

    assert not claude.api.summaries
    assert RULE in after
    assert after.count(" took ") < 500
    assert "PROJECT RULES" in after
    assert after.count("Primary working directory") == 1
    assert_every_note_is_known_for_ours(after)


def test_a_hook_that_adds_to_every_result_leaves_them_open_to_cutting(claude):
    added = {"hookEventName": "PostToolUse", "additionalContext": "HOOK CONTEXT"}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': added})}'"}
    settings = json.dumps({"hooks": {"PostToolUse": [{"hooks": [hook]}]}})
    with claude.session("--settings", settings) as session:
        for start in (0, 16):
            explore(claude, session, range(start, start + 16))
            before = claude.api.turns[-1]
            session.say("/compact")
            after = session.next_request()

            assert history_size(after) < 0.6 * history_size(before)
            assert after.count("HOOK CONTEXT") == start + 16
    assert not claude.api.summaries


@pytest.mark.parametrize("mode", ["replace", "digest"])
def test_a_subagent_without_the_tool_is_not_told_to_recall_and_keeps_every_word(claude, mode):
    claude.env |= SMALL_WINDOW | {"CTXJEV_MODE": mode}
    claude.write(".claude/agents/reader.md", "---\nname: reader\ndescription: x\ntools: Read\n---")
    task = {"description": "Survey", "prompt": "Survey.", "run_in_background": False}
    said = [prose(f"file {n}", 25) for n in range(36)]
    rounds = zip(said, one_by_one(reads(claude, range(36))), strict=True)
    script = ([text, *calls] for text, calls in rounds)
    with claude.session() as session:
        session.say(
            RULE, [call("Agent", subagent_type="reader", **task)], *script, ["Ok."], ["Ok."]
        )
    subagent = claude.api.turns[-2]

    assert RECALL not in subagent
    assert "cut output c" in subagent
    assert not re.search(r"recall (full|list|tool)", json.dumps(subagent.body["messages"]))
    assert not any("recall" in line for line in session.notices)
    assert len(session.notices) > 1
    assert mode == "digest" or all(text in subagent for text in said)
