import base64
import json

import pytest

from ctxjev_core import Compactor, compact_messages
from ctxjev_core._history.steps import Rewrite
from tests.formats import edits
from tests.formats.edits import NOTE, remove_all, shorten_calls, written
from tests.histories import (
    Reply,
    Tool,
    filler,
    lines,
    openai_chat,
    openai_responses,
    png,
    read,
    session,
    words_in,
)
from tests.invariants import checked

SCREENSHOT = f"data:image/png;base64,{base64.b64encode(png()).decode()}"
EXIT = {"outcome": {"type": "exit", "exit_code": 2}}
PATCH = {"type": "update_file", "path": "a.py", "diff": "-a\n+b"}
# The call, its output, and the name, arguments, output and failure that they are read as.
BUILT_IN = {
    "shell": (
        {"call_id": "c", "action": {"commands": ["make", "ls"]}},
        {"call_id": "c", "output": [{"stdout": "out", "stderr": "err", **EXIT}] * 2},
        ("shell", {"command": "make\nls"}, "out\nerr\nout\nerr", True),
    ),
    "local_shell": (
        {"call_id": "c", "action": {"type": "exec", "command": ["cat", "a"], "env": {}}},
        {"id": "c", "output": "text"},
        ("shell", {"command": ["cat", "a"]}, "text", None),
    ),
    "apply_patch": (
        {"call_id": "c", "operation": PATCH},
        {"call_id": "c", "status": "failed", "output": "No match"},
        (
            "apply_patch",
            {"operation": "update_file", "path": "a.py", "diff": "-a\n+b"},
            "No match",
            True,
        ),
    ),
    "computer": (
        {"call_id": "c", "action": {"type": "click", "x": 1, "y": 2}},
        {"call_id": "c", "output": {"type": "computer_screenshot", "image_url": SCREENSHOT}},
        ("computer", {"type": "click", "x": 1, "y": 2}, "", None),
    ),
}


def with_built_in(kind):
    call, output, _ = BUILT_IN[kind]
    reasoning = {"type": "reasoning", "id": "rs_c", "summary": [], "encrypted_content": "sealed"}
    items = openai_responses(session())
    pair = [
        {"type": f"{kind}_call", "id": "own", **call},
        {"type": f"{kind}_call_output", **output},
    ]
    return [*items[:3], reasoning, *pair, *items[3:]]


@pytest.mark.parametrize("model", ["gpt-5.5", "gpt-6.2"])
@pytest.mark.parametrize("kind", BUILT_IN)
def test_a_built_in_tool_that_the_client_runs_is_a_call_like_any_other(kind, model):
    items = with_built_in(kind)

    call = edits.read(items).calls[1]
    shortened = edits.read(written(items, shorten_calls, model=model)).calls[1]

    assert (call.name, call.arguments, call.output, call.failed) == BUILT_IN[kind][2]
    assert (shortened.arguments, shortened.output, shortened.failed) == (
        call.arguments,
        NOTE,
        call.failed,
    )
    assert not shortened.images
    assert len(written(items, remove_all, model=model)) == 2


def test_a_shell_that_openai_hosts_is_not_cut():
    items = with_built_in("shell")
    items[4]["environment"] = {"type": "container_reference", "container_id": "cntr_1"}

    assert written(items, shorten_calls, model="gpt-6.2")[3:6] == items[3:6]


def test_the_computers_old_screenshots_can_be_recalled():
    call, output, _ = BUILT_IN["computer"]
    items = [{"role": "user", "content": "Book the flight."}]
    for name in map(str, range(10)):
        items.append({**call, "type": "computer_call", "id": f"cu_{name}", "call_id": name})
        items.append({**output, "type": "computer_call_output", "call_id": name})

    result = compact_messages(items)

    assert result.tokens_after < result.tokens_before / 2
    assert result.messages[-2:] == items[-2:]
    assert png() in [result.recall(cut_id) for cut_id in result.cuts]


@pytest.mark.parametrize("kind", ["program", "mcp_approval_request"])
def test_a_hosted_item_keeps_its_reasoning_and_a_programs_calls_stay(kind):
    items = openai_responses(session(*filler(1, "early"), Reply(read("a", "{}"), thinking="Hm.")))
    for item in items[4:6]:
        item["caller"] = {"type": "program", "caller_id": "p"}
    items.insert(4, {"type": kind, "id": "own"})

    assert written(items, remove_all, model="gpt-6.2")[1:5] == items[3:7]


def test_an_async_call_runs_until_its_output_comes_which_is_then_seen_whole():
    prompt, call, output, *rest = openai_responses(["Go.", *filler(5)])
    waiting = [prompt, {**call, "async": True}, *rest]

    assert edits.read(waiting).calls[0].running
    assert not edits.read([*waiting, output]).calls[0].running
    assert written([*waiting, output], shorten_calls)[-1] == output


