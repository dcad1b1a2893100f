import pytest

from ctxjev_core._history.steps import Constraint, Rewrite
from tests.formats.edits import NOTE, read, remove_all, shorten_calls, written
from tests.histories import Reply, System, Tool, anthropic, calls_in, filler, lines, session
from tests.request_rules import blocks


def result(call_id, content, **fields):
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, **fields}


def with_job(*late):
    messages = anthropic(session(Reply(Tool("build", {}, "", id="job"))))
    messages[2]["content"] = [result("job", "started", status="running")]
    for place, block in zip((6, 10), late, strict=False):
        messages[place]["content"].append(block)
    return messages


def test_an_async_call_that_is_open_stays_as_it_is():
    messages = with_job(result("job", "half way", status="running"))

    assert read(messages).calls[0].running
    assert calls_in(written(messages, remove_all))["job"].output == "half way"


def test_the_last_result_of_an_async_call_is_its_result():
    messages = with_job(result("job", lines("log"), status="failed"))

    job = read(messages).calls[0]

    assert (job.output, job.failed, job.running) == (lines("log"), True, False)
    assert calls_in(written(messages, shorten_calls))["job"].output == NOTE
    assert "job" in calls_in(written(messages, remove_all))


def test_a_late_result_that_the_model_has_not_seen_is_left_whole():
    messages = with_job()[:-1]
    messages[-1]["content"].append(result("job", lines("log"), status="completed"))

    assert calls_in(written(messages, shorten_calls))["job"].output == lines("log")


def found(source):
    content = [{"type": "text", "text": lines(source, 3)}]
    return {"type": "search_result", "source": source, "title": "Help", "content": content}


@pytest.mark.parametrize(
    ("part", "text"),
    [
        (found("kb"), f"Title: Help\nSource: kb\n{lines('kb', 3)}\n"),
        ({"type": "document", "source": {"type": "text", "data": "Terms."}}, "Terms.\n"),
        ({"type": "browser_state", "tabs": []}, '{"type": "browser_state", "tabs": []}'),
        ({"type": "text", "text": "Two.", "annotations": [7]}, 'Two.\n{"annotations": [7]}'),
        (
            {"type": "image", "source": {"type": "file", "file_id": "f"}},
            '{"type": "image", "source": {"type": "file", "file_id": "f"}}',
        ),
    ],
)
def test_all_that_a_result_holds_is_in_the_text_that_is_cut(part, text):
    messages = anthropic(session())
    messages[2]["content"][0]["content"] = [{"type": "text", "text": "One."}, part]

    assert read(messages).calls[0].output == f"One.\n{text}"
    assert calls_in(written(messages, shorten_calls))["call_0"].output == NOTE


@pytest.mark.parametrize(
    "part",
    [
        {"type": "browser_state", "tabs": []},
        {"type": "tool_reference", "tool_name": "deploy"},
        {"type": "document", "source": {"type": "base64", "data": "JVBERi0x"}},
    ],
)
def test_a_result_that_text_cannot_stand_for_is_left_alone(part):
    messages = anthropic(session())
    messages[2]["content"][0]["content"] = [part]

    assert read(messages).calls[0].constraint is Constraint.FIXED


def test_citations_go_once_a_source_that_they_count_has_gone():
    messages = anthropic(["Go.", *filler(2), Reply("It is so.")])
    for place, source in ((2, "first"), (4, "second")):
        messages[place]["content"][0]["content"] = [found(source)]
    cited = {"type": "search_result_location", "source": "second", "search_result_index": 1}
    messages[-1]["content"][0]["citations"] = [cited]

    sent = written(messages, lambda history: {history.calls[0]: Rewrite(NOTE)})

    assert sent[-1]["content"] == [{"type": "text", "text": "It is so."}]


def test_a_finished_server_tool_goes_with_the_rest_of_its_round_and_can_be_archived():
    messages = anthropic(session(Reply("Found it.", searches=True), "Go on."))
    page = {"type": "web_search_result", "url": "https://a.example", "encrypted_content": "E" * 99}
    messages[1]["content"][1]["content"] = [page]

    assert "srvtoolu" not in str(written(messages, remove_all))
    assert "https://a.example" in read(messages).thinking_texts[1]
    assert "EEE" not in read(messages).thinking_texts[1]


def test_a_system_message_moves_on_only_in_folding_and_if_it_is_only_text():
    messages = anthropic(["One.", System("Be brief."), Reply("A."), "Two.", Reply("B.")])

    assert written(messages, remove_all, folds=True) == [messages[n] for n in (0, 3, 1, 4)]
    assert written(messages, remove_all) == messages
    messages[1]["output_config"] = {"effort": "low"}
    assert written(messages, remove_all, folds=True) == messages


def test_white_space_beside_a_call_goes_with_it():
    messages = anthropic(session(Reply("\n\n", Tool("look", {}, "x"), thinking="Hm.")))

    sent = written(messages, lambda history: {history.calls[0]: None}, thinking="keep")

    assert sent == [messages[0], *messages[3:]]


def test_what_the_server_has_summarised_is_neither_counted_nor_cut():
    messages = anthropic(session())
    messages[9]["content"].insert(0, {"type": "compaction", "content": "So far, so good."})

    assert read(messages).tokens == read(messages[9:]).tokens
    assert written(messages, remove_all)[:9] == messages[:9]


def test_only_the_turn_in_progress_has_to_keep_its_opening_thinking():
    turns = [(Reply(Tool("look", {}, "x"), thinking=t), Reply("Seen."), "Next.") for t in "ab"]
    script = ["Go.", *turns[0], turns[1][0], *filler(2)]

    sent = written(anthropic(script), remove_all, model="claude-sonnet-4-5")

    assert [b["thinking"] for m in sent for b in blocks(m) if "thinking" in b] == ["b"]
