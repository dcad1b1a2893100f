import asyncio
import base64

import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from ctxjev_core import Compactor, _formats
from ctxjev_core._history.steps import Rewrite
from ctxjev_core.adapters.langchain import CompactionMiddleware
from ctxjev_core.archive import cut_ids_in
from examples.frameworks.survey import TASK, read_module
from tests.frameworks.model import ANSWER, RECALL, TRIGGER
from tests.histories import lines, png

PROFILE = "arn:aws:bedrock:us-east-1:1:application-inference-profile:claude"
RESPONSES = {"use_responses_api": True}
MODELS = {
    "bound": lambda: ChatAnthropic(model="claude-opus-5-5", streaming=True),
    "bound, standard blocks": lambda: ChatAnthropic(model="claude-opus-5-5", output_version="v1"),
    "older": lambda: ChatAnthropic(model="claude-haiku-4-5"),
    "chat": lambda: ChatOpenAI(model="gpt-4.1"),
    "responses": lambda: ChatOpenAI(model="gpt-6.2-sol", **RESPONSES),
    "responses, standard blocks": lambda: ChatOpenAI(
        model="gpt-6.2-sol", output_version="v1", **RESPONSES
    ),
    "older responses": lambda: ChatOpenAI(model="gpt-5.5", **RESPONSES),
    "gemini": lambda: ChatGoogleGenerativeAI(model="gemini-3.5-flash"),
    "bedrock": lambda: ChatBedrockConverse(model="us.anthropic.claude-opus-5-5"),
    "bedrock, by a profile": lambda: ChatBedrockConverse(
        model=PROFILE, provider="anthropic", base_model="anthropic.claude-sonnet-4-5"
    ),
}


def exchange(name, arguments, output, /, **extras):
    call = {"id": f"call_{name}", "name": name, "args": arguments}
    return [
        AIMessage("Next.", tool_calls=[call]),
        ToolMessage(output, tool_call_id=call["id"], **extras),
    ]


EARLIER = [
    HumanMessage("Have a look."),
    *exchange("look", {}, read_module("argparse")),
    AIMessage("I have."),
]


def agent_for(chat_model, compactor=None, **options):
    middleware = CompactionMiddleware(compactor or Compactor(trigger_tokens=TRIGGER))
    return create_agent(
        chat_model, [read_module], system_prompt="Be thorough.", middleware=[middleware], **options
    )


@pytest.mark.parametrize("kind", MODELS)
def test_the_loop(kind, model):
    earlier = [] if kind == "gemini" else EARLIER  # whose call is not signed

    state = agent_for(MODELS[kind]()).invoke({"messages": [*earlier, HumanMessage(TASK)]})

    assert state["messages"][-1].text == ANSWER
    assert not any("[ctxjev" in message.text for message in state["messages"])
    model.assert_sound_loop()


@pytest.mark.parametrize("kind", ["bound", "responses", "gemini"])
def test_a_loop_written_by_hand_on_a_list_of_messages(kind, model):
    compactor = Compactor(trigger_tokens=TRIGGER - 500)  # a list does not show the tools
    chat_model = MODELS[kind]().bind_tools([read_module, compactor.recall_tool("openai-chat")])
    messages = [("system", "Be thorough."), {"role": "user", "content": TASK}]

    while calls := (reply := chat_model.invoke(sent := compactor.apply(messages))).tool_calls:
        messages.append(reply)
        messages += [
            compactor.recall(sent, call)
            if call["name"] == RECALL
            else ToolMessage(
                read_module(**call["args"]), tool_call_id=call["id"], name=call["name"]
            )
            for call in calls
        ]

    assert any(isinstance(m, ToolMessage) and m.text.startswith("[ctxjev") for m in sent)
    model.assert_sound_loop()


def test_a_removed_call_does_not_come_back_from_its_raw_copy():
    given = [HumanMessage("Look."), *exchange("read", {}, "text")]
    given[1].additional_kwargs.update(function_call={"name": "read"}, trace=7)
    history = _formats.read(given)

    sent = _formats.with_replacements(given, _formats.write(history, {history.calls[0]: None}))

    assert [(m.text, m.additional_kwargs) for m in sent] == [("Look.", {}), ("Next.", {"trace": 7})]


def test_an_async_graph_that_is_resumed_from_its_checkpoint_before_every_tool(model):
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    chat_model, given = MODELS["bound"](), {"messages": [HumanMessage(TASK)]}

    async def loop(given):
        while True:
            agent = agent_for(chat_model, checkpointer=saver, interrupt_before=["tools"])
            state, given = await agent.ainvoke(given, config), None
            if state["messages"][-1].text == ANSWER:
                return

    asyncio.run(loop(given))

    model.assert_sound_loop()


class Recorder(GenericFakeChatModel):
    """Recalls every id in the first request, then stops."""

    seen: list

    def bind_tools(self, *_, **__):
        return self

    def _generate(self, messages, *arguments, **options):
        ids = () if self.seen else sorted(cut_ids_in(str(messages)))
        calls = [{"id": cut_id, "name": RECALL, "args": {"id": cut_id}} for cut_id in ids]
        self.messages = iter([AIMessage("Fine.", tool_calls=calls)])
        self.seen.append(messages[1:])
        return super()._generate(messages, *arguments, **options)


def sent_for(history, **options):
    recorder = Recorder(messages=iter(()), seen=[])
    compactor = Compactor(trigger_tokens=9000, target_tokens=1000, **options)
    state = agent_for(recorder, compactor).invoke({"messages": history})
    return recorder.seen[0], state["messages"]


def test_what_messages_carry_beyond_text_survives():
    extras = {"artifact": {"rows": 3}, "status": "error", "id": "result", "name": "write_file"}
    call, result = exchange("write_file", {"path": "a.py", "content": "pass"}, "No.", **extras)
    call.content = ["Writing.", {"type": "text", "text": "Now.", "extras": {"a": 1}}]
    call.response_metadata = {"trace": "t1"}
    history = _formats.read(given := [HumanMessage("Fix it."), call, result])

    changes = _formats.write(history, {history.calls[0]: Rewrite("Less.", {"path": "a.py"})})

    _, new_call, new_result = _formats.with_replacements(given, changes)
    assert new_call.tool_calls == [{**call.tool_calls[0], "args": {"path": "a.py"}}]
    assert (new_call.id, new_call.text, new_call.content[1]) == (
        call.id,
        call.text,
        call.content[1],
    )
    assert new_call.response_metadata == {"trace": "t1"}
    assert new_result == result.model_copy(update={"content": "Less."})
    assert call.tool_calls[0]["args"]["content"] == "pass"


def test_an_image_is_cut_and_recalled():
    image = {
        "type": "image",
        "base64": base64.b64encode(png(2000, 2000)).decode(),
        "mime_type": "image/png",
    }
    history = [
        HumanMessage("Look."),
        *exchange("shot", {}, [image]),
        *exchange("big", {}, lines("b", 700)),
    ]

    sent, final = sent_for(history)

    assert image["base64"] not in str(sent)
    assert [image] in [message.content for message in final[len(history) :]]


def test_a_summary_takes_the_place_of_older_words():
    turns = [kind(lines(f"w{n}", 60)) for n in range(6) for kind in (AIMessage, HumanMessage)]

    sent, _ = sent_for([HumanMessage("Chat."), *turns], summarize=lambda _: "We chatted.")

    assert sent[0].content.startswith("Chat.\n\n[ctxjev: ")
    assert sent[0].content.endswith("We chatted.")
    assert sent[-2:] == turns[-2:]
    assert len(sent) < 8
