import base64
import json

import pytest

from ctxjev_core import Compactor
from ctxjev_core.archive import Archive, cut_ids_in
from ctxjev_core.errors import FormatError, OptionError
from tests.compactor.loops import LIMITS, InMemory, work
from tests.histories import (
    Reply,
    Tool,
    anthropic,
    calls_in,
    filler,
    openai_chat,
    openai_responses,
    png,
)
from tests.request_rules import assert_valid

NAME = Compactor.recall_tool_name


def ask(compactor, history, **arguments):
    call = {"type": "tool_use", "id": "toolu_recall", "name": NAME, "input": arguments}
    return compactor.recall(history, call)["content"]


def everything_recallable(compactor, history):
    found, waiting = {}, cut_ids_in(json.dumps(compactor.apply(history)))
    while waiting:
        cut_id = waiting.pop()
        found[cut_id] = ask(compactor, history, id=cut_id)
        waiting |= cut_ids_in(str(found[cut_id])) - found.keys()
    return found


@pytest.mark.parametrize("continued", [True, False])
def test_every_output_is_in_the_history_or_recallable_by_a_new_instance(continued):
    history = anthropic(work())
    sent = Compactor(**LIMITS, memory_bytes=0).apply(history)

    found = everything_recallable(Compactor(**LIMITS), sent if continued else history)

    available = {*found.values(), *(call.output for call in calls_in(sent).values())}
    assert {call.output for call in calls_in(history).values()} <= available
    assert not any(text.startswith("Error") for text in found.values())


def test_one_conversation_cannot_recall_the_cuts_of_another():
    compactor = Compactor(**LIMITS)
    theirs = compactor.apply(anthropic(work(20, "secret")))
    note = next(c.output for c in calls_in(theirs).values() if c.output.startswith("[ctxjev"))
    note = note.partition("\n")[0]
    cut_id = min(cut_ids_in(note))
    mentions = Reply(Tool("echo", {"text": note}, "done"), Tool("cat", {}, note, id="other"))
    early = ["Fix the bug. " + note, *filler(2), mentions]

    for script in (early, [*early, *filler(40, "mine")]):
        assert ask(compactor, anthropic(script), id=cut_id).startswith("Error: no ctxjev note")
    assert "secret" in ask(compactor, theirs, id=cut_id)


@pytest.mark.parametrize(
    ("shape", "render"),
    [
        ("anthropic", anthropic),
        ("openai-chat", openai_chat),
        ("openai-responses", openai_responses),
    ],
)
def test_the_tool_and_its_result_come_in_each_providers_shape(shape, render):
    compactor, script = Compactor(**LIMITS), work(20)
    body = {"messages": render(script), "tools": [compactor.recall_tool(shape)]}
    found = everything_recallable(compactor, body)
    cut_id = next(key for key, text in found.items() if text.startswith("filler"))
    asking = Reply(Tool(NAME, {"id": cut_id, "lines": "2:2"}, found[cut_id].split("\n")[1]))
    expected = render([*script, asking])
    call, result = list(calls_in(expected).values())[-1].raw

    assert compactor.recall({**body, "messages": expected[:-1]}, call) == result
    assert "recall full" in json.dumps(compactor.apply(body))
    assert_valid(expected)


def test_an_image_comes_back_as_an_image():
    compactor = Compactor(**LIMITS)
    history = anthropic(["Look.", Reply(Tool("shot", {}, "", image=png(2000, 2000))), *filler(30)])

    found = everything_recallable(compactor, history).values()

    (image,) = (content[0] for content in found if isinstance(content, list))
    assert base64.b64decode(image["source"]["data"]) == png(2000, 2000)


@pytest.mark.parametrize(
    "arguments",
    ["{", "[]", "{}", '{"id": 7}', '{"id": "../x"}', '{"id": "ID", "page": "2"}',
     '{"id": "ID", "page": 9}', '{"id": "ID", "lines": "a"}'],
)  # fmt: skip
def test_a_models_mistake_is_answered_not_raised(arguments):
    compactor = Compactor(**LIMITS)
    sent = compactor.apply(openai_responses(work(20)))
    arguments = arguments.replace("ID", min(cut_ids_in(json.dumps(sent))))

    result = compactor.recall(
        sent, {"type": "function_call", "call_id": "c", "arguments": arguments}
    )

    assert result["output"].startswith("Error: ")


def test_a_callers_mistake_is_raised():
    with pytest.raises(FormatError):
        Compactor().recall([], {"id": "c123"})
    with pytest.raises(OptionError):
        Compactor.recall_tool("morse")


def test_recall_is_not_promised_to_an_agent_that_lacks_the_tool():
    sent = json.dumps(Compactor(**LIMITS).apply({"messages": anthropic(work(20)), "tools": []}))

    assert "recall" not in sent
    assert Archive().recall(min(cut_ids_in(sent)))


def test_without_an_archive_nothing_is_stored_or_promised(state_dir):
    sent = json.dumps(Compactor(**LIMITS, archive=False).apply(anthropic(work(20))))

    assert "[ctxjev" in sent
    assert "recall" not in sent
    assert not state_dir.exists()


@pytest.mark.parametrize("in_a_folder", [True, False])
def test_cuts_that_were_deleted_are_stored_again_from_the_history(in_a_folder):
    compactor = Compactor(**LIMITS, archive=None if in_a_folder else InMemory())
    history = anthropic(work())
    before = everything_recallable(compactor, history)

    compactor.archive.delete()

    assert everything_recallable(compactor, history) == before


def test_the_next_request_restores_a_folder_that_was_emptied():
    compactor = Compactor(**LIMITS)
    histories = [anthropic(work(topic=topic)) for topic in ("one", "other")]
    sent = [compactor.apply(history) for history in histories]

    stored = {file.name for file in compactor.archive.delete()}

    assert [compactor.apply(history) for history in histories] == sent
    assert {file.name for file in compactor.archive.files()} == stored
