"""What a request holds besides its messages, its cache markers, and loops in every format."""

import base64
import copy
import json

import pytest

from ctxjev_core import Compactor, _formats, prune_messages
from ctxjev_core._history.steps import Rewrite
from ctxjev_core.archive.tool import is_recall_tool
from tests.formats.edits import read, remove_all, written
from tests.histories import (
    CACHE,
    Reply,
    Tool,
    ai_sdk,
    all_formats,
    anthropic,
    bedrock,
    calls_in,
    filler,
    gemini,
    langchain,
    lines,
    openai_chat,
    openai_responses,
    png,
    session,
)
from tests.request_rules import assert_valid

RECALL = {"name": "ctxjev_recall"}
IN_CODE = {"type": "custom", "name": "exec", "description": "mcp__ctxjev__recall(args: {id})"}
NAMESPACE = {"type": "namespace", "name": "mcp__ctxjev", "tools": [{"name": "recall"}]}


@pytest.mark.parametrize(
    "body",
    [
        *(
            {"tools": [Compactor.recall_tool(s)], "messages": []}
            for s in ("anthropic", "openai-chat")
        ),
        {"tools": [Compactor.recall_tool("gemini")], "contents": []},
        {"config": {"tools": [{"function_declarations": [RECALL]}]}, "contents": []},
        {"toolConfig": {"tools": [Compactor.recall_tool("bedrock")]}, "messages": []},
        {"tools": [NAMESPACE], "input": []},
        {"input": [{"type": "tool_search_output", "tools": [NAMESPACE]}]},
        {
            "input": [
                {
                    "type": "additional_tools",
                    "tools": [{**NAMESPACE, "name": "functions", "tools": [IN_CODE]}],
                }
            ]
        },
    ],
)
def test_a_tool_is_found_wherever_its_format_declares_it(body):
    assert _formats.declares_tool(body, is_recall_tool)
    assert not _formats.declares_tool(body, "deploy".__eq__)


@pytest.mark.parametrize(
    "body",
    [
        {"system": [{"type": "text", "text": "x" * 90, **CACHE}]},
        {"system": [{"text": "x" * 90}, {"cachePoint": {"type": "default"}}]},
        {"instructions": "x" * 90, "tools": [{"name": "rare", "defer_loading": True}]},
        {"systemInstruction": {"parts": [{"text": "x" * 90}]}},
        {"config": {"system_instruction": "x" * 90}},
    ],
)
def test_the_preamble_is_counted_without_markers_and_deferred_tools(body):
    assert _formats.preamble_tokens(body, len) == 90


def test_a_tool_is_read_only_by_its_annotation_unless_a_namesake_is_not():
    def tool(name, is_read):
        return {"name": name, "annotations": {"readOnlyHint": is_read}}

    listed = {"type": "mcp_list_tools", "tools": [tool("find", True), tool("sync", False)]}
    body = {"tools": [tool("get", True), tool("sync", True), {"name": "put"}], "input": [listed]}

    assert read(body).read_only_tools == {"get": True, "find": True, "sync": False}


BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}
OPTION = {"providerOptions": {"anthropic": {"cacheControl": {"type": "ephemeral"}}}}
MARKERS = {
    "on a part": (anthropic, lambda m: m["content"][0].update(CACHE)),
    "on a message": (openai_chat, lambda m: m.update(CACHE)),
    "in Chat": (
        openai_chat,
        lambda m: m.update(content=[{"type": "text", "text": m["content"], **BREAKPOINT}]),
    ),
    "in Responses": (
        openai_responses,
        lambda m: m.update(output=[{"type": "input_text", "text": m["output"], **BREAKPOINT}]),
    ),
    "as a part": (bedrock, lambda m: m["content"].append({"cachePoint": {"type": "default"}})),
    "in options": (ai_sdk, lambda m: m["content"][0].update(OPTION)),
}
every_marker = pytest.mark.parametrize(("render", "mark"), MARKERS.values(), ids=MARKERS)


def marked_places(messages):
    return [index for index, message in enumerate(messages) if "cache" in json.dumps(message)]


@every_marker
def test_a_marker_stays_on_what_is_shortened_and_moves_back_from_what_goes(render, mark):
    mark((messages := render(session()))[4])

    assert marked_places(written(messages, lambda h: {h.calls[1]: Rewrite("Less.")})) == [4]
    assert marked_places(written(messages, lambda h: {h.calls[1]: None})) == [2]
    assert marked_places(written(messages, remove_all)) == [0]