@pytest.mark.parametrize("render", [openai_chat, openai_responses])
def test_the_arguments_that_stay_keep_their_spelling(render):
    messages = render(session(Reply(Tool("pay", {}, "ok"))))
    call = messages[1].get("tool_calls", [{"function": messages[1]}])[0]["function"]
    call["arguments"] = ' {"sum" :1.123456789012345678901, "memo": "}\\"", "caps": [ 1e400 ]}\n'

    def without_memo(history):
        kept = {k: v for k, v in history.calls[0].arguments.items() if k != "memo"}
        return {history.calls[0]: Rewrite(NOTE, kept)}

    sent = written(messages, without_memo)

    assert json.dumps('{"sum": 1.123456789012345678901, "caps": [ 1e400 ]}') in json.dumps(sent)


def without_ids(messages, style):
    for holder in (*messages, *(call for m in messages for call in m.get("tool_calls", ()))):
        for key in {"id", "tool_call_id"} & holder.keys():
            holder.pop(key) if style == "ollama" else holder.update({key: ""})
        if style == "ollama" and holder.pop("type", None):
            holder["function"]["arguments"] = json.loads(holder["function"]["arguments"])
    return messages


@pytest.mark.parametrize("style", ["ollama", "empty"])
def test_calls_without_ids_are_answered_in_order(style):
    script = ["Go.", *(Reply(read(f"{n}a", f"{n}a"), read(f"{n}b", f"{n}b")) for n in range(3))]
    messages = without_ids(openai_chat(script), style)

    sent = written(messages, lambda history: dict.fromkeys(history.calls[:4:3]))

    left = [(c.call_id, c.arguments["file_path"], c.output) for c in edits.read(sent).calls]
    assert left == [("", name, name) for name in ("0b", "1a", "2a", "2b")]


def test_ollamas_call_of_the_recall_tool_is_answered_in_its_own_shape():
    compactor = Compactor(trigger_tokens=4000)
    sent = compactor.apply(without_ids(openai_chat(session()), "ollama"))
    call = {"function": {"name": "ctxjev_recall", "arguments": {"query": "filler0_item_7"}}}

    answer = compactor.recall(sent, call)

    assert answer.keys() == {"role", "tool_name", "content"}
    assert "compute_filler0(7" in answer["content"]


def test_a_screenshot_that_follows_a_result_is_cut_with_it():
    messages = openai_chat(session())
    shot = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": SCREENSHOT}}]}
    messages.insert(3, shot)

    history = edits.read(messages)

    assert (len(history.calls[0].images), history.pictures) == (1, [])
    assert shot not in written(messages, shorten_calls)
    assert shot not in written(messages, remove_all)


@pytest.mark.parametrize("edit", [None, Rewrite("[a picture]")])
def test_a_users_picture_can_go_or_give_way_to_text_and_codexs_account_of_the_parts_follows(edit):
    items = openai_responses(session())
    items[0]["content"].append({"type": "input_image", "image_url": SCREENSHOT})
    items[0]["internal_chat_message_metadata_passthrough"] = {"content_item_kinds": ["a", "b"]}

    sent = written(items, lambda history: {history.pictures[0]: edit})

    texts = ["Fix the build.", "[a picture]"][: 2 if edit else 1]
    assert sent[0]["content"] == [{"type": "input_text", "text": text} for text in texts]


def test_the_deprecated_function_call_passes_through_with_a_notice():
    call = {"role": "assistant", "content": None, "function_call": {"name": "f", "arguments": "{}"}}
    old = [call, {"role": "function", "name": "f", "content": lines("out", 400)}]
    messages = openai_chat(session())
    messages[1:1] = old

    assert checked(messages).messages[1:3] == old
    assert edits.read(messages).notices[0].endswith("cannot shorten: function")


@pytest.mark.parametrize(
    ("model", "is_strict"),
    [
        ("mistral-large-latest", True),
        ("google/gemma-3-27b-it", True),
        ("gemma3:4b", False),
        ("gpt-4.1", False),
    ],
)
def test_only_a_model_that_wants_strict_turns_has_its_neighbours_joined(model, is_strict):
    messages = openai_chat(
        ["One.", Reply("A."), "Two.", *filler(1), Reply("B."), "Three.", Reply("C.")]
    )

    sent = written(messages, remove_all, model=model)

    roles = "".join(message["role"][0] for message in sent)
    assert roles == ("ua" if is_strict else "uuua")
    assert [text for _, text in words_in(sent)] == ["One.", "Two.", "Three.", "C."]


def test_for_such_a_model_the_answer_between_a_result_and_the_user_stays():
    messages = openai_chat(["One.", *filler(1), Reply("A."), "Two.", Reply("B.")])

    assert written(messages, lambda h: {h.steps[2]: None}, model="mistral-large-latest") == messages
