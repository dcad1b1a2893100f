"""Folding: old words go to the archive in five stages, only as far as needed."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxjev_core import compact_messages
from ctxjev_core.archive import Archive, tool
from ctxjev_core.archive.scope import branches
from tests.compact.excerpts import quick_count
from tests.histories import (
    Reply,
    System,
    Tool,
    all_formats,
    anthropic,
    filler,
    lines,
    openai_chat,
    png,
    read,
    words_in,
)
from tests.histories.script import encoded
from tests.invariants import lost_by
from tests.request_rules import assert_valid
from tests.strategies import scripts, seeded

FIRST = "Port the parser to the new grammar."
RULE = "Never touch the migrations folder."
LATEST = "Now write the release notes for all of it."
STAGES = ("notice", "narration", "paste", "answer", "prompt")
TURNS = 16


def words(kind, turn, size):
    """Its middle is `middle-KIND-TURN.`, which an excerpt of its ends does not hold."""
    half = [f"Line {n} of this text says a little more." for n in range(size // 2)]
    return "\n".join([f"{kind}-{turn}.", *half, f"middle-{kind}-{turn}.", *half])


def conversation(thinking=None):
    """Every turn has words of each kind that folds."""
    yield from (FIRST, Reply("Shall do."), RULE, Reply("Understood."))
    for turn in range(TURNS):
        yield f"<local-command-stdout>{words('notice', turn, 20)}</local-command-stdout>"
        yield words("paste", turn, 160) if turn % 4 == 1 else words("prompt", turn, 14)
        view = read(f"src/part{turn}.py", lines(f"part{turn}", 400))
        yield Reply(words("narration", turn, 20), view, thinking=thinking)
        yield Reply(Tool("deploy", {"part": f"part{turn}"}, "Deployed."), thinking=thinking)
        yield Reply(words("answer", turn, 20), thinking=thinking)
    yield from (LATEST, Reply(read("NEWS.md", "News."), thinking=thinking))


def folded(messages, target, **options):
    return compact_messages(
        messages, target_tokens=target, fold=True, count_tokens=quick_count, **options
    )


def turns_left(messages):
    """By kind, the turns whose text is still whole."""
    text = json.dumps(messages)
    return {kind: [int(n) for n in re.findall(rf"middle-{kind}-(\d+)\.", text)] for kind in STAGES}


def test_the_stages_come_in_order_and_each_takes_the_oldest_first():
    messages = anthropic(conversation())
    everything, reached = turns_left(messages), []

    for target in (75_000, 66_000, 58_000, 50_000, 44_000, 36_000, 28_000, 20_000, 12_000, 6_000):
        left = turns_left(folded(messages, target).messages)

        begun = [kind for kind in STAGES if left[kind] != everything[kind]]
        assert begun == list(STAGES[: len(begun)]), target
        for kind in STAGES:
            assert left[kind] == everything[kind][len(everything[kind]) - len(left[kind]) :]
        for kind in begun[:-1]:
            assert all(turn >= TURNS - 3 for turn in left[kind]), (target, kind)
        reached.append(len(begun))

    assert reached == sorted(reached)
    assert set(reached) == {0, 1, 2, 3, 4, 5}


def test_of_a_hosts_text_only_what_is_repeated_or_spent_goes():
    def turn(name):
        plan = Tool(
            "ExitPlanMode", {"plan": lines(f"{name}plan", 20)}, "User has approved your plan."
        )
        yield f"<environment_context>{lines(f'{name}place', 20)}</environment_context>"
        yield f"This is the {name} request, and it is a new one altogether."
        yield f"Base directory for this skill: /skills\n{lines(f'{name}skill', 40)}"
        yield from (Reply(plan), *filler(8, name), Reply("Done."))

    messages = anthropic([FIRST, Reply("Shall do."), *turn("old"), *turn("new")])

    left = json.dumps(folded(messages, 4000, scorer="recency").messages)

    for kind in ("place", "skill", "plan"):
        assert f"new{kind}_item_19" in left
        assert f"old{kind}_item_19" not in left


def test_no_word_folds_while_cutting_results_would_leave_them_enough():
    messages = anthropic(["Go.", Reply(lines("said", 9)), "On.", *filler(40), Reply("Done.")])

    assert words_in(folded(messages, 6000).messages) == words_in(messages)


@all_formats
@pytest.mark.parametrize("thinking", ["keep", "strip"])
def test_what_has_to_stay_stays_and_the_rest_can_be_found(render, thinking, tmp_path):
    system = [System("Be brief.")] if render is openai_chat else []
    original = messages = render([*system, *conversation("Let me think.")])
    archive = Archive(tmp_path)

    for target in (30_000, 12_000, 5_000):
        result = folded(messages, target, thinking=thinking, archive=archive)
        messages = result.messages

        assert not result.over_budget
        bound = thinking == "strip"
        assert not list(lost_by(original, messages, archive.recall, bound_thinking=bound))
    listed = (row for _, _, rows in branches(archive, tool.scope_of(messages)) for row in rows)
    assert {key for row in listed for _, key in row.named} == {f.name[:19] for f in archive.files()}
    said = [text.partition("\n\n[ctxjev")[0] for _, text in words_in(messages)]
    assert {FIRST, RULE, LATEST, *(each.text for each in system)} <= set(said)
    assert turns_left(messages)["answer"][-2:] == [TURNS - 2, TURNS - 1]
    assert "middle-answer-2." in tool.answer(
        archive, tool.scope_of(messages), {"query": "answer-2"}
    )


@all_formats
@seeded(8)
@given(
    scripts(),
    st.lists(st.sampled_from([0, 0.2, 0.5, 0.8]), min_size=1, max_size=3),
    st.sampled_from(["keep", "strip"]),
    st.sampled_from([0, 1, 2]),
)
def test_any_history_folds_validly_and_loses_nothing(render, script, keeps, thinking, keep_rounds):
    original = messages = render([turn for turn in script if not isinstance(turn, System)])
    cuts = {}
    for keep in keeps:
        result = compact_messages(
            messages, keep=keep, fold=True, thinking=thinking, keep_rounds=keep_rounds
        )
        messages, cuts = result.messages, cuts | {k: c.content for k, c in result.cuts.items()}

        bound = thinking == "strip"
        assert not list(lost_by(original, messages, cuts.__getitem__, bound_thinking=bound))


def test_two_thirds_of_the_target_go_to_results():
    result = folded(anthropic(conversation()), 15_000)

    results = sum(each.tokens_after for each in result.decisions if each.role == "tool")
    assert results > 0.62 * 15_000


@all_formats
def test_a_request_that_was_answered_never_looks_undone(render):
    script = [FIRST]
    for turn in range(30):
        script += [*filler(turn % 2, f"f{turn}"), Reply(lines(f"answer{turn}", 20)), f"Do {turn}."]
    messages = render([*script, *filler(1)])

    for target in (5000, 3000):
        messages = folded(messages, target).messages

        # Of a run of requests, the last one's note speaks for all.
        text = json.dumps(messages)
        closing = max(text.rfind("answered up to here"), text.rfind("answer29_"))
        assert text.index("Do 28.") < closing < text.index("Do 29.")
        newest_gone = max(n for n in range(30) if f"answer{n}_" not in text)
        asked = text.index(f"Do {newest_gone - 1}.")
        assert "answered up to here" in text[asked : text.index(f"Do {newest_gone}.")]


def test_no_tool_output_moves_into_the_users_role():
    result = folded(anthropic(conversation()), 4000)

    assert not re.search("part\\d+_item|Deployed", str(words_in(result.messages)))


def test_a_paste_keeps_what_the_user_wrote_around_it_and_its_errors():
    log = [f"10:00:{n % 60:02} INFO served request {n}" for n in range(900)]
    log[500] = "10:00:20 FATAL out of memory"
    paste = "\n".join(["Why does it crash?", *log, "Do not restart it."])
    later = [turn for n in range(4) for turn in (*filler(3, f"f{n}"), Reply("Done."), "Go on.")]
    messages = anthropic([FIRST, Reply("Ready."), paste, *later])

    result = folded(messages, 6000)

    (excerpt,) = (text for _, text in words_in(result.messages) if "Why does" in text)
    assert len(excerpt) < len(paste) / 10
    assert log[500] in excerpt
    assert "Do not restart it.\n\n[ctxjev: shortened; cut text " in excerpt
    assert result.recall(re.search(r"cut text (c\d+)", excerpt)[1]) == paste


def test_a_latest_paste_is_shortened_only_where_it_alone_is_too_much():
    messages = anthropic([FIRST, *filler(9), Reply("Ready."), words("paste", 0, 600)])

    assert folded(messages, 7000).messages[-1] == messages[-1]
    assert not folded(messages, 3000).over_budget


def screenshots(count):
    messages = [{"role": "user", "content": "Book the flight."}]
    for number in range(count):
        source = {"type": "base64", "media_type": "image/png", "data": encoded(png(900 + number))}
        caption = [{"type": "text", "text": f"Screen {number}."}] * (number % 2)
        messages.append({"role": "assistant", "content": f"Clicking {number}."})
        messages.append(
            {"role": "user", "content": [*caption, {"type": "image", "source": source}]}
        )
    return messages


def test_old_pictures_go_to_the_archive_and_each_has_its_decision():
    messages = screenshots(20)

    result = folded(messages, 4000)

    assert_valid(result.messages)
    assert not result.over_budget
    assert result.messages[-1] == messages[-1]
    gone = [each for each in result.decisions if each.reason == "an old image"]
    assert len(gone) == 20 - json.dumps(result.messages).count("base64") > 10
    assert [result.recall(each.cut_ids[0]) for each in gone] == [
        png(900 + n) for n in range(len(gone))
    ]
    assert all(
        result.passages()[each.entry_id][0] == ("image", "cut", "image/png") for each in gone
    )
    assert not list(lost_by(messages, result.messages, result.recall))


def test_decisions_and_passages_say_what_became_of_each_text():
    messages = anthropic(conversation())
    result = folded(messages, 9000)
    passages, sent = result.passages(), "\0".join(text for _, text in words_in(result.messages))

    texts = [each for each in result.decisions if each.role != "tool"]
    for decision, (_, text) in zip(texts, words_in(messages), strict=True):
        own = passages[decision.entry_id]
        assert "".join(passage.text for passage in own if passage.fate != "added") == text
        assert all(passage.text.strip() in sent for passage in own if passage.fate != "cut")
        assert (text in sent) == all(passage.fate != "cut" for passage in own)
        assert (decision.action == "drop") == all(passage.fate == "cut" for passage in own)
        assert text in sent or any(text in result.recall(key) for key in decision.cut_ids)


def test_an_agent_that_writes_its_calls_as_text_folds_too():
    messages = [{"role": "system", "content": "Act."}, {"role": "user", "content": FIRST}]
    for n in range(60):
        command = f"./deploy part{n}" if n % 9 == 0 else f"cat part{n}.py"
        action = f"THOUGHT: {lines(f'idea{n}', 9)}\n\n```mswea_bash_command\n{command}\n```"
        output = f"<returncode>0</returncode>\n<output>\n{lines(f'out{n}', 30)}</output>"
        messages += [{"role": "assistant", "content": action}, {"role": "user", "content": output}]
    original, cuts = messages, {}

    for target in (9000, 4000):
        result = folded(messages, target)
        messages, cuts = result.messages, cuts | result.cuts

        assert not result.over_budget
        assert [each["role"] for each in messages[2:]] == ["assistant", "user"] * (
            len(messages) // 2 - 1
        )
        assert all(each in original for each in messages if each["role"] == "assistant")
        assert all(f"./deploy part{n}" in str(messages) for n in range(0, 60, 9))
    found = "\0".join([*(cut.content for cut in cuts.values()), *(m["content"] for m in messages)])
    assert all(each["content"] in found for each in original)


def test_nothing_folds_where_no_note_could_lead_to_it():
    messages = anthropic([FIRST, Reply(lines("one")), Reply(lines("two")), *filler(1)] * 3)
    prompts = [each.entry_id for each in folded(messages, 0).decisions if each.role == "user"]

    assert folded(messages, 0, pin=[*prompts, "Read"]).messages == messages


def test_a_pinned_text_never_folds():
    messages = anthropic(conversation())
    notice = next(each for each in folded(messages, 5000).decisions if "host" in each.reason)

    assert turns_left(folded(messages, 5000, pin=[notice.entry_id]).messages)["notice"][0] == 0


def test_a_plan_never_outlasts_the_one_that_replaced_it():
    def turn(name, size):
        plan = Tool("ExitPlanMode", {"plan": lines(name, size)}, "User has approved your plan.")
        return [f"Make the {name} plan for this piece of work.", Reply(plan), *filler(3, name)]

    later = ((f"Go on {n}.", *filler(3, f"step{n}"), Reply(lines("said", 8))) for n in range(5))
    script = [*turn("old", 12), *turn("new", 120), *(step for each in later for step in each)]

    left = [json.dumps(folded(anthropic(script), t).messages) for t in range(500, 9000, 500)]

    plans = {tuple(f'"plan": "{name}_item' in text for name in ("old", "new")) for text in left}
    assert (True, False) not in plans
    assert {(False, False), (True, True)} <= plans


def test_a_pinned_copy_of_an_instruction_stays():
    rule = {"role": "developer", "content": lines("rule", 20)}
    first, second = (openai_chat([f"Do part {n}.", *filler(8, f"part{n}")]) for n in (1, 2))
    messages = [*first, rule, *second, rule, {"role": "user", "content": "Go on."}]

    assert folded(messages, 1000).messages.count(rule) == 1
    assert folded(messages, 1000, pin=f"msg:{len(first)}").messages.count(rule) == 2


def test_a_short_prompt_does_not_fold_for_the_size_of_its_trace():
    deeds = [Tool("deploy", {"part": f"region-{n}-of-the-fleet"}, "Done.") for n in range(60)]
    asked = [FIRST, Reply("Shall do."), "And ship it.", Reply(*deeds), Reply("Shipped.")]
    messages = anthropic([*asked, *list(conversation())[2:]])

    for target in (9000, 8000, 7000):
        messages = folded([*messages, *anthropic(conversation())[4:]], target).messages

    assert "And ship it." in json.dumps(messages)


def test_what_is_opaque_takes_no_room_from_the_passages():
    def passages(*attached):
        rest = anthropic(conversation())[1:]
        opening = {"role": "user", "content": [{"type": "text", "text": FIRST}, *attached]}
        result = compact_messages([opening, *rest], fold=True, count_tokens=quick_count)
        return sum(each.tokens_after for each in result.decisions if each.role == "tool")

    assert passages({"type": "attachment", "shown": lines("notes", 1500)}) > passages() * 0.9
