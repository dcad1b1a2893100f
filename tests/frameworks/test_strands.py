import boto3
from strands import Agent, tool
from strands.models import BedrockModel

from ctxjev_core import Compactor
from ctxjev_core.adapters.strands import CompactionPlugin
from examples.frameworks.survey import TASK, read_module
from tests.frameworks.model import ANSWER, RECALL, TRIGGER

BOUND = "us.anthropic.claude-opus-5-5"


def agent_for(compactor):
    return Agent(
        BedrockModel(model_id=BOUND),
        tools=[tool(read_module)],
        system_prompt="Be thorough.",
        plugins=[CompactionPlugin(compactor)],
        context_manager=False,
        callback_handler=None,
    )


def test_the_agent_keeps_the_whole_history(model):
    agent = agent_for(Compactor(trigger_tokens=TRIGGER))

    assert str(agent(TASK)).strip() == ANSWER
    assert "[ctxjev: " not in str(agent.messages)
    model.assert_sound_loop()


def test_a_loop_written_by_hand_on_boto3(model):
    compactor, client = (
        Compactor(trigger_tokens=TRIGGER),
        boto3.client("bedrock-runtime", "us-east-1"),
    )
    tools = [{"toolSpec": tool(read_module).tool_spec}, compactor.recall_tool("bedrock")]
    messages = [{"role": "user", "content": [{"text": TASK}]}]
    request = {"modelId": BOUND, "toolConfig": {"tools": tools}, "messages": messages}

    def answer(use):
        if use["name"] == RECALL:
            return compactor.recall(request, use)
        content = [{"text": read_module(**use["input"])}]
        return {"toolResult": {"toolUseId": use["toolUseId"], "content": content}}

    while True:
        messages.append(reply := client.converse(**compactor.apply(request))["output"]["message"])
        if not (results := [answer(b["toolUse"]) for b in reply["content"] if "toolUse" in b]):
            break
        messages.append({"role": "user", "content": results})

    model.assert_sound_loop()
