"""A Strands agent on Bedrock. Needs `ctxjev-core[strands]` and AWS credentials."""

from strands import Agent, tool
from survey import TASK, read_module, report

from ctxjev_core import Compactor
from ctxjev_core.adapters.strands import CompactionPlugin

agent = Agent(
    tools=[tool(read_module)],
    plugins=[CompactionPlugin(Compactor(trigger_tokens=20_000, on_compaction=report))],
    context_manager=False,  # or Strands itself drops all but the last 40 messages
    callback_handler=None,
)
print(agent(TASK).message["content"][-1]["text"])