@every_marker
def test_a_moving_marker_causes_no_more_compactions_and_is_sent_on(render, mark):
    def compactions(mark):
        reports = []
        compactor = Compactor(trigger_tokens=5000, archive=False, on_compaction=reports.append)
        for end in range(3, 30, 2):
            mark((request := copy.deepcopy(whole[:end]))[-1])
            sent = compactor.apply(request)
            assert marked_places(sent) == [len(sent) - 1] * len(marked_places(request))
        return len(reports)

    whole = render(["Go.", *filler(14)])

    assert compactions(mark) == compactions(len) > 0


@all_formats
def test_a_long_loop_stays_valid_under_its_trigger_and_recallable(render):
    script = ["Go."]
    for turn in range(8):
        script += [
            *filler(2, f"turn{turn}_", 30),
            Reply(lines(f"said{turn}", 30), thinking="Hm."),
            "Next.",
        ]
    messages, compactor = render(script), Compactor(trigger_tokens=4000, scorer="recency")
    call = {
        "type": "tool_use",
        "id": "r",
        "name": "ctxjev_recall",
        "input": {"query": "turn0_1_item_7"},
    }

    sent = compactor.apply(messages)

    assert_valid(sent, messages)
    assert read(sent).tokens <= 4000
    assert compactor.apply(sent) == sent
    assert "compute_turn0_1(7" in compactor.recall(sent, call)["content"]


@all_formats
def test_pruning_is_valid(render):
    messages = render([*session(), "Next.", *filler(1, "later")])

    pruned = prune_messages(messages, scorer="recency").messages

    assert_valid(pruned, messages)
    assert len(calls_in(pruned)) < len(calls_in(messages))


@pytest.mark.parametrize(
    ("render", "call", "place"),
    [
        (
            gemini,
            {"functionCall": {"name": "ctxjev_recall", "args": {}}},
            lambda r: {"role": "user", "parts": [r]},
        ),
        (
            bedrock,
            {"toolUse": {"toolUseId": "r", "name": "ctxjev_recall", "input": {}}},
            lambda r: {"role": "user", "content": [r]},
        ),
        (langchain, {"type": "tool_call", "id": "r", "name": "ctxjev_recall", "args": {}}, dict),
    ],
)
def test_a_recalled_image_comes_back_in_the_formats_own_shape(render, call, place):
    compactor = Compactor(trigger_tokens=6000, scorer="recency")
    sent = compactor.apply(render(session(Reply(Tool("shot", {}, "x", image=png(2000, 2000))))))
    [image_id] = (path.stem for path in compactor.archive.folder.rglob("*.png"))
    asked = call.get("functionCall") or call.get("toolUse") or call
    asked.get("args", asked.get("input"))["id"] = image_id
    asking = render(["Go.", Reply(Tool("ctxjev_recall", {}, "", id="r"))])[:2]

    answer = place(compactor.recall(sent, call))

    [image] = read([*asking, answer]).calls[0].images
    assert base64.b64decode(image.base64) == png(2000, 2000)


def test_bedrocks_sources_stay_while_an_answer_cites_them():
    messages = bedrock(session())
    source = {"searchResult": {"source": "kb", "title": "Help", "content": [{"text": "So."}]}}
    messages[2]["content"][0]["toolResult"]["content"] = [source]
    assert not read(messages).calls[0].fixed_because

    messages[-1]["content"] = [{"citationsContent": {"content": [{"text": "So."}]}}]

    assert read(messages).calls[0].fixed_because


def snake_case(value):
    names = {"functionCall": "function_call", "functionResponse": "function_response"}
    if isinstance(value, dict):
        return {names.get(key, key): snake_case(item) for key, item in value.items() if key != "id"}
    return [*map(snake_case, value)] if isinstance(value, list) else value


def test_geminis_calls_pair_by_name_and_order_in_either_spelling():
    contents = snake_case(gemini(session()))
    contents[2]["parts"][0]["function_response"].update(id="only here", response={"rows": [1]})

    history = read({"contents": contents})
    changes = _formats.write(history, {history.calls[0]: Rewrite("Less."), history.calls[1]: None})

    assert [call.output for call in history.calls[:2]] == ['{"rows": [1]}', lines("filler1")]
    assert changes[2]["parts"][0]["function_response"]["response"] == {"output": "Less."}
    assert changes[3] is changes[4] is None
